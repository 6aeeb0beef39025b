package schedule_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

var errRefused = errors.New("message is too long")

func TestRunsAtStartAndOnTheCronLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		advance(5 * time.Minute)
		r := start(t, schedule.Config{Steps: steps(alwaysDue("a", succeed, "1", "2"), alwaysDue("b", succeed, "3"))})
		r.wantTries(t, "a 1", "a 2", "b 3")
		advance(10*time.Minute - time.Second)
		r.wantCount(t, "b", 1)
		advance(time.Second)
		r.wantCount(t, "b", 2)
		advance(24 * time.Hour)
		r.wantCount(t, "b", 2+96)
	})
}

func TestRunsNeverOverlapOrPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		slow := func(context.Context, string) error {
			<-release
			return nil
		}
		r := start(t, schedule.Config{Cron: mustParse(t, "@every 2s"), Steps: steps(alwaysDue("a", slow, "1"))})
		advance(41 * time.Second)
		r.wantCount(t, "a", 1)
		close(release)
		synctest.Wait()
		r.wantCount(t, "a", 2)
	})
}

func TestWakesForADueTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a dueList
		a.add("stored", 3*time.Minute)
		r := start(t, schedule.Config{Steps: steps(a.step("later", succeed), alwaysDue("runs", succeed, "n"))})
		a.add("new", 70*time.Second)
		r.schedule.Wake()
		r.schedule.Wake()
		advance(69 * time.Second)
		r.wantTries(t, "runs n")
		advance(time.Second)
		r.wantCount(t, "later new", 1)
		advance(110 * time.Second)
		r.wantCount(t, "later stored", 1)
		r.wantCount(t, "runs", 3)
	})
}

func TestWorkThatFallsDueDuringARunFollowsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a dueList
		a.add("first", 0)
		a.add("second", 5*time.Second)
		slow := func(context.Context, string) error {
			time.Sleep(20 * time.Second)
			return nil
		}
		r := start(t, schedule.Config{Steps: steps(a.step("later", slow))})
		advance(20 * time.Second)
		r.wantTries(t, "later first", "later second")
		advance(time.Minute)
	})
}

func TestFailingItemsCauseNoExtraRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a dueList
		a.add("bad", time.Minute)
		stale := alwaysDue("stale", succeed)
		stale.Next = func(after time.Time) (time.Time, error) { return after, nil }
		r := start(t, schedule.Config{Steps: steps(a.step("later", makeCalls(1, errRefused)), stale)})
		for range 14 {
			advance(time.Minute)
			r.schedule.Wake()
		}
		synctest.Wait()
		r.wantCount(t, "later bad", 1)
		advance(time.Minute)
		r.wantCount(t, "later bad", 2)
	})
}

func TestShutdownIsPromptAndNeitherFailsNorCompletes(t *testing.T) {
	for name, do := range map[string]func(*testing.T) work{
		"item heeds its context": func(*testing.T) work { return hangInCall },
		"item ignores it":        hangUntilCleanup,
		"item waits on it": func(*testing.T) work {
			return func(ctx context.Context, _ string) error {
				<-ctx.Done()
				return schedule.ErrNotNow
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := start(t, schedule.Config{Steps: steps(alwaysDue("a", do(t), "1", "2"), alwaysDue("b", succeed, "3"))})
				asked := time.Now()
				r.stop()
				if took := time.Since(asked); took > 2*time.Second {
					t.Errorf("stopping took %s", took)
				}
				r.wantTries(t, "a 1")
				if s := r.schedule.State(); s.Failure != nil || !s.Completed.IsZero() || r.logged() != "" {
					t.Errorf("state %+v, log %q; want neither failure nor completion", s, r.logged())
				}
			})
		})
	}
}
