package flow_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// rewrite calls flow.Rewrite for the flow "f".
func (r *rig) rewrite(change func(*flow.SavedRun)) error {
	return r.db.Update(func(tx *store.Tx) error {
		return flow.Rewrite(tx, "f", func(run *flow.SavedRun) error {
			change(run)
			return nil
		})
	})
}

func TestRewriteChangesTheInputsAndResultsOfOneFlowsRuns(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func(name string) stringFlow {
			return r.define(spec{Name: name}, func(ctx context.Context, in string) error {
				echo, err := flow.Step(ctx, "echo", func(context.Context) (string, error) { return in, nil })
				flow.Sleep(ctx, "pause", time.Hour)
				r.note(in, echo)
				return err
			})
		}
		f, other := define("f"), define("f2")
		r.startEngine()
		ended := r.start(f, "ended")
		r.advance(time.Hour)
		r.wantNotes("1h0m0s ended ended")
		r.start(f, "asleep")
		r.start(other, "other")

		r.restart()
		r.noError(r.rewrite(func(run *flow.SavedRun) {
			run.Input = bytes.ToUpper(run.Input)
			run.Output = bytes.ToUpper(run.Output)
			run.Steps[0].Output = []byte(`"new"`)
		}))
		define("f")
		define("f2")
		r.startEngine()
		r.advance(time.Hour)
		r.wantNotes("2h0m0s ASLEEP new", "2h0m0s other other")
		r.wantEqual("the output of the ended run", string(r.inspect(ended).Output), `"ENDED"`)
	})
}

func TestRewriteTurnsOnlyASucceededRunIntoAFailedOne(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter}, noop)
		r.startEngine()
		run := r.start(f, "a")

		r.restart()
		fail := func(run *flow.SavedRun) { run.Fail(flow.Failure{Name: flow.NameError, Message: "it was refused"}) }
		r.noError(r.rewrite(fail))
		r.wantEqual("succeeded runs", len(r.list(flow.Query{Status: flow.Succeeded})), 0)
		r.wantEqual("failed runs of the key", len(r.list(flow.Query{Key: "a", Status: flow.Failed})), 1)
		r.wantEqual("the error", r.inspect(run).Error.Message, "it was refused")
		r.wantErrorText(r.rewrite(fail), "only a run that succeeded")

		r.startEngine()
		r.advance(8 * day)
		r.wantEqual("runs after they expire", len(r.list(flow.Query{})), 0)
	})
}

func TestRewriteLeavesTheOldInputInNoEndEvent(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter}, func(context.Context, string) error { return flow.NoRetry(errors.New("refused")) })
		r.startEngine()
		r.wantFailure(r.start(f, "a secret"), flow.NameNonRetriable, "refused")

		r.restart()
		r.noError(r.rewrite(func(run *flow.SavedRun) { run.Input = []byte(`"a blank"`) }))
		var backup strings.Builder
		r.noError(r.db.Backup(&backup))
		r.wantEqual("copies of the old input", strings.Count(backup.String(), "a secret"), 0)
		r.wantEqual("copies of the new one, in the run and its event", strings.Count(backup.String(), "a blank"), 2)
	})
}
