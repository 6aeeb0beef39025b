package flow_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

func TestWrongSpecSaysWhatToChange(t *testing.T) {
	withRig(t, func(r *rig) {
		r.define(spec{Name: "taken"}, noop)
		r.define(spec{Name: "g-failure"}, noop)
		for text, s := range map[string]spec{
			"give each flow its own name": {Name: "taken"},
			`"g-failure" is already`:      {Name: "g", OnFailure: func(context.Context, flow.End) error { return nil }},
			"name of a flow must be":      {},
			"from 1 to 21, not 22":        {Name: "f", Tries: 22},
			"from 1 to 21, not -1":        {Name: "f", Tries: -1},
			"Stepped or Doubling":         {Name: "f", Policy: 7},
			"give it a Key":               {Name: "f", Join: true},
			"negative":                    {Name: "f", Together: flow.Together{Max: -1}},
			"set Pace.PerMinute":          {Name: "f", Pace: flow.Pace{Drop: true}},
			"set Together.PerKey":         {Name: "f", Together: flow.Together{Group: "g"}},
			"name of an event must be":    {Name: "f", On: make([]flow.Trigger[string], 1)},
		} {
			_, err := flow.Define(r.engine, s, func(context.Context, string) (int, error) { return 0, nil })
			r.wantErrorText(err, text)
		}
		_, err := flow.DefineBatch(r.engine, spec{Name: "f"}, flow.Batch[string]{}, func(context.Context, []string) (int, error) { return 0, nil })
		r.wantErrorText(err, "a Size and an Age")
		r.define(spec{Name: "g"}, noop) // the refused flow "g" did not take its name
	})
}

func TestWrongCallSaysWhatToChange(t *testing.T) {
	withRig(t, func(r *rig) {
		keyed := r.define(spec{Name: "keyed", Key: func(in string) string { return in }}, noop)
		r.startEngine()
		r.wantErrorText(flow.Do(r.Context(), "work", r.noteAndFail), "outside a flow")
		r.wantErrorText(flow.SaveProgress(r.Context(), 1), "outside a step")
		r.wantErrorText(r.engine.Run(r.Context()), "already running")
		r.wantErrorText(r.engine.Emit(r.Context(), "run.failed", "", nil), "only the engine")
		for _, key := range []string{"\xff", strings.Repeat("k", flow.MaxKey+1)} {
			_, err := keyed.Start(r.Context(), key)
			r.wantErrorText(err, "a key must be")
		}
		_, err := r.engine.Runs(flow.Query{Status: "done"})
		r.wantErrorText(err, "succeeded")

		other := r.start(keyed, "k")
		for text, call := range map[string]func(context.Context) error{
			"from 1 to 21":   func(ctx context.Context) error { return flow.Do(ctx, "work", r.noteAndFail, flow.Tries(0)) },
			"name of a step": func(ctx context.Context) error { return flow.Do(ctx, "", r.noteAndFail) },
			"outside a step": func(ctx context.Context) error { return errors.New(flow.IdempotencyKey(ctx)) },
			"use Await": func(ctx context.Context) error {
				_, err := other.Wait(ctx)
				return err
			},
			"timeout above zero": func(ctx context.Context) error {
				_, err := keyed.Invoke(ctx, "call", "k", 0)
				return err
			},
		} {
			f := r.define(spec{Name: text}, func(ctx context.Context, _ string) error { return call(ctx) })
			r.wantFailure(r.start(f, "x"), flow.NameNonRetriable, text)
		}
		r.wantNotes()
	})
}

// stepOfType defines a flow whose step has a result of type T.
func stepOfType[T any](r *rig, value T) stringFlow {
	return r.define(spec{}, func(ctx context.Context, in string) error {
		if _, err := flow.Step(ctx, "count", func(context.Context) (T, error) { return value, nil }); err != nil {
			return r.noteStep(ctx, "undone")
		}
		return sleepFor(time.Hour)(ctx, in)
	})
}

func TestResultThatNoLongerFitsFailsOnlyItsRunUntilFixed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		id := r.start(stepOfType(r, 7), "old").ID
		r.restart()
		f := stepOfType(r, "seven")
		r.startEngine()
		old, err := f.Find(id)
		r.noError(err)
		r.wantSuccess(r.start(f, "new"))
		r.wantFailure(old, flow.NameNonRetriable, `step "count": its saved result does not fit the type string`)
		r.wantNotes()

		r.restart()
		stepOfType(r, 7)
		r.startEngine()
		r.noError(r.engine.Retry(id))
		r.wantEqual("once fixed", r.inspect(old).Status, flow.Succeeded)
	})
}

func TestRunsAreFoundByFlowKeyAndStatusInPages(t *testing.T) {
	withRig(t, func(r *rig) {
		body := func(ctx context.Context, in string) error { return sleepFor(time.Duration(len(in)-1)*day)(ctx, in) }
		f, g := r.define(spec{Name: "f", Key: firstLetter}, body), r.define(spec{Name: "ff", Key: firstLetter}, body)
		r.startEngine()
		var all []flow.Summary
		for i := range 24 {
			all = append(all, r.inspect(r.start([]stringFlow{f, g}[i%2], []string{"a", "a sleeps", "b"}[i%3])).Summary)
		}
		slices.Reverse(all)
		_, err := f.Find(all[0].ID)
		r.wantErrorIs(err, flow.ErrNotFound)

		r.restart() // an engine with no flows, and not running
		for _, q := range []flow.Query{{}, {Flow: "f"}, {Key: "a"}, {Status: flow.Sleeping}, {Flow: "ff", Key: "a", Status: flow.Succeeded}} {
			want := slices.DeleteFunc(slices.Clone(all), func(s flow.Summary) bool {
				return q.Flow != "" && q.Flow != s.Flow || q.Key != "" && q.Key != s.Key || q.Status != "" && q.Status != s.Status
			})
			q.Limit = 3
			for page := range slices.Chunk(want, q.Limit) {
				r.wantEqual(fmt.Sprintf("%+v", q), r.list(q), page)
				q.After = page[len(page)-1].ID
			}
			r.wantEqual("after the last page", r.list(q), []flow.Summary{})
		}
	})
}

func TestEndedRunExpiresAfterAWeek(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, sleepFor(day))
		r.startEngine()
		run := r.start(f, "x")
		r.advance(8*day - time.Second)
		r.wantSuccess(run)
		r.advance(time.Second)
		_, err := f.Find(run.ID)
		r.wantErrorIs(err, flow.ErrNotFound)
	})
}

func TestRunSaysWhenItCouldNotSaveARunOrTheStoreIsClosed(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		r.start(r.defineOneStep(spec{}, untilCancelled), "x")
		r.noError(r.db.Close())
		r.wantErrorIs(r.stopEngine(), store.ErrClosed)
		r.wantErrorIs(r.engine.Run(r.Context()), store.ErrClosed)
	})
}

func TestIdleEngineEndsWhenTheStoreIsClosed(t *testing.T) {
	withRig(t, func(r *rig) {
		time.AfterFunc(time.Second, func() { _ = r.db.Close() })
		r.wantErrorIs(r.engine.Run(r.Context()), store.ErrClosed)
		r.wantEqual("it took", time.Since(r.startTime), time.Second)
	})
}

func TestDamagedRecordCostsOnlyItsRun(t *testing.T) {
	corruptText := func(marker string) func([]byte, string) []byte {
		return func(file []byte, _ string) []byte {
			return bytes.ReplaceAll(file, []byte(marker), bytes.ToUpper([]byte(marker)))
		}
	}
	// Corrupt the key of the run's row. That copy of the id is the one followed by a
	// checksum, a count and the name of the first index.
	corruptKey := func(file []byte, id string) []byte {
		for rest := file; bytes.Contains(rest, []byte("."+id)); {
			rest = rest[bytes.Index(rest, []byte("."+id))+len(id):]
			if bytes.HasPrefix(rest[6:], []byte("\x06status")) {
				rest[0] = '!'
			}
		}
		return file
	}
	for name, damage := range map[string]func(file []byte, id string) []byte{
		"run": corruptText(`"Input":"a1"`), "step": corruptText(`"Value":"a1"`), "id": corruptKey,
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				define := func() stringFlow {
					r.noteEnds()
					return r.define(spec{Key: firstLetter, Together: flow.Together{PerKey: 1}}, func(ctx context.Context, in string) error {
						_, err := flow.Step(ctx, "echo", func(context.Context) (string, error) { return in, nil })
						return errors.Join(err, sleepFor(time.Minute)(ctx, in), r.noteStep(ctx, in))
					})
				}
				f := define()
				r.startEngine()
				victim := r.start(f, "a1")
				r.startAll(f, "a2", "b1")
				r.noError(r.close())
				file, err := os.ReadFile(r.path)
				r.noError(err)
				r.noError(os.WriteFile(r.path, damage(file, victim.ID), 0o600))

				r.open()
				define()
				r.wantEqual("listed", len(r.list(flow.Query{})), 3)
				r.startEngine()
				r.advance(time.Hour)
				r.wantNotes("1m0s end of f Error 0", "1m0s b1", "2m0s a2")
				d := r.inspect(victim)
				r.wantEqual("victim", []any{d.Status, d.Key, strings.Contains(d.Error.Message, "damaged")}, []any{flow.Failed, "a", true})
			})
		})
	}
}

func TestImportsOnlyTheStore(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	if err != nil {
		t.Skip("needs the go command:", err)
	}
	for path := range strings.FieldsSeq(string(out)) {
		_, inModule, _ := strings.Cut(path, "/pager/")
		own := slices.Contains([]string{"flow", "records/store", "internal/backoff", "internal/truncate"}, inModule)
		libraries := []string{"go.etcd.io/bbolt", "golang.org/x/", "github.com/robfig/cron/"}
		if !own && !slices.ContainsFunc(libraries, func(library string) bool { return strings.HasPrefix(path, library) }) {
			t.Errorf("flow compiles in %s", path)
		}
	}
}

func TestRunOfAnUndefinedFlowWaitsAWeekForIt(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		asleep := r.start(r.define(spec{Name: "asleep"}, sleepFor(day)), "x")
		r.restart()
		r.start(r.define(spec{Name: "queued"}, noop), "x")
		back := r.start(r.define(spec{Name: "back"}, noop), "x")
		r.restart()
		r.noteEnds()
		r.startEngine()
		r.advance(6 * day)
		r.define(spec{Name: "back"}, noop)
		r.wantEqual("once defined", r.inspect(back).Status, flow.Succeeded)
		r.advance(2 * day)
		r.wantNotes("168h0m0s end of queued AppUnavailable 0", "192h0m0s end of asleep AppUnavailable 0")
		r.wantEqual("status", r.inspect(asleep).Status, flow.Failed)
	})
}
