package flow_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

// A cost is what the engine has asked of the store.
type cost struct{ commits, rowsRead int64 }

func (r *rig) costOf(fn func()) cost {
	synctest.Wait()
	commits, rows := r.disk.commits.Load(), r.disk.rowsRead.Load()
	fn()
	synctest.Wait()
	return cost{commits: r.disk.commits.Load() - commits, rowsRead: r.disk.rowsRead.Load() - rows}
}

// startMany starts n runs in one transaction, and returns the last.
func (r *rig) startMany(f stringFlow, n int, in string) (last stringRun) {
	r.noError(r.db.Update(func(tx *store.Tx) (err error) {
		for i := 0; i < n && err == nil; i++ {
			last, err = f.StartIn(tx, in)
		}
		return err
	}))
	return last
}

// startInTwoHalves starts n runs. Those of the first half are stored when the second begins.
func (r *rig) startInTwoHalves(f stringFlow, n int) {
	r.startMany(f, n/2, "k")
	r.wantSuccess(r.startMany(f, n/2, "k"))
}

// runLoop runs a flow that calls turn n times.
func (r *rig) runLoop(n int, turn func(context.Context)) {
	r.wantSuccess(r.start(r.define(spec{}, func(ctx context.Context, _ string) error {
		for range n {
			turn(ctx)
		}
		return nil
	}), ""))
}

// Each shape does an amount of work that is in proportion to n.
var shapes = map[string]func(r *rig, n int){
	"sleeps": func(r *rig, n int) {
		r.runLoop(n, func(ctx context.Context) { flow.Sleep(ctx, "nap", time.Second) })
	},
	"waits": func(r *rig, n int) {
		go func() {
			for range n {
				time.Sleep(time.Second)
				r.noError(ping.Emit(r.Context(), r.engine, "k", ""))
			}
		}()
		r.runLoop(n, func(ctx context.Context) { ping.Wait(ctx, "ping", "k", day) })
	},
	"invokes": func(r *rig, n int) {
		child := r.define(spec{Name: "child"}, noop)
		r.runLoop(n, func(ctx context.Context) { _, _ = child.Invoke(ctx, "call", "", day) })
	},
	"children that end in reverse order": func(r *rig, n int) {
		child := r.defineChild()
		inputs := make([]string, n)
		for i := range inputs {
			inputs[i] = fmt.Sprint(n-i, "00ms")
		}
		r.runLoop(1, func(ctx context.Context) { _, _ = flow.Map(ctx, "all", child, inputs) })
	},
	"PerMinute": func(r *rig, n int) {
		r.startInTwoHalves(r.define(spec{Pace: flow.Pace{PerMinute: n}}, noop), n)
	},
	"PerKey": func(r *rig, n int) {
		s := spec{Key: firstLetter, Together: flow.Together{PerKey: n, Max: flow.Unlimited}}
		r.startInTwoHalves(r.define(s, sleepFor(time.Second)), n)
	},
}

// If the cost grew with the square of the work, the factor would be near 100.
func TestTenTimesTheWorkReadsAtMostFifteenTimesTheRows(t *testing.T) {
	for name, shape := range shapes {
		var rows []int64
		for _, n := range []int{20, 200} {
			withRig(t, func(r *rig) {
				r.startEngine()
				rows = append(rows, r.costOf(func() { shape(r, n) }).rowsRead)
			})
		}
		if rows[1] > 15*rows[0] {
			t.Errorf("%s: %d rows were read, and %d for ten times the work", name, rows[0], rows[1])
		}
	}
}

func TestWaitsThatAreOverAtOnceOrInMillisecondsNeedNoReplay(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			r.note("pass")
			r.noError(ping.Emit(ctx, r.engine, "k", ""))
			_, ok := ping.Wait(ctx, "ping", "k", day)
			r.wantEqual("the event came", ok, true)
			for range 100 {
				flow.Sleep(ctx, "nap", time.Millisecond)
			}
			return nil
		})
		r.startEngine()
		if c := r.costOf(func() { r.wantSuccess(r.start(f, "")) }); c.commits > 8 {
			r.Errorf("%d commits, want one for each 20 ms besides the start, the emit and the end", c.commits)
		}
		r.wantNotes("0s pass")
	})
}

func TestLoopOfShortSleepsGivesUpItsSlotToAQueuedRun(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{Together: flow.Together{Max: 1}}, func(ctx context.Context, in string) error {
			for range len(in) {
				flow.Sleep(ctx, "nap", 10*time.Millisecond)
			}
			return r.noteStep(ctx, len(in))
		})
		r.startEngine()
		loop := r.start(f, strings.Repeat("x", 20))
		r.start(f, "")
		r.wantSuccess(loop)
		r.wantNotes("10ms 0", "200ms 20")
	})
}

func TestRunWithManyStepsStaysInMemoryForAMinuteOfWaiting(t *testing.T) {
	withRig(t, func(r *rig) {
		onStop := func(ctx context.Context, in string, stop flow.Stop) error {
			return r.noteStep(ctx, in, "at", stop.Step)
		}
		f := r.define(spec{OnStop: onStop, Together: flow.Together{Max: 1}}, func(ctx context.Context, in string) error {
			defer r.note(in, "left")
			for range 10 {
				r.noError(flow.Do(ctx, "work", func(context.Context) error { return nil }))
			}
			for range 2 {
				ping.Wait(ctx, "ping", in, day)
			}
			return nil
		})
		r.startEngine()
		woken, stopped := r.start(f, "woken"), r.start(f, "stopped")
		r.wantCounts("f sleeping 2")
		r.advance(30 * time.Second)
		r.emitPing("woken", "")
		r.noError(r.engine.Stop(stopped.ID))
		r.advance(time.Hour)
		r.emitPing("woken", "")
		r.wantSuccess(woken)
		r.wantNotes("30s stopped left", "30s stopped at ping", "1m30s woken left", "1h0m30s woken left")
	})
}

func TestMemoryForWaitingRunsIsBounded(t *testing.T) {
	withRig(t, func(r *rig) {
		flow.LeaveRoomToPark(r.engine, 3)
		var inMemory atomic.Int32
		f := r.define(spec{}, func(ctx context.Context, _ string) error {
			inMemory.Add(1)
			defer inMemory.Add(-1)
			for i := range 10 {
				flow.Sleep(ctx, "nap", time.Duration(i/9)*time.Second)
			}
			return nil
		})
		r.startEngine()
		r.startAll(f, "", "", "", "", "")
		r.wantEqual("runs in memory", inMemory.Load(), int32(3))
		r.advance(time.Second)
		r.wantCounts("f succeeded 5")
	})
}

func TestOneEventWakesManyRunsInSeveralWritesThatSurviveARestart(t *testing.T) {
	withRig(t, func(r *rig) {
		define := func() stringFlow {
			return r.define(spec{Together: flow.Together{Max: flow.Unlimited}}, func(ctx context.Context, _ string) error {
				for range 2 {
					ping.Wait(ctx, "ping", "all", day)
				}
				return nil
			})
		}
		r.startEngine()
		r.startMany(define(), 300, "")
		r.wantCounts("f sleeping 300")
		r.restart()
		r.emitPing("all", "")
		r.wantCounts("f queued 256", "f sleeping 44")
		r.restart()
		define()
		r.startEngine()
		r.wantCounts("f sleeping 300")
		r.emitPing("all", "")
		r.wantCounts("f succeeded 300")
	})
}

func TestCountsCostTheSameAtAnySize(t *testing.T) {
	withRig(t, func(r *rig) {
		f := r.define(spec{}, noop)
		count := func() { _, _ = r.engine.Counts() }
		r.startMany(f, 2, "")
		few := r.costOf(count)
		r.startMany(f, 200, "")
		r.wantEqual("the cost", r.costOf(count), few)
		r.wantCounts("f queued 202")
	})
}

func TestHighLimitsHoldThroughARollbackAndARestart(t *testing.T) {
	for _, s := range []spec{
		{Key: firstLetter, Together: flow.Together{PerKey: 20, Max: flow.Unlimited}},
		{Pace: flow.Pace{PerMinute: 20}},
	} {
		withRig(t, func(r *rig) {
			f := r.define(s, sleepFor(time.Minute))
			r.startEngine()
			r.startMany(f, 15, "k")
			r.wantErrorIs(r.db.Update(func(tx *store.Tx) error {
				_, err := f.StartIn(tx, "k")
				return errors.Join(err, errTest)
			}), errTest)
			r.startMany(f, 35, "k")
			r.wantCounts("f queued 30", "f sleeping 20")
			r.advance(time.Minute)
			r.wantCounts("f queued 10", "f sleeping 20", "f succeeded 20")
			r.restart()
			r.startMany(r.define(s, sleepFor(time.Minute)), 15, "k")
			r.startEngine()
			r.advance(time.Minute)
			r.wantCounts("f queued 5", "f sleeping 20", "f succeeded 40")
		})
	}
}
