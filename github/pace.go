package github

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

// A pace says how a client's reads are spread over time. Writes have a limiter of their own.
type pace int

const (
	// unpaced reads go out at once. They are for webhooks' details and for buttons.
	unpaced pace = iota
	polling
	// checkingAccess is apart from polling, so that neither slows the other. However
	// long a round of polls takes, a lost repository is then noticed in time.
	checkingAccess
	// checkingOutsiders is slow, so that a storm of strangers cannot use up the hourly limit.
	checkingOutsiders
)

const (
	// Together these are under half of the 900 reads a minute that GitHub allows.
	pollsPerSecond        = 5
	accessChecksPerSecond = 2

	// readBurst is how many paced reads may go out at once.
	readBurst = 10

	// These allow 500 reads in an hour, a tenth of a token's limit.
	outsiderCheckEvery = 8 * time.Second
	outsiderCheckBurst = 50
)

func newReadLimiters() map[pace]*rate.Limiter {
	return map[pace]*rate.Limiter{
		polling:           rate.NewLimiter(pollsPerSecond, readBurst),
		checkingAccess:    rate.NewLimiter(accessChecksPerSecond, readBurst),
		checkingOutsiders: rate.NewLimiter(rate.Every(outsiderCheckEvery), outsiderCheckBurst),
	}
}

// newWriteLimiter follows GitHub, which allows 80 writes a minute and asks that they be a second apart.
func newWriteLimiter() *rate.Limiter { return rate.NewLimiter(rate.Every(time.Second), 15) }

// pacedFor returns a client that shares c's credential, and reads at the given pace.
func (c *Client) pacedFor(p pace) *Client {
	paced := *c
	paced.pace = p
	return &paced
}

// waitToRead waits until a paced read may go out. It leaves room for buttons: reads go
// ten times slower once half of the hourly limit is used, and fail in its last quarter.
// They also fail while a rate limit lasts that any call has run into.
func (c *credential) waitToRead(ctx context.Context, p pace, r request) error {
	c.mu.Lock()
	q := *c.quotaFor(r)
	c.mu.Unlock()

	now := time.Now()
	hourIsOver := !q.hourly.Reset.After(now)
	switch {
	case q.lastLimit != nil && q.lastLimit.RetryAt.After(now):
		return q.lastLimit
	case hourIsOver || q.hourly.Remaining > q.hourly.Limit/2:
		return c.reads[p].Wait(ctx)
	case q.hourly.Remaining > q.hourly.Limit/4:
		return c.reads[p].WaitN(ctx, readBurst)
	default:
		return &Error{
			Status:  http.StatusTooManyRequests,
			Message: "the rest of this hour's calls are kept for buttons",
			RetryAt: q.hourly.Reset.Time,
		}
	}
}
