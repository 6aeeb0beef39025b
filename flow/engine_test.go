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
	test(t, func(r *rig) {
		r.define(spec{Name: "taken"}, nothing)
		r.define(spec{Name: "g-failure"}, nothing)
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
			r.says(err, text)
		}
		_, err := flow.DefineBatch(r.engine, spec{Name: "f"}, flow.Batch[string]{}, func(context.Context, []string) (int, error) { return 0, nil })
		r.says(err, "a Size and an Age")
		r.define(spec{Name: "g"}, nothing) // a refused flow left nothing behind
	})
}

func TestWrongCallSaysWhatToChange(t *testing.T) {
	test(t, func(r *rig) {
		keyed := r.define(spec{Name: "keyed", Key: func(in string) string { return in }}, nothing)
		r.run()
		r.says(flow.Do(r.Context(), "work", r.refuse), "outside a flow")
		r.says(flow.SaveProgress(r.Context(), 1), "outside a step")
		r.says(r.engine.Run(r.Context()), "already running")
		r.says(r.engine.Emit(r.Context(), "run.failed", "", nil), "only the engine")
		for _, key := range []string{"\xff", strings.Repeat("k", flow.MaxKey+1)} {
			_, err := keyed.Start(r.Context(), key)
			r.says(err, "a key must be")
		}
		_, err := r.engine.Runs(flow.Query{Status: "done"})
		r.says(err, "succeeded")

		other := r.start(keyed, "k")
		for text, call := range map[string]func(context.Context) error{
			"from 1 to 21":       func(ctx context.Context) error { return flow.Do(ctx, "work", r.refuse, flow.Tries(0)) },
			"name of a step":     func(ctx context.Context) error { return flow.Do(ctx, "", r.refuse) },
			"outside a step":     func(ctx context.Context) error { return errors.New(flow.IdempotencyKey(ctx)) },
			"use Invoke":         func(ctx context.Context) error { _, err := other.Wait(ctx); return err },
			"timeout above zero": func(ctx context.Context) error { _, err := keyed.Invoke(ctx, "call", "k", 0); return err },
		} {
			f := r.define(spec{Name: text}, func(ctx context.Context, _ string) error { return call(ctx) })
			r.fails(r.start(f, "x"), flow.NameNonRetriable, text)
		}
		r.noted()
	})
}

// stepOfType is a flow whose step has a result of type T.
func stepOfType[T any](r *rig, value T) simple {
	return r.define(spec{}, func(ctx context.Context, in string) error {
		if _, err := flow.Step(ctx, "count", func(context.Context) (T, error) { return value, nil }); err != nil {
			return r.mark(ctx, "undone")
		}
		return nap(time.Hour)(ctx, in)
	})
}

func TestResultThatNoLongerFitsFailsOnlyItsRunUntilMended(t *testing.T) {
	test(t, func(r *rig) {
		r.run()
		id := r.start(stepOfType(r, 7), "old").ID
		r.restart()
		f := stepOfType(r, "seven")
		r.run()
		old, err := f.Find(id)
		r.check(err)
		r.succeeds(r.start(f, "new"))
		r.fails(old, flow.NameNonRetriable, `step "count": its saved result does not fit the type string`)
		r.noted()

		r.restart()
		stepOfType(r, 7)
		r.run()
		r.check(r.engine.Retry(id))
		r.equal("once mended", r.inspect(old).Status, flow.Succeeded)
	})
}

func TestRunsAreFoundByFlowKeyAndStatusInPages(t *testing.T) {
	test(t, func(r *rig) {
		body := func(ctx context.Context, in string) error { return nap(time.Duration(len(in)-1)*day)(ctx, in) }
		f, g := r.define(spec{Name: "f", Key: firstLetter}, body), r.define(spec{Name: "ff", Key: firstLetter}, body)
		r.run()
		var all []flow.Summary
		for i := range 24 {
			all = append(all, r.inspect(r.start([]simple{f, g}[i%2], []string{"a", "a sleeps", "b"}[i%3])).Summary)
		}
		slices.Reverse(all)
		_, err := f.Find(all[0].ID)
		r.is(err, flow.ErrNotFound)

		r.restart() // an engine with no flows, and not running
		for _, q := range []flow.Query{{}, {Flow: "f"}, {Key: "a"}, {Status: flow.Sleeping}, {Flow: "ff", Key: "a", Status: flow.Succeeded}} {
			want := slices.DeleteFunc(slices.Clone(all), func(s flow.Summary) bool {
				return q.Flow != "" && q.Flow != s.Flow || q.Key != "" && q.Key != s.Key || q.Status != "" && q.Status != s.Status
			})
			q.Limit = 3
			for page := range slices.Chunk(want, q.Limit) {
				r.equal(fmt.Sprintf("%+v", q), r.list(q), page)
				q.After = page[len(page)-1].ID
			}
			r.equal("after the last page", r.list(q), []flow.Summary{})
		}
	})
}

func TestEndedRunExpiresAfterAWeek(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, nap(day))
		r.run()
		run := r.start(f, "x")
		r.pass(8*day - time.Second)
		r.succeeds(run)
		r.pass(time.Second)
		_, err := f.Find(run.ID)
		r.is(err, flow.ErrNotFound)
	})
}

func TestEngineWaitsOutAFullDiskWithoutRepeatingAStep(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{Together: flow.Together{Max: 1}}, func(ctx context.Context, in string) error {
			return errors.Join(r.busy(ctx, in), r.mark(ctx, in, "second"))
		})
		r.run()
		first, second := r.start(f, "a"), r.start(f, "b")
		r.disk.broken.Store(true)
		_, err := f.Start(r.Context(), "refused")
		r.is(err, errDisk)
		r.pass(time.Minute)
		r.noted("0s a")
		r.disk.broken.Store(false)
		r.succeeds(first)
		r.succeeds(second)
		r.equal("later steps", len(r.notes), 3)
		r.equal("runs", len(r.list(flow.Query{})), 2)
	})
}

func TestRunSaysWhenItCouldNotParkOrTheStoreIsClosed(t *testing.T) {
	test(t, func(r *rig) {
		r.run()
		r.start(r.oneStep(spec{}, untilCancelled), "x")
		r.check(r.db.Close())
		r.is(r.halt(), store.ErrClosed)
		r.is(r.engine.Run(r.Context()), store.ErrClosed)
	})
}

func TestIdleEngineEndsWhenTheStoreIsClosed(t *testing.T) {
	test(t, func(r *rig) {
		time.AfterFunc(time.Second, func() { _ = r.db.Close() })
		r.is(r.engine.Run(r.Context()), store.ErrClosed)
		r.equal("it took", time.Since(r.began), time.Second)
	})
}

func TestDamagedRecordCostsOnlyItsRun(t *testing.T) {
	shout := func(marker string) func([]byte, string) []byte {
		return func(file []byte, _ string) []byte {
			return bytes.ReplaceAll(file, []byte(marker), bytes.ToUpper([]byte(marker)))
		}
	}
	// The key of a run's row is followed by a checksum, a count and its first index.
	rename := func(file []byte, id string) []byte {
		for rest := file; bytes.Contains(rest, []byte("."+id)); {
			rest = rest[bytes.Index(rest, []byte("."+id))+len(id):]
			if bytes.HasPrefix(rest[6:], []byte("\x06status")) {
				rest[0] = '!'
			}
		}
		return file
	}
	for name, damage := range map[string]func(file []byte, id string) []byte{
		"run": shout(`"Input":"a1"`), "step": shout(`"Value":"a1"`), "id": rename,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				define := func() simple {
					r.noteEnds()
					return r.define(spec{Key: firstLetter, Together: flow.Together{PerKey: 1}}, func(ctx context.Context, in string) error {
						_, err := flow.Step(ctx, "echo", func(context.Context) (string, error) { return in, nil })
						return errors.Join(err, nap(time.Minute)(ctx, in), r.mark(ctx, in))
					})
				}
				f := define()
				r.run()
				victim := r.start(f, "a1")
				r.startAll(f, "a2", "b1")
				r.check(r.close())
				file, err := os.ReadFile(r.path)
				r.check(err)
				r.check(os.WriteFile(r.path, damage(file, victim.ID), 0o600))

				r.open()
				define()
				r.equal("listed", len(r.list(flow.Query{})), 3)
				r.run()
				r.pass(time.Hour)
				r.noted("1m0s end of f Error 0", "1m0s b1", "2m0s a2")
				d := r.inspect(victim)
				r.equal("victim", []any{d.Status, d.Key, strings.Contains(d.Error.Message, "damaged")}, []any{flow.Failed, "a", true})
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
		own := strings.HasSuffix(path, "/flow") || strings.HasSuffix(path, "/records/store") || strings.HasSuffix(path, "/internal/backoff")
		if !own && !strings.HasPrefix(path, "go.etcd.io/bbolt") && !strings.HasPrefix(path, "golang.org/x/sys/") {
			t.Errorf("flow compiles in %s", path)
		}
	}
}

func TestFullDiskDoesNotTimeOutTheCodeBetweenSteps(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{Tries: 1, Timeout: time.Minute}, func(ctx context.Context, _ string) error {
			err := flow.Do(ctx, "fill", func(context.Context) error { r.disk.broken.Store(true); return nil })
			time.Sleep(time.Second)
			return errors.Join(err, r.mark(ctx))
		})
		r.run()
		for range 20 { // a select chooses at random
			run := r.start(f, "a")
			r.pass(2 * time.Minute)
			r.disk.broken.Store(false)
			r.succeeds(run)
		}
	})
}
