package schedule_test

import (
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
