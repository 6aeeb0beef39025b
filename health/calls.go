package health

import (
	"maps"
	"sync"
	"time"
)

// retriedWithin is how long one failed call counts as evidence of an outage. In a real
// outage another call fails sooner: cards are retried every 30 seconds, and GitHub is
// probed every minute.
const retriedWithin = 2 * time.Minute

// An Outage is a series of failed calls of one kind.
type Outage struct {
	Since time.Time `json:"since"`
	// Last is when the latest failed or, for a rate limit, when that ends.
	Last    time.Time `json:"last"`
	Limited bool      `json:"limited,omitempty"`
	Error   string    `json:"error"`
}

// knownUntil returns the time up to which the outage is known to have lasted.
func (o Outage) knownUntil(now time.Time) time.Time {
	if end := o.Last.Add(retriedWithin); end.Before(now) {
		return end
	}
	return now
}

// Calls follows the calls to one service. It keeps their kinds apart, so that
// reads which succeed do not hide writes which fail.
type Calls struct {
	failed chan<- struct{} // gets a value after a failure, unless it is full

	mu       sync.Mutex
	answered bool
	outages  map[string]Outage // by kind of call
	started  time.Time
}

// newCalls continues the outages from before a restart, except for rate limits
// that have ended meanwhile.
func newCalls(before map[string]Outage, failed chan<- struct{}) *Calls {
	c := &Calls{failed: failed, outages: map[string]Outage{}, started: time.Now()}
	for kind, o := range before {
		if !o.Limited || time.Since(o.Last) < retriedWithin {
			c.outages[kind] = o
		}
	}
	return c
}

// Record takes the result of a call. The failure is nil if the service has answered,
// even with a refusal. For a rate limit, retryAt is when that ends.
func (c *Calls) Record(kind string, failure error, retryAt time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now().UTC()
	if failure == nil {
		c.succeeded(kind, now)
		return
	}
	o := Outage{Since: now, Last: now, Error: failure.Error()}
	if before, failing := c.outages[kind]; failing {
		o.Since = before.Since
	}
	if retryAt.After(now) {
		o.Last = retryAt.UTC()
		o.Limited = true
	}
	c.outages[kind] = o
	select {
	case c.failed <- struct{}{}:
	default:
	}
}

// succeeded ends the kind's outage. It also ends those of the other kinds that
// began during it, and those of kinds that are no longer tried.
func (c *Calls) succeeded(kind string, now time.Time) {
	c.answered = true
	ended, wasFailing := c.outages[kind]
	delete(c.outages, kind)
	maps.DeleteFunc(c.outages, func(_ string, o Outage) bool {
		beganDuring := wasFailing && !o.Since.Before(ended.Since) && !o.Last.After(now)
		notRetried := now.Sub(o.Last) >= retriedWithin && now.Sub(c.started) >= retriedWithin
		return beganDuring || notRetried
	})
}

func (c *Calls) facts() CallFacts {
	c.mu.Lock()
	defer c.mu.Unlock()
	return CallFacts{Unanswered: !c.answered, Outages: maps.Clone(c.outages)}
}

// NeedsProbe reports whether there is an outage and no call has failed for a
// minute. Only another call can then tell whether it goes on.
func (c *Calls) NeedsProbe() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, o := range c.outages {
		if time.Since(o.Last) < retriedWithin/2 {
			return false
		}
	}
	return len(c.outages) > 0
}
