// Package backoff computes the delay before a retry, and waits for it. It imports
// only the standard library, so any package may use it.
package backoff

import (
	"context"
	"time"
)

// Delay returns how long to wait after a number of failures in a row. The delay is
// first after one failure, doubles with each further failure, and never exceeds
// longest. For example, with 1 s and 5 s the delays are 1, 2, 4, 5, 5 s and so on.
// Fewer than one failure counts as one.
func Delay(first, longest time.Duration, failures int) time.Duration {
	doublings := max(failures, 1) - 1
	// Shift longest down to compare, because shifting first up could overflow.
	if first > longest>>doublings {
		return longest
	}
	return first << doublings
}

// Sleep waits for d and returns nil. If ctx is done first, or is done already, it
// returns ctx.Err() at once.
func Sleep(ctx context.Context, d time.Duration) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
