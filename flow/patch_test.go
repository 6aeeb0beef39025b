package flow_test

import (
	"context"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

// packAndShip returns a flow with three sleeps. If changed is true, it has an added
// step after the first sleep, guarded by Patched.
func (r *rig) packAndShip(changed bool) func(context.Context, string) error {
	return func(ctx context.Context, in string) error {
		flow.Sleep(ctx, "pack", time.Hour)
		if changed && flow.Patched(ctx, "insure") {
			r.noError(r.noteStep(ctx, "insured", in))
		}
		flow.Sleep(ctx, "ship", time.Hour)
		flow.Sleep(ctx, "deliver", time.Hour)
		if changed {
			r.note("patched", in, flow.Patched(ctx, "insure"))
		}
		return nil
	}
}

func TestPatchedIsFalseOnlyForARunThatHadPassedThePoint(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, r.packAndShip(false))
		r.startEngine()
		r.start(f, "past")
		r.advance(90 * time.Minute)
		r.start(f, "before")

		r.restart()
		f = r.define(spec{}, r.packAndShip(true))
		r.startEngine()
		r.start(f, "new")
		r.advance(day)
		r.wantNotes("2h30m0s insured before", "2h30m0s insured new",
			"3h0m0s patched past false", "4h30m0s patched before true", "4h30m0s patched new true")
	})
}

func TestPatchedInOnStopGoesByTheStepsOfOnStop(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func(changed bool) stringFlow {
			onStop := func(ctx context.Context, in string, _ flow.Stop) error { return r.packAndShip(changed)(ctx, in) }
			return r.define(spec{OnStop: onStop}, func(ctx context.Context, _ string) error {
				flow.Sleep(ctx, "work", 10*day)
				return nil
			})
		}
		f := define(false)
		r.startEngine()
		past, later := r.start(f, "past"), r.start(f, "later")
		r.noError(r.engine.Stop(past.ID))
		r.advance(90 * time.Minute)

		r.restart()
		define(true)
		r.startEngine()
		r.noError(r.engine.Stop(later.ID))
		r.advance(day)
		r.wantNotes("2h30m0s insured later", "3h0m0s patched past false", "4h30m0s patched later true")
	})
}

func TestPatchedIsFalseForARunThatWasCutShortInTheNextStep(t *testing.T) {
	for name, interrupt := range map[string]func(*rig){"crash": (*rig).crash, "shutdown": (*rig).restart} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				f := r.define(spec{}, func(ctx context.Context, _ string) error { return flow.Do(ctx, "send", untilCancelled) })
				r.startEngine()
				r.start(f, "a")

				interrupt(r)
				r.define(spec{}, func(ctx context.Context, _ string) error {
					patched := flow.Patched(ctx, "look first")
					return flow.Do(ctx, "send", func(ctx context.Context) error {
						r.note("patched", patched, "repeated", flow.Repeated(ctx))
						return nil
					})
				})
				r.startEngine()
				r.wantNotes("0s patched false repeated true")
			})
		})
	}
}

func TestPatchedStaysTrueThroughACrashInTheAddedStep(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func(added func(context.Context) error) stringFlow {
			return r.define(spec{}, func(ctx context.Context, _ string) error {
				r.note("patched", flow.Patched(ctx, "look first"))
				return flow.Do(ctx, "look", added)
			})
		}
		f := define(untilCancelled)
		r.startEngine()
		run := r.start(f, "a")
		r.wantNotes("0s patched true")

		r.crash()
		define(func(context.Context) error { return nil })
		r.startEngine()
		r.advance(time.Minute)
		r.wantEqual("succeeded runs", len(r.list(flow.Query{Status: flow.Succeeded})), 1)
		r.wantEqual("the saved answer", string(r.inspect(run).Steps[0].Output), "true")
	})
}
