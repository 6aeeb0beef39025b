package flow_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

// busy is a flow that notes its input, and then works for a second.
func (r *rig) busy(ctx context.Context, in string) error {
	return flow.Do(ctx, "work", func(context.Context) error { r.note(in); time.Sleep(time.Second); return nil })
}

// drowsy is a flow that notes its input, and then sleeps for a minute.
func (r *rig) drowsy(ctx context.Context, in string) error {
	return errors.Join(r.mark(ctx, in), nap(time.Minute)(ctx, in))
}

// afterRestart starts runs, restarts before any works, and lets an hour pass.
func (r *rig) afterRestart(s spec, body func(context.Context, string) error, inputs ...string) {
	r.startAll(r.define(s, body), inputs...)
	r.restart()
	r.define(s, body)
	r.run()
	r.pass(time.Hour)
}

func TestTenRunsWorkAtOnceAndSleepersHoldNoSeat(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, in string) error {
			if in == "sleep" {
				return nap(day)(ctx, in)
			}
			return r.busy(ctx, in)
		})
		r.run()
		for range 12 {
			r.startAll(f, "sleep", "work")
		}
		r.equal("working", len(r.list(flow.Query{Status: flow.Working})), 10)
		r.pass(2 * time.Second)
		r.equal("succeeded", len(r.list(flow.Query{Status: flow.Succeeded})), 12)
	})
}

func TestFlowsShareTheEnginesSeatsInRotation(t *testing.T) {
	test(t, func(r *rig) {
		r.config.Max = 1
		r.restart()
		r.startAll(r.define(spec{Name: "a", Key: firstLetter, Together: flow.Together{PerKey: 1}}, r.busy), "a1", "a2", "a3", "a4")
		r.startAll(r.define(spec{Name: "b"}, r.busy), "b1", "b2")
		r.engineRunsInOrder("a1", "b1", "a2", "b2", "a3", "a4")
	})
}

// engineRunsInOrder runs the engine, and checks that busy runs begin a second apart.
func (r *rig) engineRunsInOrder(inputs ...string) {
	r.Helper()
	r.run()
	r.pass(time.Hour)
	for i, in := range inputs {
		inputs[i] = fmt.Sprint(time.Duration(i)*time.Second, " ", in)
	}
	r.noted(inputs...)
}

func TestPerKeyCountsSleepingRuns(t *testing.T) {
	test(t, func(r *rig) {
		r.afterRestart(spec{Key: firstLetter, Together: flow.Together{PerKey: 2}}, r.drowsy, "a1", "a2", "a3", "b1")
		r.noted("0s a1", "0s a2", "1m0s a3", "0s b1")
	})
}

func TestGroupCountsAKeysRunsAcrossFlows(t *testing.T) {
	test(t, func(r *rig) {
		define := func(name, group string) simple {
			return r.define(spec{Name: name, Key: firstLetter, Together: flow.Together{PerKey: 1, Group: group}}, r.drowsy)
		}
		deploy, migrate, other := define("deploy", "site"), define("migrate", "site"), define("site", "")
		r.run()
		r.start(deploy, "a deploy")
		r.start(migrate, "a migrate")
		r.start(deploy, "a deploy again")
		r.start(other, "a other")
		r.pass(time.Hour)
		r.noted("0s a deploy", "1m0s a migrate", "2m0s a deploy again", "0s a other")
	})
}

func TestJoinReturnsTheRunUnderWay(t *testing.T) {
	test(t, func(r *rig) {
		f := r.define(spec{Key: firstLetter, Join: true}, func(ctx context.Context, in string) error {
			return errors.Join(r.busy(ctx, in), nap(time.Minute)(ctx, in), flow.NoRetry(errNo))
		})
		first := r.start(f, "a1")
		r.equal("queued", r.start(f, "a2").ID, first.ID)
		r.run()
		r.equal("working", r.start(f, "a3").ID, first.ID)
		r.pass(2 * time.Second)
		r.equal("asleep", r.start(f, "a4").ID, first.ID)
		r.pass(time.Minute)
		r.start(f, "a5")
		r.says(r.engine.Retry(first.ID), "under way")
		r.noted("0s a1", "1m2s a5")
	})
}

func TestDebounceStartsOnceQuietWithTheLastInput(t *testing.T) {
	test(t, func(r *rig) {
		s := spec{Key: firstLetter, Pace: flow.Pace{Debounce: time.Minute}}
		r.startAll(r.define(s, r.busy), "a1", "b1")
		r.pass(40 * time.Second)
		r.restart()
		r.afterRestart(s, r.busy, "a2")
		r.noted("1m0s b1", "1m40s a2")
	})
}

func TestPerMinuteMakesTheRestWait(t *testing.T) {
	test(t, func(r *rig) {
		s := spec{Key: firstLetter, Pace: flow.Pace{PerMinute: 2}}
		f := r.define(s, r.busy)
		r.run()
		r.start(f, "a1")
		r.pass(50 * time.Second)
		r.startAll(f, "a2", "b1")
		first := r.start(f, "a stopped")
		r.startAll(f, "a3", "a4", "a5")
		r.check(r.engine.Stop(first.ID))
		r.pass(2 * time.Second)
		r.restart()
		r.afterRestart(s, r.busy)
		r.noted("0s a1", "50s a2", "50s b1", "1m0s a3", "1m50s a4", "2m0s a5")
	})
}

func TestDropRefusesTheRestAndSaysSo(t *testing.T) {
	test(t, func(r *rig) {
		s := spec{Key: firstLetter, Pace: flow.Pace{PerMinute: 1, Drop: true}, On: []flow.Trigger[string]{flow.On(ping)}}
		r.startAll(r.define(s, nothing), "a1", "b1")
		r.restart()
		f := r.define(s, nothing)
		r.pass(59 * time.Second)
		_, err := f.Start(r.Context(), "a2")
		r.is(err, flow.ErrDropped)
		r.ping("", "a3")
		r.equal("warnings", r.logged("dropped"), 1)
		r.pass(time.Second)
		r.start(f, "a4")
		r.equal("runs", len(r.list(flow.Query{})), 3)
	})
}

func TestBatchClosesBySizeOrAge(t *testing.T) {
	test(t, func(r *rig) {
		define := func() simple {
			f, err := flow.DefineBatch(r.engine, spec{Name: "f", Key: firstLetter}, flow.Batch[string]{
				Size: 3, Age: time.Minute,
				OnStop: func(ctx context.Context, in []string, _ flow.Stop) error { return r.mark(ctx, "stopped", in) },
			}, func(ctx context.Context, in []string) (string, error) { return "", r.mark(ctx, in) })
			r.check(err)
			return f
		}
		r.startAll(define(), "a1", "b1", "a2", "c1")
		r.pass(10 * time.Second)
		r.restart()
		f := define()
		r.run()
		r.startAll(f, "a3", "a4", "b2")
		r.check(r.engine.Stop(r.start(f, "c2").ID))
		r.pass(time.Hour)
		r.noted("10s [a1 a2 a3]", "1m0s [b1 b2]", "1m10s [a4]", "10s stopped [c1 c2]")
	})
}

func TestOrderSortsWaitingStarts(t *testing.T) {
	order := func(in string) int { return int(in[1]) - '5' }
	for name, together := range map[string]flow.Together{"for a seat": {Max: 1}, "for their key": {PerKey: 1}} {
		t.Run(name, func(t *testing.T) {
			test(t, func(r *rig) {
				r.afterRestart(spec{Key: firstLetter, Order: order, Together: together}, r.busy, "a9", "a1", "a5 early", "a7", "a5 late")
				r.noted("0s a9", "1s a7", "2s a5 early", "3s a5 late", "4s a1")
			})
		})
	}
}

func TestTurnsTakesKeysInRotation(t *testing.T) {
	test(t, func(r *rig) {
		s := spec{Key: firstLetter, Together: flow.Together{Max: 1}, Pace: flow.Pace{Turns: true}}
		r.afterRestart(s, r.busy, "a1", "a2", "a3", "a4", "c1", "c2", "b1")
		r.noted("0s a1", "1s c1", "2s b1", "3s a2", "4s c2", "5s a3", "6s a4")
	})
}
