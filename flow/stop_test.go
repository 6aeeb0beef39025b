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
