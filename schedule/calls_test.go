package schedule_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/schedule"
)

func TestTheNinthCallIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		do := func(ctx context.Context, _ string) error {
			for left := 8; left > 0; left-- {
				if got := schedule.CallsLeft(ctx); got != left {
					t.Errorf("%d calls left, want %d", got, left)
				}
				if err := errors.Join(call(ctx, "counted"), call(schedule.Uncounted(ctx), "token")); err != nil {
					t.Errorf("with %d calls left: %v", left, err)
				}
			}
			if err := call(ctx, "ninth"); !errors.Is(err, schedule.ErrOutOfCalls) {
				t.Errorf("the ninth call gave %v", err)
			}
			return nil
		}
		start(t, schedule.Config{Steps: steps(alwaysDue("a", do, "1", "2"))}).wantCount(t, "a", 2)
	})
}

func TestCallsOutsideAnItemAreNotLimited(t *testing.T) {
	if err := makeCalls(100, nil)(t.Context(), ""); err != nil {
		t.Error(err)
	}
	if left := schedule.CallsLeft(t.Context()); left < 1000 {
		t.Errorf("%d calls left outside an item", left)
	}
}

func TestAnAbandonedItemsCallsAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result := make(chan error, 1)
		late := func(ctx context.Context, _ string) error {
			time.Sleep(time.Minute)
			result <- call(context.WithoutCancel(ctx), "late")
			return nil
		}
		start(t, schedule.Config{Steps: steps(alwaysDue("a", late, "1"))})
		if err := <-result; !errors.Is(err, schedule.ErrAbandoned) {
			t.Errorf("a late call gave %v", err)
		}
	})
}

func TestAnItemStartsOnlyWithEightCallsLeft(t *testing.T) {
	for _, tc := range []struct{ budget, each, want int }{
		{budget: 8, each: 1, want: 1},
		{budget: 8, each: 0, want: 300},
		{budget: 16, each: 8, want: 2},
		{budget: 15, each: 8, want: 1},
		{budget: 20, each: 3, want: 5},
		{budget: 0, each: 1, want: 193},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := start(t, schedule.Config{Calls: tc.budget, Steps: steps(alwaysDue("a", makeCalls(tc.each, nil), numberedIDs(300)...))})
			r.wantCount(t, "a", tc.want)
			if s := r.schedule.State(); s.Failure != nil || s.Completed.IsZero() {
				t.Errorf("%+v: failure %v, completed %v; want a complete run", tc, s.Failure, s.Completed)
			}
		})
	}
}
