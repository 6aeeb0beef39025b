package flow_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

func TestStopCancelsTheStepAndSaysWhenTheRunHasEnded(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			_ = flow.Do(ctx, "work", func(ctx context.Context) error {
				r.note(untilCancelled(ctx))
				return nil
			})
			return r.noteStep(ctx, "went on")
		})
		r.startEngine()
		run := r.start(f, "x")
		r.noError(r.engine.Stop(run.ID))
		r.wantStopped(run)
		r.wantNotes("0s context canceled")
		r.wantErrorIs(r.engine.Stop(run.ID), flow.ErrEnded)
		r.wantErrorIs(r.engine.Stop("nobody"), flow.ErrNotFound)
	})
}

func TestEventStopsTheRunsOfItsKeyInItsWrite(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter, Together: flow.Together{PerKey: 1}, StopOn: []flow.AnyEvent{ping}},
			func(ctx context.Context, in string) error {
				return errors.Join(r.noteStep(ctx, in), sleepFor(day)(ctx, in))
			})
		r.startEngine()
		r.startAll(f, "a1", "a2", "a3", "b1")
		r.noError(r.db.Update(func(tx *store.Tx) error {
			err := ping.EmitIn(r.engine, tx, "a", "")
			a, errA := f.UnderWay(tx, "a")
			b, errB := f.UnderWay(tx, "b")
			r.wantEqual("under way", []bool{a, b}, []bool{false, true})
			return errors.Join(err, errA, errB)
		}))
		r.wantEqual("stopped", len(r.list(flow.Query{Status: flow.Stopped})), 3)
		r.wantNotes("0s a1", "0s b1")
	})
}

func TestKeyCanBeStoppedAndStartedAnewInOneWrite(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.defineOneStep(spec{Key: firstLetter, Join: true}, untilCancelled)
		r.startEngine()
		old := r.start(f, "a1")
		var fresh stringRun
		r.noError(r.db.Update(func(tx *store.Tx) (err error) {
			if n, err := f.StopIn(tx, "a"); n != 1 {
				return fmt.Errorf("stopped %d runs: %w", n, err)
			}
			fresh, err = f.StartIn(tx, "a2")
			return err
		}))
		r.wantStopped(old)
		r.wantEqual("the new run", r.inspect(fresh).Status, flow.Working)
	})
}

func TestRunStoppedInTheWriteThatStartsItDoesNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter}, r.workOneSecond)
		r.startEngine()
		r.noError(r.db.Update(func(tx *store.Tx) error {
			_, startErr := f.StartIn(tx, "a")
			tx.AfterCommit(func() { time.Sleep(time.Second) }) // delays the hook that cancels the pass
			_, stopErr := f.StopIn(tx, "a")
			return errors.Join(startErr, stopErr)
		}))
		r.wantNotes()
	})
}

func TestRunThatPassedItsFinishTimeoutWhileDownStartsNoStep(t *testing.T) {
	withRig(t, func(r *rig) {
		s := spec{FinishTimeout: time.Minute, Together: flow.Together{Max: 300}}
		f := r.defineOneStep(s, untilCancelled)
		r.startEngine()
		r.noError(r.db.Update(func(tx *store.Tx) (err error) {
			for i := 0; i < s.Together.Max && err == nil; i++ {
				_, err = f.StartIn(tx, "x")
			}
			return err
		}))
		r.restart()
		r.advance(time.Hour)
		r.defineOneStep(s, r.noteAndFail)
		r.startEngine()
		r.wantNotes()
		r.wantEqual("stopped", len(r.list(flow.Query{Status: flow.Stopped, Limit: 1000})), s.Together.Max)
	})
}

func TestOnStopIsTheRunsDurableLastWork(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func() stringFlow {
			r.noteEnds()
			return r.defineOneStep(spec{OnStop: func(ctx context.Context, in string, stop flow.Stop) error {
				sent, _ := flow.Progress[int](ctx)
				err := r.noteStep(ctx, in, stop.Step, sent, stop.Reason)
				flow.Sleep(ctx, "nap", time.Hour)
				return err
			}}, func(ctx context.Context) error {
				return errors.Join(untilCancelled(ctx), flow.SaveProgress(ctx, 3))
			})
		}
		f := define()
		r.startEngine()
		run := r.start(f, "x")
		r.noError(r.engine.Stop(run.ID))
		r.wantEqual("status", r.inspect(run).Status, flow.Stopping)
		r.crash()
		define()
		r.startEngine()
		r.advance(time.Hour)
		r.wantNotes("0s x work 3 <nil>", "1h0m0s end of f - 0")
		d := r.inspect(run)
		r.wantEqual("saved", []any{d.Status, d.Steps[1].Name, d.Steps[2].Name}, []any{flow.Stopped, "onStop.mark", "onStop.nap"})
	})
}

func TestRunIsStoppedWhenOnStopFailsOrIsStoppedToo(t *testing.T) {
	withRig(t, func(r *rig) {
		r.noteEnds()
		f := r.define(spec{OnStop: func(ctx context.Context, in string, stop flow.Stop) error {
			if in == "fail" {
				return errTest
			}
			return errors.Join(r.noteStep(ctx, stop.Step), flow.Do(ctx, "hang", untilCancelled))
		}}, sleepFor(day))
		r.startEngine()
		hanging, failing := r.start(f, "hang"), r.start(f, "fail")
		r.noError(errors.Join(r.engine.Stop(hanging.ID), r.engine.Stop(failing.ID)))
		r.advance(time.Second)
		r.noError(r.engine.Stop(hanging.ID))
		r.wantStopped(hanging)
		r.wantStopped(failing)
		r.wantNotes("0s nap", "1s end of f - 0", "3m35s end of f - 0")
	})
}

func TestFinishTimeoutCountsSleepsButNotQueueing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.noteEnds()
		f := r.define(spec{
			Key: firstLetter, Together: flow.Together{PerKey: 1}, FinishTimeout: time.Minute,
			OnStop: func(ctx context.Context, in string, stop flow.Stop) error {
				return r.noteStep(ctx, in, stop.Reason.Name)
			},
		}, func(ctx context.Context, in string) error {
			if in == "a works" {
				return flow.Do(ctx, "work", untilCancelled)
			}
			return sleepFor(day)(ctx, in)
		})
		r.startEngine()
		r.start(f, "a sleeps")
		r.wantStopped(r.start(f, "a works"))
		r.wantNotes("1m0s a sleeps FunctionTimeout", "1m0s end of f FunctionTimeout 0", "2m0s a works FunctionTimeout", "2m0s end of f FunctionTimeout 0")
	})
}

func TestOnStopCanUseEveryKindOfStep(t *testing.T) {
	withRig(t, func(r *rig) {
		answered := flow.NewEvent[string]("answered")
		onStop := func(ctx context.Context, in string, _ flow.Stop) error {
			r.noError(r.noteStep(ctx, "step", in))
			_, err := flow.Transact(ctx, "write", func(*store.Tx) (bool, error) {
				r.note("transact", in)
				return true, nil
			})
			if err != nil {
				return err
			}
			flow.Sleep(ctx, "pause", time.Minute)
			answer, ok := answered.Wait(ctx, "answer", in, time.Hour)
			r.note("heard", in, answer, ok)
			return nil
		}
		define := func() stringFlow {
			return r.define(spec{OnStop: onStop}, func(ctx context.Context, in string) error {
				if in == "waiting" {
					answered.Wait(ctx, "answer", in, day)
				}
				return flow.Do(ctx, "work", untilCancelled)
			})
		}
		f := define()
		r.startEngine()
		working, waiting := r.start(f, "working"), r.start(f, "waiting")
		r.noError(r.engine.Stop(working.ID))
		r.noError(r.engine.Stop(waiting.ID))
		r.advance(2 * time.Minute)

		r.restart()
		define()
		r.startEngine()
		r.noError(answered.Emit(r.Context(), r.engine, "waiting", "yes"))
		r.advance(day)
		r.wantNotes("0s step working", "0s step waiting", "0s transact working", "0s transact waiting",
			"2m0s heard waiting yes true", "1h1m0s heard working  false")
		r.wantEqual("stopped runs", len(r.list(flow.Query{Status: flow.Stopped})), 2)
	})
}

func TestEachFlowCanTakeTheKeyToStopFromTheData(t *testing.T) {
	withRig(t, func(r *rig) {
		stopOn := func(name string, ev flow.AnyEvent) {
			r.startAll(r.define(spec{Name: name, Key: firstLetter, StopOn: []flow.AnyEvent{ev}}, sleepFor(day)), "a", "b")
		}
		stopOn("by key", ping)
		stopOn("by data", ping.KeyedBy(firstLetter))
		stopOn("flawed", ping.KeyedBy(func(string) string { panic("boom") }))
		r.emitPing("a", "b data")
		var stopped []string
		for _, run := range r.list(flow.Query{Status: flow.Stopped}) {
			stopped = append(stopped, run.Flow+" "+run.Key)
		}
		r.wantEqual("stopped", stopped, []string{"by data b", "by key a"})
		r.wantEqual("logged", r.countLogged("an event stops no run"), 1)
	})
}

func TestFailedRefundShowsOnTheRunAndCanBeRetried(t *testing.T) {
	withRig(t, func(r *rig) {
		r.defineEndListener("listener", func(ctx context.Context, end flow.End) error {
			return r.noteStep(ctx, "stopped; refunded:", end.OnStopError == nil)
		})
		refund := func(ctx context.Context, _ string, _ flow.Stop) error {
			payment, charged := flow.Result[string](ctx, "charge")
			_, shipped := flow.Result[string](ctx, "ship")
			return flow.Do(ctx, "refund", func(ctx context.Context) error {
				r.note("refund", payment, charged, shipped)
				if flow.Try(ctx) == 1 {
					return errTest
				}
				return nil
			})
		}
		f := r.define(spec{Tries: 1, OnStop: refund}, func(ctx context.Context, _ string) error {
			_, err := flow.Step(ctx, "charge", func(context.Context) (string, error) { return "p1", nil })
			return errors.Join(err, flow.Do(ctx, "ship", untilCancelled))
		})
		r.startEngine()
		run := r.start(f, "x")
		r.noError(r.engine.Stop(run.ID))
		r.wantErrorText(r.wait(run), "its OnStop failed: no")
		r.wantNotes("0s refund p1 true false", "0s stopped; refunded: false")
		failed := r.list(flow.Query{OnStopFailed: true})
		r.wantEqual("listed", []any{len(failed), failed[0].OnStopError.Step}, []any{1, "onStop.refund"})

		r.noError(r.engine.Retry(run.ID))
		r.wantNotes("0s refund p1 true false", "0s stopped; refunded: true")
		r.wantEqual("still listed", len(r.list(flow.Query{OnStopFailed: true})), 0)
		r.wantErrorIs(r.engine.Retry(run.ID), flow.ErrCannotRetry)
	})
}

func TestKeyIsHeldUntilTheCancelledStepReturnsWithinABound(t *testing.T) {
	for _, c := range []struct {
		rollBack, stopAfter, want string
	}{
		{rollBack: "20s", stopAfter: "0s", want: "20s"},
		{rollBack: "20s", stopAfter: "1h", want: "30s"}, // it times out first
		{rollBack: "30m", stopAfter: "0s", want: "1m3s"},
	} {
		withRig(t, func(r *rig) {
			s := spec{Key: firstLetter, Together: flow.Together{PerKey: 1}, Tries: 1, Timeout: 10 * time.Second}
			f := r.define(s, func(ctx context.Context, in string) error {
				if in == "a next" {
					return r.noteStep(ctx, "next")
				}
				return flow.Do(ctx, "work", func(ctx context.Context) error {
					<-ctx.Done()
					time.Sleep(r.duration(c.rollBack))
					return ctx.Err()
				})
			})
			r.startEngine()
			run := r.start(f, "a")
			r.start(f, "a next")
			r.advance(r.duration(c.stopAfter))
			_ = r.engine.Stop(run.ID)
			r.advance(time.Hour)
			r.wantNotes(c.want + " next")
		})
	}
}

func TestKeyThatAStoppedStepHeldIsFreedAfterACrash(t *testing.T) {
	withRig(t, func(r *rig) {
		s := spec{Key: firstLetter, Together: flow.Together{PerKey: 1}}
		f := r.define(s, r.workOneSecond)
		r.startEngine()
		run := r.start(f, "a1")
		r.start(f, "a2")
		r.noError(r.engine.Stop(run.ID))
		r.crash()
		r.define(s, r.workOneSecond)
		r.startEngine()
		r.advance(time.Minute)
		r.wantNotes("0s a1", "3s a2")
	})
}

func TestResumedRunGoesOnAndItsNextStopCallsOnStopAfresh(t *testing.T) {
	withRig(t, func(r *rig) {
		keys := map[string]bool{}
		onStop := func(ctx context.Context, _ string, _ flow.Stop) error {
			return flow.Do(ctx, "undo", func(ctx context.Context) error {
				keys[flow.IdempotencyKey(ctx)] = true
				return nil
			})
		}
		f := r.define(spec{OnStop: onStop}, r.sleepOneMinute)
		r.startEngine()
		run := r.start(f, "x")
		r.wantErrorIs(r.engine.Resume(run.ID), flow.ErrCannotResume)
		for range 2 {
			r.noError(r.engine.Stop(run.ID))
			r.wantStopped(run)
			r.noError(r.engine.Resume(run.ID))
		}
		r.wantSuccess(run)
		r.wantNotes("0s x")
		r.wantEqual("idempotency keys of OnStop", len(keys), 2)
	})
}

func TestRunCanBeResumedBeforeItsStoppedStepHasReturned(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter, Together: flow.Together{PerKey: 1}}, r.workOneSecond)
		r.startEngine()
		run, next := r.start(f, "a1"), r.start(f, "a2")
		r.noError(errors.Join(r.engine.Stop(run.ID), r.engine.Resume(run.ID)))
		r.wantSuccess(run)
		r.wantSuccess(next)
		r.wantNotes("0s a1", "1s a2")
	})
}
