package schedule_test

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

// withDisk makes every schedule started from cfg keep its state in one place.
func withDisk(cfg schedule.Config) schedule.Config {
	disk := []byte("{}")
	cfg.Load = func() (s schedule.State, err error) { err = json.Unmarshal(disk, &s); return s, err }
	cfg.Save = func(s schedule.State) (err error) { disk, err = json.Marshal(s); return err }
	return cfg
}

func TestLastRunAndLastFailureSurviveARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var a agenda
		a.add("bad", 0)
		cfg := withDisk(schedule.Config{Steps: steps(a.step("s", calls(1, errRefused)))})
		r := start(t, cfg)
		a.due.Clear()
		pass(period + time.Minute)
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
		cfg := withDisk(schedule.Config{Calls: 8, Steps: alike(2, calls(1, errRefused), "a", "b")})
		for _, want := range []string{"s0 a", "s1 a", "s0 b", "s1 b", "s0 a"} {
			r := start(t, cfg)
			r.stop()
			r.wantTries(t, want)
		}
	})
}

func TestItemsNoLongerDueAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a agenda
		a.add("done", 0)
		r := start(t, schedule.Config{Steps: steps(a.step("s", succeed))})
		pass(period)
		if tried := r.State().Tried; len(tried) != 0 {
			t.Errorf("still remembers %v", tried)
		}
	})
}
