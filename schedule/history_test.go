package schedule_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

func TestHistoryKeepsTheLastTwelveRunsAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now().UTC()
		cfg := withSavedState(schedule.Config{Calls: 8, Steps: identicalSteps(1, makeCalls(1, errRefused), "a", "b", "c")})
		r := start(t, cfg)
		advance(20 * period)
		r.stop()

		history := schedule.New(cfg).State().History
		if len(history) != 12 {
			t.Fatalf("the history has %d runs, want 12", len(history))
		}
		for i, got := range history {
			want := schedule.Outcome{Started: began.Add(time.Duration(20-i) * period), Tried: 1, Left: 2, Failed: 1, Calls: 1}
			if got != want {
				t.Errorf("run %d is %+v, want %+v", i, got, want)
			}
		}
	})
}

func TestFailuresInARowAreCountedForEachItemUntilItSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mended := time.Now().Add(4*period + time.Second)
		do := func(_ context.Context, id string) error {
			if id == "mends" && time.Now().After(mended) {
				return nil
			}
			return errRefused
		}
		cfg := withSavedState(schedule.Config{Steps: steps(alwaysDue("step", do, "mends", "broken"))})
		r := start(t, cfg)
		advance(6 * period)
		r.stop()

		failing := schedule.New(cfg).State().Failing
		if len(failing) != 1 || failing[0].Item != "broken" || failing[0].Tries != 7 {
			t.Errorf("failing: %+v, want only the broken item, with 7 tries", failing)
		}
	})
}

func TestStretchesSumUpAWeekAndShowMissedRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now().UTC()
		at := func(run time.Duration) time.Time { return began.Add(run * period) }
		do := func(context.Context, string) error {
			if now := time.Now(); now.Equal(at(3)) || now.Equal(at(4)) {
				return errRefused
			}
			return nil
		}
		cfg := withSavedState(schedule.Config{Steps: steps(alwaysDue("step", do, "a"))})
		runFor := func(d time.Duration) []schedule.Stretch {
			r := start(t, cfg)
			advance(d)
			r.stop()
			return schedule.New(cfg).State().Stretches
		}
		runFor(6 * period)
		time.Sleep(4 * period)
		want := []schedule.Stretch{
			{From: at(0), Until: at(3), Runs: 3}, {From: at(3), Until: at(5), Runs: 2, Failed: true},
			{From: at(5), Until: at(6), Runs: 2}, {From: at(10), Until: at(11), Runs: 2},
		}
		if got := runFor(period); !slices.Equal(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		time.Sleep(8 * 24 * time.Hour)
		if got := runFor(period); len(got) != 1 {
			t.Errorf("after eight days there are %d stretches, want 1", len(got))
		}
	})
}
