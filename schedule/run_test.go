package schedule_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

// identicalSteps returns n steps with the same work and items, named s0, s1 and so on.
func identicalSteps(n int, do work, ids ...string) []schedule.Step {
	var list []schedule.Step
	for i := range n {
		list = append(list, alwaysDue(fmt.Sprint("s", i), do, ids...))
	}
	return list
}

func TestAGreedyStepLeavesALaterOneItsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, schedule.Config{Calls: 160, Steps: identicalSteps(2, makeCalls(8, errRefused), numberedIDs(100)...)})
		r.wantCount(t, "s0", 10)
		r.wantCount(t, "s1", 10)
	})
}

func TestABusyStepUsesWhatTheOthersDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list := slices.Concat(steps(alwaysDue("busy", makeCalls(2, nil), numberedIDs(500)...)), identicalSteps(8, succeed), steps(alwaysDue("light", makeCalls(2, nil), "1")))
		r := start(t, schedule.Config{Calls: 200, Steps: list})
		r.wantCount(t, "light", 1)
		r.wantCount(t, "busy", 96)
	})
}

func TestTheLastStepStartsSoonWhenEveryOtherHangs(t *testing.T) {
	for _, line := range []string{"*/15 * * * *", "@every 2s"} {
		synctest.Test(t, func(t *testing.T) {
			list := append(identicalSteps(9, hangInCall, numberedIDs(100)...), alwaysDue("redeliveries", makeCalls(1, nil), "1"))
			r := start(t, schedule.Config{Cron: mustParse(t, line), Steps: list})
			advance(90 * time.Second)
			r.wantCount(t, "redeliveries", 1)
		})
	}
}

func TestSlowItemsDoNotKeepARunGoingForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a dueList
		a.add("soon", time.Second)
		r := start(t, schedule.Config{Steps: steps(a.step("later", succeed), alwaysDue("behind", hangInCall, numberedIDs(100)...))})
		advance(6 * time.Minute)
		r.wantCount(t, "later soon", 1)
	})
}

func TestNoStepStarvesOnAFewCallsWhileOthersHang(t *testing.T) {
	for _, budget := range []int{8, 16} {
		synctest.Test(t, func(t *testing.T) {
			list := append(identicalSteps(9, hangInCall, numberedIDs(100)...), alwaysDue("redeliveries", makeCalls(1, nil), "1"))
			r := start(t, schedule.Config{Cron: mustParse(t, "@every 2s"), Calls: budget, Steps: list})
			advance(9 * schedule.ItemTimeout)
			if len(r.tried("redeliveries")) == 0 {
				t.Errorf("with %d calls the last step never ran: %q", budget, r.tried(""))
			}
		})
	}
}

func TestNewItemsGoBeforeThoseThatFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a dueList
		a.add("a", 0)
		a.add("b", 0)
		a.add("c", 0)
		r := start(t, schedule.Config{Calls: 16, Steps: steps(a.step("s", makeCalls(8, errRefused)))})
		a.add("z", 0)
		advance(2 * period)
		r.wantTries(t, "s a", "s b", "s c", "s z", "s a", "s b")
	})
}

func TestMoreFailingItemsThanAreSavedStillStarveNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ids := numberedIDs(1500)
		r := start(t, schedule.Config{Calls: 107, Steps: steps(alwaysDue("s", makeCalls(1, errRefused), ids...))})
		advance(14 * period)
		r.wantCount(t, "s "+ids[len(ids)-1], 1)
		if n := len(r.schedule.State().Tried["s"]); n != 1000 {
			t.Errorf("the state lists %d tries, want 1000", n)
		}
	})
}

// This test tries random steps and budgets. No run may exceed its budget, every item
// must be reached, and a step must try each of its items before it repeats one.
func TestRunsAreFairAndWithinBudget(t *testing.T) {
	for range 100 {
		budget := 8 + rand.IntN(53)
		costs := make([][]int, 1+rand.IntN(10)) // the calls that each item makes, by step
		for i := range costs {
			for range rand.IntN(6) {
				costs[i] = append(costs[i], rand.IntN(9))
			}
		}
		checkFairness(t, budget, costs)
		if t.Failed() {
			t.Fatalf("the budget was %d, and the costs were %v", budget, costs)
		}
	}
}

func checkFairness(t *testing.T, budget int, costs [][]int) {
	var spent, worst atomic.Int64
	var list []schedule.Step
	for i, cost := range costs {
		ids := numberedIDs(len(cost))
		list = append(list, alwaysDue(fmt.Sprint("s", i), func(ctx context.Context, id string) error {
			n := cost[slices.Index(ids, id)]
			spent.Add(int64(n))
			return makeCalls(n, schedule.ErrNotNow)(ctx, id)
		}, ids...))
	}
	cfg := schedule.Config{Calls: budget, Steps: list, Save: func(schedule.State) error {
		worst.Store(max(worst.Load(), spent.Swap(0)))
		return nil
	}}

	var r *rig
	synctest.Test(t, func(t *testing.T) {
		r = start(t, cfg)
		advance(50 * period)
	})
	if worst.Load() > int64(budget) {
		t.Errorf("a run made %d calls", worst.Load())
	}
	for i, cost := range costs {
		tries := r.tried(list[i].Name)
		if len(tries) < len(cost) {
			t.Errorf("step %d starved: %q", i, tries)
		}
		for j, try := range tries {
			if want := fmt.Sprintf("s%d i%04d", i, j%len(cost)); try != want {
				t.Errorf("try %d is %q, want %q", j, try, want)
				return
			}
		}
	}
}
