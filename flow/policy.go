package flow

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pager/pager/internal/backoff"
)

const (
	maxTries       = 21
	defaultTimeout = 5 * time.Minute
	minTimeout     = time.Second
	maxTimeout     = 14 * time.Minute
)

// An Option overrides the flow's setting for one step. It is a [Policy], [Tries]
// or a [Timeout].
type Option interface{ apply(*retries) error }

// A Policy sets the waits between tries, and how many there are by default.
type Policy int

const (
	// Stepped is the default. It has 4 tries and waits 5 s, 30 s, then always 3 min.
	Stepped Policy = iota
	// Doubling has 5 tries and doubles from 1 s up to 1 h. Each wait is cut at
	// random to between half and all of that.
	Doubling
)

// Tries is how often a step may be tried in all, from 1 to 21.
type Tries int

// Timeout is how long one try may take. It is kept between 1 s and 14 min.
type Timeout time.Duration

// retries says how a step, or the code between steps, is tried.
type retries struct {
	policy  Policy
	tries   int // 0 for the policy's own
	timeout time.Duration
}

func (p Policy) apply(r *retries) error {
	if p != Stepped && p != Doubling {
		return misuse("the policy must be Stepped or Doubling, not %d", p)
	}
	r.policy = p
	return nil
}

func (n Tries) apply(r *retries) error {
	if n < 1 || n > maxTries {
		return misuse("tries must be from 1 to %d, not %d", maxTries, n)
	}
	r.tries = int(n)
	return nil
}

func (t Timeout) apply(r *retries) error {
	r.timeout = min(max(cmp.Or(time.Duration(t), defaultTimeout), minTimeout), maxTimeout)
	return nil
}

func (r retries) with(options ...Option) (retries, error) {
	for _, option := range options {
		if err := option.apply(&r); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (p Policy) tries() int {
	if p == Doubling {
		return 5
	}
	return 4
}

// wait returns the pause after so many failed tries.
func (p Policy) wait(failed int) time.Duration {
	if p == Doubling {
		full := backoff.Delay(time.Second, time.Hour, failed)
		return full - rand.N(full/2)
	}
	waits := [...]time.Duration{5 * time.Second, 30 * time.Second, 3 * time.Minute}
	return waits[min(failed, len(waits))-1]
}

// A FailedTry is one try that failed.
type FailedTry struct {
	At time.Time `json:"at"`
	Failure
}

// A tally is the failed tries of a step, or of the code between steps.
type tally struct {
	Tries    []FailedTry `json:",omitempty"`
	Forgiven int         `json:",omitempty"` // how many no longer count against the limit
}

// fail notes a failed try. It returns the time of the next, or false for none.
func (t *tally) fail(f *fault, r retries) (instant, bool) {
	t.note(f)
	if f.final || t.counted() >= cmp.Or(r.tries, r.policy.tries()) {
		return 0, false
	}
	return cmp.Or(f.next, now().add(r.policy.wait(t.counted()))), true
}

func (t *tally) note(f *fault) {
	t.Tries = append(slices.Clip(t.Tries), FailedTry{now().time(), f.Failure})
}

func (t *tally) counted() int { return len(t.Tries) - t.Forgiven }
func (t *tally) forgive()     { t.Forgiven = len(t.Tries) }
