package schedule_test

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

// withSavedState adds a Load and a Save, so that all schedules made from cfg share one state.
func withSavedState(cfg schedule.Config) schedule.Config {
	disk := []byte("{}")
	cfg.Load = func() (s schedule.State, err error) {
		err = json.Unmarshal(disk, &s)
		return s, err
	}
	cfg.Save = func(s schedule.State) (err error) {
		disk, err = json.Marshal(s)
		return err
	}
	return cfg
}

func TestLastRunAndLastFailureSurviveARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var a dueList
		a.add("bad", 0)
		cfg := withSavedState(schedule.Config{Steps: steps(a.step("s", makeCalls(1, errRefused)))})
		r := start(t, cfg)
		a.due.Clear()
		advance(period + time.Minute)
		r.stop()

		s := schedule.New(cfg).State()
		if !s.Completed.Equal(began.Add(period)) {
			t.Errorf("the last run is %s, want a period after %s", s.Completed, began)
		}
		if f := s.Failure; f == nil || !f.At.Equal(began) || f.Step != "s" || f.Item != "bad" || f.Error != errRefused.Error() {
			t.Errorf("failure is %+v, want the first run's", f)
		}
	})
}

func TestTurnsCarryOnAcrossRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := withSavedState(schedule.Config{Calls: 8, Steps: identicalSteps(2, makeCalls(1, errRefused), "a", "b")})
		for _, want := range []string{"s0 a", "s1 a", "s0 b", "s1 b", "s0 a"} {
			r := start(t, cfg)
			r.stop()
			r.wantTries(t, want)
		}
	})
}

func TestItemsNoLongerDueAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a dueList
		a.add("done", 0)
		r := start(t, schedule.Config{Steps: steps(a.step("s", succeed))})
		advance(period)
		if tried := r.schedule.State().Tried; len(tried) != 0 {
			t.Errorf("still remembers %v", tried)
		}
	})
}
