package flow_test

import (
	"context"
	"errors"
	"testing"

	"github.com/pager/pager/flow"
)

func TestStartThatAStepHadToRepeatHappensOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		child := r.define(spec{Name: "child"}, noop)
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			return flow.Do(ctx, "start", func(ctx context.Context) error {
				if flow.Try(ctx) > 1 {
					_, err := child.Start(ctx, in)
					return err
				}
				r.disk.broken.Store(true)
				_, err := child.Start(ctx, in)
				r.wantErrorIs(err, errDisk)
				r.disk.broken.Store(false)
				_, err = child.Start(ctx, in)
				r.wantErrorIs(err, nil)
				return errTest
			})
		})
		r.startEngine()
		r.wantSuccess(r.start(f, "a"))
		r.wantEqual("children", len(r.list(flow.Query{Flow: "child"})), 1)
	})
}

func TestStartInAStepHappensOnceAlsoIfAStepIsAddedBeforeIt(t *testing.T) {
	withRig(t, func(r *rig) {
		var f stringFlow
		program := func(before, after func(context.Context) error) {
			child := r.define(spec{Name: "child"}, noop)
			f = r.define(spec{}, func(ctx context.Context, in string) error {
				return errors.Join(before(ctx), flow.Do(ctx, "start", func(ctx context.Context) error {
					_, err := child.Start(ctx, in)
					return errors.Join(err, after(ctx))
				}))
			})
			r.startEngine()
		}
		program(context.Context.Err, untilCancelled)
		run := r.start(f, "a")
		r.crash()
		program(func(ctx context.Context) error { return r.noteStep(ctx) }, context.Context.Err)
		r.wantEqual("status", r.inspect(run).Status, flow.Succeeded)
		r.wantEqual("children", len(r.list(flow.Query{Flow: "child"})), 1)
	})
}

func TestStartAndEmitHappenOnceInsideAFlowOrAStep(t *testing.T) {
	withRig(t, func(r *rig) {
		other := r.define(spec{Name: "other", On: []flow.Trigger[string]{flow.On(ping)}},
			func(ctx context.Context, in string) error { return r.noteStep(ctx, in) })
		both := func(ctx context.Context, where string) error {
			_, err := other.Start(ctx, "start in "+where)
			return errors.Join(err, ping.Emit(ctx, r.engine, "", "emit in "+where))
		}
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			r.noError(both(ctx, "flow"))
			return flow.Do(ctx, "work", func(ctx context.Context) error { return errors.Join(both(ctx, "step"), both(ctx, "step"), errTest) })
		})
		r.startEngine()
		r.wantFailure(r.start(f, "x"), flow.NameError, "no")
		r.wantNotes("0s start in flow", "0s emit in flow", "0s start in step", "0s emit in step", "0s start in step", "0s emit in step")
	})
}
