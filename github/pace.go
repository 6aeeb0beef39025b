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
	// readingNews shares polling's limiter, but may use more of the hourly limit.
	readingNews
	// sweeping is for the polls that can wait. It is apart, so that they delay no others.
	sweeping
	// askingForHints keeps hints within half of GraphQL's hourly limit.
	askingForHints
	// checkingAccess is apart from polling, so that neither slows the other. However
	// long a round of polls takes, a lost repository is then noticed in time.
	checkingAccess
	// checkingOutsiders is slow, so that a storm of strangers cannot use up the hourly limit.
	checkingOutsiders
)

const (
	// Polling, sweeping and access checks together make 720 of the 900 reads a minute that GitHub allows.
	pollsPerSecond        = 5
	accessChecksPerSecond = 2

	hintEvery = 1500 * time.Millisecond

	// readBurst is how many paced reads may go out at once.
	readBurst = 10

	// These allow 500 reads in an hour, a tenth of a token's limit.
	outsiderCheckEvery = 8 * time.Second
	outsiderCheckBurst = 50
)

func newReadLimiters() map[pace]*rate.Limiter {
	polls := rate.NewLimiter(pollsPerSecond, readBurst)
	return map[pace]*rate.Limiter{
		polling:           polls,
		readingNews:       polls,
		sweeping:          rate.NewLimiter(pollsPerSecond, readBurst),
		askingForHints:    rate.NewLimiter(rate.Every(hintEvery), readBurst),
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
// ten times slower when the hourly limit runs low, and fail before it runs out.
// They also fail while a rate limit lasts that any call has run into.
func (c *credential) waitToRead(ctx context.Context, p pace, r request) error {
	q := c.quotaNow(r)
	slow, stop := p.reserves()
	now := time.Now()
	switch {
	case q.isLimited(now):
		return q.lastLimit
	case q.exceeds(slow, now):
		return c.reads[p].Wait(ctx)
	case q.exceeds(stop, now):
		return c.reads[p].WaitN(ctx, readBurst)
	default:
		return &Error{
			Status:  http.StatusTooManyRequests,
			Message: "the rest of this hour's calls are kept for buttons",
			RetryAt: q.hourly.Reset.Time,
		}
	}
}
