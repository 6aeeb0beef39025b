package schedule_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/pager/pager/schedule"
)

// alike returns n steps, s0 and on, that have the same work.
func alike(n int, do work, ids ...string) []schedule.Step {
	var list []schedule.Step
	for i := range n {
		list = append(list, always(fmt.Sprint("s", i), do, ids...))
	}
	return list
}

func TestAGreedyStepLeavesALaterOneItsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, schedule.Config{Calls: 160, Steps: alike(2, calls(8, errRefused), numbered(100)...)})
		r.wantCount(t, "s0", 10)
		r.wantCount(t, "s1", 10)
	})
}

func TestABusyStepUsesWhatTheOthersDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list := slices.Concat(steps(always("busy", calls(2, nil), numbered(500)...)), alike(8, succeed), steps(always("light", calls(2, nil), "1")))
		r := start(t, schedule.Config{Calls: 200, Steps: list})
		r.wantCount(t, "light", 1)
		r.wantCount(t, "busy", 96)
	})
}

func TestTheLastStepStartsSoonWhenEveryOtherHangs(t *testing.T) {
	for _, line := range []string{"*/15 * * * *", "@every 2s"} {
		synctest.Test(t, func(t *testing.T) {
			list := append(alike(9, hangInCall, numbered(100)...), always("redeliveries", calls(1, nil), "1"))
			r := start(t, schedule.Config{Cron: mustParse(t, line), Steps: list})
			pass(90 * time.Second)
			r.wantCount(t, "redeliveries", 1)
		})
	}
}

func TestSlowItemsDoNotKeepARunGoingForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a agenda
		a.add("soon", time.Second)
		r := start(t, schedule.Config{Steps: steps(a.step("later", succeed), always("behind", hangInCall, numbered(100)...))})
		pass(6 * time.Minute)
		r.wantCount(t, "later soon", 1)
	})
}

func TestNoStepStarvesOnAFewCallsWhileOthersHang(t *testing.T) {
	for _, budget := range []int{8, 16} {
		synctest.Test(t, func(t *testing.T) {
			list := append(alike(9, hangInCall, numbered(100)...), always("redeliveries", calls(1, nil), "1"))
			r := start(t, schedule.Config{Cron: mustParse(t, "@every 2s"), Calls: budget, Steps: list})
			pass(9 * schedule.ItemTimeout)
			if len(r.tried("redeliveries")) == 0 {
				t.Errorf("with %d calls the last step never ran: %q", budget, r.tried(""))
			}
		})
	}
}

func TestNewItemsGoBeforeThoseThatFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a agenda
		a.add("a", 0)
		a.add("b", 0)
		a.add("c", 0)
		r := start(t, schedule.Config{Calls: 16, Steps: steps(a.step("s", calls(8, errRefused)))})
		a.add("z", 0)
		pass(2 * period)
		r.wantTries(t, "s a", "s b", "s c", "s z", "s a", "s b")
	})
}

func TestMoreFailingItemsThanAreSavedStillStarveNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ids := numbered(1500)
		r := start(t, schedule.Config{Calls: 107, Steps: steps(always("s", calls(1, errRefused), ids...))})
		pass(14 * period)
		r.wantCount(t, "s "+ids[len(ids)-1], 1)
		if n := len(r.State().Tried["s"]); n != 1000 {
			t.Errorf("the state lists %d tries, want 1000", n)
		}
	})
}

// Whatever the steps and the budget, no run overspends, every item is reached,
// and a step tries each of its items once before any again.
func TestRunsAreFairAndWithinBudget(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		budget := rapid.IntRange(8, 60).Draw(rt, "budget")
		costs := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 8), 0, 5), 1, 10).Draw(rt, "calls by step and item")
		var spent, worst atomic.Int64
		var list []schedule.Step
		for i, cost := range costs {
			ids := numbered(len(cost))
			list = append(list, always(fmt.Sprint("s", i), func(ctx context.Context, id string) error {
				n := cost[slices.Index(ids, id)]
				spent.Add(int64(n))
				return calls(n, schedule.ErrNotNow)(ctx, id)
			}, ids...))
		}
		cfg := schedule.Config{Calls: budget, Steps: list, Save: func(schedule.State) error {
			worst.Store(max(worst.Load(), spent.Swap(0)))
			return nil
		}}

		var r *rig
		synctest.Test(t, func(t *testing.T) {
			r = start(t, cfg)
			pass(50 * period)
		})
		if worst.Load() > int64(budget) {
			rt.Errorf("a run made %d calls", worst.Load())
		}
		for i, cost := range costs {
			tries := r.tried(list[i].Name)
			if len(tries) < len(cost) {
				rt.Errorf("step %d starved: %q", i, tries)
			}
			for j, try := range tries {
				if want := fmt.Sprintf("s%d i%04d", i, j%len(cost)); try != want {
					rt.Fatalf("try %d is %q, want %q", j, try, want)
				}
			}
		}
	})
}
