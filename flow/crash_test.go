package flow_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/backoff"
)

func TestRunThatKillsTheProcessDoesNotFailItsNeighbours(t *testing.T) {
	for _, where := range []string{"in a step", "between steps"} {
		for _, tries := range []int{2, 4} {
			withRig(t, func(r *rig) {
				var killed atomic.Bool
				kill := func(ctx context.Context) error {
					killed.Store(true)
					return untilCancelled(ctx)
				}
				define := func() stringFlow {
					return r.define(spec{Tries: tries, Together: flow.Together{Max: 100}}, func(ctx context.Context, in string) error {
						switch in {
						case "in a step":
							return flow.Do(ctx, "work", kill)
						case "between steps":
							return kill(ctx)
						}
						return flow.Do(ctx, "work", func(ctx context.Context) error { return backoff.Sleep(ctx, 10*time.Second) })
					})
				}
				f := define()
				r.startMany(f, 3, "healthy")
				poison := r.start(f, where)
				r.startMany(f, 3, "healthy")
				r.startEngine()
				crashes := 0
				for range 100 {
					if killed.Load() {
						crashes++
						r.crash()
						killed.Store(false)
						define()
						r.startEngine()
					} else {
						r.advance(5 * time.Second)
					}
				}
				r.wantCounts("f succeeded 6", "f failed 1")
				r.wantEqual(where, r.inspect(poison).Status, flow.Failed)
				if crashes > tries+3 {
					r.Errorf("%s, with %d tries: %d crashes", where, tries, crashes)
				}
			})
		}
	}
}

func TestStepWithOneTryIsNotRepeatedAfterAnyCrash(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		r.startAll(r.defineOneStep(spec{Tries: 1}, untilCancelled), "a", "b")
		r.crash()
		r.defineOneStep(spec{Tries: 1}, r.noteAndFail)
		r.startEngine()
		r.wantNotes()
		r.wantCounts("f failed 2")
	})
}

func TestDrainLetsWorkingStepsFinishAndBeginsNoMore(t *testing.T) {
	withRig(t, func(r *rig) {
		r.config.Drain = time.Minute
		r.restart()
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			d, _ := time.ParseDuration(in)
			err := flow.Do(ctx, "work", func(ctx context.Context) error {
				err := backoff.Sleep(ctx, d)
				r.note(in, err)
				return err
			})
			return errors.Join(err, r.noteStep(ctx, "the next step"))
		})
		r.startEngine()
		quick := r.start(f, "30s")
		r.noError(r.stopEngine())
		r.wantEqual("the shutdown took", time.Since(r.startTime), 30*time.Second)
		r.wantEqual("its step", r.inspect(quick).Steps[0].Status, flow.Succeeded)
		r.wantNotes("30s 30s <nil>")

		r.startEngine()
		r.start(f, "2m")
		r.noError(r.stopEngine())
		r.wantNotes("30s the next step", "1m30s 2m context canceled")
	})
}
