package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

// hangUntilCleanup returns work that ignores its context until the test ends.
func hangUntilCleanup(t *testing.T) work {
	release := make(chan struct{})
	t.Cleanup(func() { close(release) })
	return func(context.Context, string) error {
		<-release
		return nil
	}
}

// A fault is one way in which an item can fail, with the error text to expect.
type fault struct {
	name string
	work func(*testing.T) work
	want string
}

func faults() []fault {
	just := func(w work) func(*testing.T) work { return func(*testing.T) work { return w } }
	return []fault{
		{name: "error", work: just(makeCalls(0, errRefused)), want: errRefused.Error()},
		{
			name: "error with a URL",
			work: just(makeCalls(0, errors.New(`Post "https://127.0.0.1/botSECRET/send": EOF`))),
			want: `Post "[URL]": EOF`,
		},
		{
			name: "long error",
			work: just(makeCalls(0, errors.New(strings.Repeat("é", 9000)))),
			want: strings.Repeat("é", 500),
		},
		{
			name: "nil error value",
			work: just(makeCalls(0, (*fs.PathError)(nil))),
			want: "panic: runtime error: invalid memory address",
		},
		{
			name: "panic",
			work: just(func(context.Context, string) error { panic("SECRET title") }),
			want: "panic: a value of type string",
		},
		{
			name: "panic with an error",
			work: just(func(context.Context, string) error { panic(errors.New("SECRET title")) }),
			want: "panic: a value of type *errors.errorString",
		},
		{
			name: "runtime error",
			work: just(func(context.Context, string) error { return []error{}[len(errRefused.Error())] }),
			want: "panic: runtime error: index out of range [19] with length 0",
		},
		{
			name: "Goexit",
			work: just(func(context.Context, string) error {
				runtime.Goexit()
				return nil
			}),
			want: "its goroutine exited without a result",
		},
		{name: "hang", work: hangUntilCleanup, want: "abandoned: no result within"},
	}
}

func eachFault(t *testing.T, test func(t *testing.T, bad work, want string)) {
	for _, f := range faults() {
		t.Run(f.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, f.work(t), f.want) })
		})
	}
}

func (r *rig) wantFailure(t *testing.T, step, item, text string) {
	t.Helper()
	f := r.schedule.State().Failure
	if f == nil || f.Step != step || f.Item != item || !strings.HasPrefix(f.Error, text) || len(f.Error) > 1000 {
		t.Fatalf("failure is %+v, want %s %s: %s", f, step, item, text)
	}
	line := fmt.Sprintf(`msg="The schedule failed at" step=%s item=%s`, step, item)
	if log := r.logged(); !strings.Contains(log, line) || strings.Contains(log+f.Error, "SECRET") {
		t.Errorf("log is %s\nwant %s, and no secret", log, line)
	}
}

func TestAFailingItemCostsOnlyItself(t *testing.T) {
	eachFault(t, func(t *testing.T, bad work, want string) {
		var a dueList
		a.add("bad", 0)
		a.add("good", 0)
		do := func(ctx context.Context, id string) error {
			if id == "bad" {
				return bad(ctx, id)
			}
			return nil
		}
		r := start(t, schedule.Config{Steps: steps(a.step("first", do), alwaysDue("second", succeed, "x"))})
		advance(time.Minute)
		r.wantCount(t, "first good", 1)
		r.wantCount(t, "second x", 1)
		r.wantFailure(t, "first", "bad", want)
		if done := r.schedule.State().Completed; !done.IsZero() {
			t.Errorf("a run with a failure noted its time, %s", done)
		}
		advance(period)
		r.wantCount(t, "first bad", 2)
		r.wantCount(t, "first good", 1)
	})
}

func TestAFailingDueCostsOnlyItsStep(t *testing.T) {
	eachFault(t, func(t *testing.T, bad work, want string) {
		broken := alwaysDue("first", succeed)
		broken.Due = func(time.Time) ([]string, error) { return []string{"x"}, bad(t.Context(), "") }
		r := start(t, schedule.Config{Steps: steps(broken, alwaysDue("second", succeed, "y"))})
		advance(time.Minute)
		r.wantTries(t, "second y")
		r.wantFailure(t, "first", "", want)
		if done := r.schedule.State().Completed; !done.IsZero() {
			t.Errorf("a run with a failure noted its time, %s", done)
		}
	})
}

func TestAFailingNextCostsOnlyItsStep(t *testing.T) {
	eachFault(t, func(t *testing.T, bad work, want string) {
		broken := alwaysDue("first", succeed)
		broken.Next = func(time.Time) (time.Time, error) { return time.Time{}, bad(t.Context(), "") }
		var a dueList
		a.add("y", time.Minute)
		r := start(t, schedule.Config{Steps: steps(broken, a.step("second", succeed))})
		advance(2 * time.Minute)
		r.wantTries(t, "second y")
		r.wantFailure(t, "first", "", want)
	})
}

func TestAFailingLoadOrSaveDoesNotStopTheSchedule(t *testing.T) {
	eachFault(t, func(t *testing.T, bad work, _ string) {
		r := start(t, schedule.Config{
			Steps: steps(alwaysDue("a", succeed, "1")),
			Load:  func() (schedule.State, error) { return schedule.State{}, bad(t.Context(), "") },
			Save:  func(schedule.State) error { return bad(t.Context(), "") },
		})
		advance(period + time.Minute)
		r.wantCount(t, "a", 2)
		if log := r.logged(); !strings.Contains(log, "could not load") || !strings.Contains(log, "could not save") {
			t.Errorf("log is %q, want both failures", log)
		}
	})
}

func TestAnItemHasItsFullTimeWhateverThePeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, schedule.Config{Cron: mustParse(t, "@every 2s"), Steps: steps(alwaysDue("a", hangInCall, "1"))})
		advance(schedule.ItemTimeout - time.Second)
		if f := r.schedule.State().Failure; f != nil {
			t.Fatalf("failed before its deadline: %+v", f)
		}
		advance(time.Second)
		r.wantFailure(t, "a", "1", `Get "[URL]": context deadline exceeded`)
	})
}

func TestWaitingIsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wait := func(ctx context.Context, id string) error {
			if id == "until its deadline" {
				<-ctx.Done()
			}
			return fmt.Errorf("rate limit: %w", schedule.ErrNotNow)
		}
		r := start(t, schedule.Config{Steps: steps(alwaysDue("a", wait, "briefly", "until its deadline"))})
		advance(time.Minute)
		r.wantCount(t, "a", 2)
		if s := r.schedule.State(); s.Failure != nil || s.Completed.IsZero() {
			t.Errorf("state is %+v, want a complete run", s)
		}
	})
}
