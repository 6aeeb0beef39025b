package flow_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

// workOneSecond is a flow that notes its input, and then works for a second.
func (r *rig) workOneSecond(ctx context.Context, in string) error {
	return flow.Do(ctx, "work", func(context.Context) error {
		r.note(in)
		time.Sleep(time.Second)
		return nil
	})
}

// sleepOneMinute is a flow that notes its input, and then sleeps for a minute.
func (r *rig) sleepOneMinute(ctx context.Context, in string) error {
	return errors.Join(r.noteStep(ctx, in), sleepFor(time.Minute)(ctx, in))
}

// runAfterRestart starts runs while the engine is not running. It then restarts, runs the
// engine, and advances the clock by an hour.
func (r *rig) runAfterRestart(s spec, body func(context.Context, string) error, inputs ...string) {
	r.startAll(r.define(s, body), inputs...)
	r.restart()
	r.define(s, body)
	r.startEngine()
	r.advance(time.Hour)
}

func TestTenRunsWorkAtOnceAndSleepersHoldNoSlot(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			if in == "sleep" {
				return sleepFor(day)(ctx, in)
			}
			return r.workOneSecond(ctx, in)
		})
		r.startEngine()
		for range 12 {
			r.startAll(f, "sleep", "work")
		}
		r.wantEqual("working", len(r.list(flow.Query{Status: flow.Working})), 10)
		r.advance(2 * time.Second)
		r.wantEqual("succeeded", len(r.list(flow.Query{Status: flow.Succeeded})), 12)
	})
}

func TestFlowsShareTheEnginesSlotsInRotation(t *testing.T) {
	withRig(t, func(r *rig) {
		r.config.Max = 1
		r.restart()
		r.startAll(r.define(spec{Name: "a", Key: firstLetter, Together: flow.Together{PerKey: 1}}, r.workOneSecond), "a1", "a2", "a3", "a4")
		r.startAll(r.define(spec{Name: "b"}, r.workOneSecond), "b1", "b2")
		r.wantRunOrder("a1", "b1", "a2", "b2", "a3", "a4")
	})
}

// wantRunOrder runs the engine, and checks that runs of workOneSecond with these inputs
// begin one second apart.
func (r *rig) wantRunOrder(inputs ...string) {
	r.Helper()
	r.startEngine()
	r.advance(time.Hour)
	for i, in := range inputs {
		inputs[i] = fmt.Sprint(time.Duration(i)*time.Second, " ", in)
	}
	r.wantNotes(inputs...)
}

func TestPerKeyCountsSleepingRuns(t *testing.T) {
	withRig(t, func(r *rig) {
		r.runAfterRestart(spec{Key: firstLetter, Together: flow.Together{PerKey: 2}}, r.sleepOneMinute, "a1", "a2", "a3", "b1")
		r.wantNotes("0s a1", "0s a2", "1m0s a3", "0s b1")
	})
}

func TestGroupCountsAKeysRunsAcrossFlows(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func(name, group string) stringFlow {
			return r.define(spec{Name: name, Key: firstLetter, Together: flow.Together{PerKey: 1, Group: group}}, r.sleepOneMinute)
		}
		deploy, migrate, other := define("deploy", "site"), define("migrate", "site"), define("site", "")
		r.startEngine()
		r.start(deploy, "a deploy")
		r.start(migrate, "a migrate")
		r.start(deploy, "a deploy again")
		r.start(other, "a other")
		r.advance(time.Hour)
		r.wantNotes("0s a deploy", "1m0s a migrate", "2m0s a deploy again", "0s a other")
	})
}

func TestJoinReturnsTheRunUnderWay(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter, Join: true}, func(ctx context.Context, in string) error {
			return errors.Join(r.workOneSecond(ctx, in), sleepFor(time.Minute)(ctx, in), flow.NoRetry(errTest))
		})
		first := r.start(f, "a1")
		r.wantEqual("queued", r.start(f, "a2").ID, first.ID)
		r.startEngine()
		r.wantEqual("working", r.start(f, "a3").ID, first.ID)
		r.advance(2 * time.Second)
		r.wantEqual("asleep", r.start(f, "a4").ID, first.ID)
		r.advance(time.Minute)
		r.start(f, "a5")
		r.wantErrorText(r.engine.Retry(first.ID), "under way")
		r.wantNotes("0s a1", "1m2s a5")
	})
}

func TestDebounceStartsOnceQuietWithTheLastInput(t *testing.T) {
	withRig(t, func(r *rig) {
		s := spec{Key: firstLetter, Pace: flow.Pace{Debounce: time.Minute}}
		r.startAll(r.define(s, r.workOneSecond), "a1", "b1")
		r.advance(40 * time.Second)
		r.restart()
		r.runAfterRestart(s, r.workOneSecond, "a2")
		r.wantNotes("1m0s b1", "1m40s a2")
	})
}

func TestPerMinuteMakesTheRestWait(t *testing.T) {
	withRig(t, func(r *rig) {
		s := spec{Key: firstLetter, Pace: flow.Pace{PerMinute: 2}}
		f := r.define(s, r.workOneSecond)
		r.startEngine()
		r.start(f, "a1")
		r.advance(50 * time.Second)
		r.startAll(f, "a2", "b1")
		first := r.start(f, "a stopped")
		r.startAll(f, "a3", "a4", "a5")
		r.noError(r.engine.Stop(first.ID))
		r.advance(2 * time.Second)
		r.restart()
		r.runAfterRestart(s, r.workOneSecond)
		r.wantNotes("0s a1", "50s a2", "50s b1", "1m0s a3", "1m50s a4", "2m0s a5")
	})
}

func TestDropRefusesTheRestAndSaysSo(t *testing.T) {
	withRig(t, func(r *rig) {
		s := spec{Key: firstLetter, Pace: flow.Pace{PerMinute: 1, Drop: true}, On: []flow.Trigger[string]{flow.On(ping)}}
		r.startAll(r.define(s, noop), "a1", "b1")
		r.restart()
		f := r.define(s, noop)
		r.advance(59 * time.Second)
		_, err := f.Start(r.Context(), "a2")
		r.wantErrorIs(err, flow.ErrDropped)
		r.emitPing("", "a3")
		r.wantEqual("warnings", r.countLogged("dropped"), 1)
		r.advance(time.Second)
		r.start(f, "a4")
		r.wantEqual("runs", len(r.list(flow.Query{})), 3)
	})
}

func TestBatchClosesBySizeOrAge(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func() stringFlow {
			f, err := flow.DefineBatch(r.engine, spec{Name: "f", Key: firstLetter}, flow.Batch[string]{
				Size: 3, Age: time.Minute,
				OnStop: func(ctx context.Context, in []string, _ flow.Stop) error { return r.noteStep(ctx, "stopped", in) },
			}, func(ctx context.Context, in []string) (string, error) { return "", r.noteStep(ctx, in) })
			r.noError(err)
			return f
		}
		r.startAll(define(), "a1", "b1", "a2", "c1")
		r.advance(10 * time.Second)
		r.restart()
		f := define()
		r.startEngine()
		r.startAll(f, "a3", "a4", "b2")
		r.noError(r.engine.Stop(r.start(f, "c2").ID))
		r.advance(time.Hour)
		r.wantNotes("10s [a1 a2 a3]", "1m0s [b1 b2]", "1m10s [a4]", "10s stopped [c1 c2]")
	})
}

func TestOrderSortsWaitingStarts(t *testing.T) {
	order := func(in string) int { return int(in[1]) - '5' }
	for name, together := range map[string]flow.Together{"for a slot": {Max: 1}, "for their key": {PerKey: 1}} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.runAfterRestart(spec{Key: firstLetter, Order: order, Together: together}, r.workOneSecond, "a9", "a1", "a5 early", "a7", "a5 late")
				r.wantNotes("0s a9", "1s a7", "2s a5 early", "3s a5 late", "4s a1")
			})
		})
	}
}

func TestTurnsTakesKeysInRotation(t *testing.T) {
	withRig(t, func(r *rig) {
		s := spec{Key: firstLetter, Together: flow.Together{Max: 1}, Pace: flow.Pace{Turns: true}}
		r.runAfterRestart(s, r.workOneSecond, "a1", "a2", "a3", "a4", "c1", "c2", "b1")
		r.wantNotes("0s a1", "1s c1", "2s b1", "3s a2", "4s c2", "5s a3", "6s a4")
	})
}

func TestRunThatStartsItsSuccessorDoesNotJoinItself(t *testing.T) {
	withRig(t, func(r *rig) {
		var f stringFlow
		f = r.define(spec{Key: firstLetter, Join: true}, func(ctx context.Context, in string) error {
			r.noError(r.sleepOneMinute(ctx, in))
			if len(in) == 3 {
				return nil
			}
			_, err := f.Start(ctx, in+"+")
			return err
		})
		r.startEngine()
		r.start(f, "a")
		r.advance(time.Hour)
		r.wantNotes("0s a", "1m0s a+", "2m0s a++")
	})
}

func TestJoinWithDebounceQueuesOneSuccessorWithTheLastInput(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter, Join: true, Pace: flow.Pace{Debounce: time.Second}}, r.sleepOneMinute)
		r.startEngine()
		for _, in := range []string{"a1", "a2", "a3", "a4"} {
			r.start(f, in)
			r.advance(10 * time.Second)
		}
		r.advance(time.Hour)
		r.wantNotes("1s a1", "1m1s a4")
	})
}

func TestDebounceEndsAtItsCeiling(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Pace: flow.Pace{Debounce: time.Minute, MaxDebounce: 100 * time.Second}}, r.workOneSecond)
		r.startEngine()
		for _, in := range []string{"1", "2", "3", "4"} {
			r.start(f, in)
			r.advance(45 * time.Second)
		}
		r.advance(time.Hour)
		r.wantNotes("1m40s 3", "3m15s 4")
	})
}

func TestPerKeyUnderTheDefaultMaxIsLoggedAndMaxCanBeUnlimited(t *testing.T) {
	withRig(t, func(r *rig) {
		r.startEngine()
		for name, limit := range map[string]int{"default": 0, "unlimited": flow.Unlimited} {
			f := r.define(spec{Name: name, Key: firstLetter, Together: flow.Together{PerKey: 5, Max: limit}}, r.workOneSecond)
			for range 5 {
				r.startAll(f, "a", "b", "c")
			}
		}
		r.wantCounts("default queued 5", "default working 10", "unlimited working 15")
		r.wantEqual("warnings", r.countLogged("PerKey may not be reached"), 1)
	})
}
