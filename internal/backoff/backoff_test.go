package backoff_test

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/backoff"
)

func TestDelayDoublesUpToTheLongest(t *testing.T) {
	for failures, want := range map[int]time.Duration{
		-1:          time.Second,
		0:           time.Second,
		1:           time.Second,
		2:           2 * time.Second,
		3:           4 * time.Second,
		4:           5 * time.Second,
		40:          5 * time.Second,
		math.MaxInt: 5 * time.Second,
	} {
		if got := backoff.Delay(time.Second, 5*time.Second, failures); got != want {
			t.Errorf("after %d failures the delay is %v, want %v", failures, got, want)
		}
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		start := time.Now()
		for _, c := range []struct {
			sleep, elapsed time.Duration
			want           error
		}{
			{sleep: time.Second, elapsed: time.Second},
			{sleep: time.Hour, elapsed: time.Minute, want: context.DeadlineExceeded},
			{sleep: 0, elapsed: time.Minute, want: context.DeadlineExceeded},
		} {
			err := backoff.Sleep(ctx, c.sleep)
			if elapsed := time.Since(start); !errors.Is(err, c.want) || elapsed != c.elapsed {
				t.Errorf("Sleep(%v) returned %v at %v, want %v at %v", c.sleep, err, elapsed, c.want, c.elapsed)
			}
		}
	})
}
