package flow_test

import (
	"context"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// packAndShip sleeps before and after the point of a change, which adds a step.
func (r *rig) packAndShip(changed bool) func(context.Context, string) error {
	return func(ctx context.Context, in string) error {
		flow.Sleep(ctx, "pack", time.Hour)
		if changed && flow.Patched(ctx, "insure") {
			r.check(r.mark(ctx, "insured", in))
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
	test(t, func(r *rig) {
		f := r.define(spec{}, r.packAndShip(false))
		r.run()
		r.start(f, "past")
		r.pass(90 * time.Minute)
		r.start(f, "before")

		r.restart()
		f = r.define(spec{}, r.packAndShip(true))
		r.run()
		r.start(f, "new")
		r.pass(day)
		r.noted("2h30m0s insured before", "2h30m0s insured new",
			"3h0m0s patched past false", "4h30m0s patched before true", "4h30m0s patched new true")
	})
}

func TestPatchedInOnStopGoesByTheStepsOfOnStop(t *testing.T) {
	test(t, func(r *rig) {
		define := func(changed bool) simple {
			onStop := func(ctx context.Context, in string, _ flow.Stop) error { return r.packAndShip(changed)(ctx, in) }
			return r.define(spec{OnStop: onStop}, func(ctx context.Context, _ string) error {
				flow.Sleep(ctx, "work", 10*day)
				return nil
			})
		}
		f := define(false)
		r.run()
		past, later := r.start(f, "past"), r.start(f, "later")
		r.check(r.engine.Stop(past.ID))
		r.pass(90 * time.Minute)

		r.restart()
		define(true)
		r.run()
		r.check(r.engine.Stop(later.ID))
		r.pass(day)
		r.noted("2h30m0s insured later", "3h0m0s patched past false", "4h30m0s patched later true")
	})
}

func TestPatchedIsFalseForARunThatWasCutShortInTheNextStep(t *testing.T) {
	for name, interrupt := range map[string]func(*rig){"crash": (*rig).crash, "shutdown": (*rig).restart} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				f := r.define(spec{}, func(ctx context.Context, _ string) error { return flow.Do(ctx, "send", untilCancelled) })
				r.run()
				r.start(f, "a")

				interrupt(r)
				r.define(spec{}, func(ctx context.Context, _ string) error {
					patched := flow.Patched(ctx, "look first")
					return flow.Do(ctx, "send", func(ctx context.Context) error {
						r.note("patched", patched, "repeated", flow.Repeated(ctx))
						return nil
					})
				})
				r.run()
				r.noted("0s patched false repeated true")
			})
		})
	}
}

func TestPatchedStaysTrueThroughACrashInTheAddedStep(t *testing.T) {
	test(t, func(r *rig) {
		define := func(added func(context.Context) error) simple {
			return r.define(spec{}, func(ctx context.Context, _ string) error {
				r.note("patched", flow.Patched(ctx, "look first"))
				return flow.Do(ctx, "look", added)
			})
		}
		f := define(untilCancelled)
		r.run()
		run := r.start(f, "a")
		r.noted("0s patched true")

		r.crash()
		define(func(context.Context) error { return nil })
		r.run()
		r.pass(time.Minute)
		r.equal("succeeded runs", len(r.list(flow.Query{Status: flow.Succeeded})), 1)
		r.equal("the saved answer", string(r.inspect(run).Steps[0].Output), "true")
	})
}

func TestOnStopCanUseEveryKindOfStep(t *testing.T) {
	test(t, func(r *rig) {
		answered := flow.NewEvent[string]("answered")
		onStop := func(ctx context.Context, in string, _ flow.Stop) error {
			r.check(r.mark(ctx, "step", in))
			_, err := flow.Transact(ctx, "write", func(*store.Tx) (bool, error) {
				r.note("transact", in)
				return true, nil
			})
			r.check(err)
			flow.Sleep(ctx, "pause", time.Minute)
			answer, ok := answered.Wait(ctx, "answer", in, time.Hour)
			r.note("heard", in, answer, ok)
			return nil
		}
		define := func() simple {
			return r.define(spec{OnStop: onStop}, func(ctx context.Context, in string) error {
				if in == "waiting" {
					answered.Wait(ctx, "answer", in, day)
				}
				return flow.Do(ctx, "work", untilCancelled)
			})
		}
		f := define()
		r.run()
		working, waiting := r.start(f, "working"), r.start(f, "waiting")
		r.check(r.engine.Stop(working.ID))
		r.check(r.engine.Stop(waiting.ID))
		r.pass(2 * time.Minute)

		r.restart()
		define()
		r.run()
		r.check(answered.Emit(r.Context(), r.engine, "waiting", "yes"))
		r.pass(day)
		r.noted("0s step working", "0s step waiting", "0s transact working", "0s transact waiting",
			"2m0s heard waiting yes true", "1h1m0s heard working  false")
		r.equal("stopped runs", len(r.list(flow.Query{Status: flow.Stopped})), 2)
	})
}

func TestAWaitWithoutItsEventIsShownAsTimedOut(t *testing.T) {
	test(t, func(r *rig) {
		arrived := flow.NewEvent[*string]("arrived")
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			arrived.Wait(ctx, "arrival", in, time.Hour)
			return nil
		})
		r.run()
		heard, missed := r.start(f, "heard"), r.start(f, "missed")
		r.check(arrived.Emit(r.Context(), r.engine, "heard", nil))
		r.equal("while it waits", r.inspect(missed).Steps[0].Status, flow.Sleeping)
		r.pass(2 * time.Hour)
		r.equal("with an event whose data is null", r.inspect(heard).Steps[0].Status, flow.Succeeded)
		r.equal("without the event", r.inspect(missed).Steps[0].Status, flow.TimedOut)
	})
}
