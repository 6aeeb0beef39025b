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
type Option interface{ apply(*retryConfig) error }

// A Policy sets the delays between tries, and the default number of tries.
type Policy int

const (
	// Stepped is the default. It has 4 tries, with delays of 5 s, 30 s and then 3 min each.
	Stepped Policy = iota
	// Doubling has 5 tries, with delays that double from 1 s up to 1 h. Each delay is
	// shortened at random by up to half.
	Doubling
)

// Tries is how many times a step may be tried in all, from 1 to 21.
type Tries int

// Timeout is how long one try may take. It is clamped to between 1 s and 14 min.
type Timeout time.Duration

// A retryConfig says how a step, or the code between steps, is retried.
type retryConfig struct {
	policy  Policy
	tries   int // 0 means the policy's default
	timeout time.Duration
	asked   time.Duration // the timeout before it was clamped
}

func (p Policy) apply(c *retryConfig) error {
	if p != Stepped && p != Doubling {
		return usageError("the policy must be Stepped or Doubling, not %d", p)
	}
	c.policy = p
	return nil
}

func (n Tries) apply(c *retryConfig) error {
	if n < 1 || n > maxTries {
		return usageError("tries must be from 1 to %d, not %d", maxTries, n)
	}
	c.tries = int(n)
	return nil
}

func (t Timeout) apply(c *retryConfig) error {
	c.asked = cmp.Or(time.Duration(t), defaultTimeout)
	c.timeout = min(max(c.asked, minTimeout), maxTimeout)
	return nil
}

// warnIfClamped logs that a timeout was too short or too long, once for each flow and bound.
func (e *Engine) warnIfClamped(flow string, c retryConfig) {
	if c.asked == c.timeout {
		return
	}
	if _, warned := e.clampWarnings.LoadOrStore(flow+" "+c.timeout.String(), true); !warned {
		e.log.Warn("a timeout is out of range, and was clamped", "flow", flow, "given", c.asked, "used", c.timeout)
	}
}

// with returns a copy of c with the options applied.
func (c retryConfig) with(options ...Option) (retryConfig, error) {
	for _, option := range options {
		if err := option.apply(&c); err != nil {
			return c, err
		}
	}
	return c, nil
}

// nextTry returns the time of the next try after a number of failed ones, of which the
// last failed with info. It returns false if there is to be no further try.
func (c retryConfig) nextTry(info *errorInfo, failures int) (timestamp, bool) {
	limit := cmp.Or(c.tries, c.policy.defaultTries())
	if info.final || failures >= limit {
		return 0, false
	}
	if info.retryAt != 0 {
		return info.retryAt, true
	}
	return now().add(c.policy.delay(failures)), true
}

func (p Policy) defaultTries() int {
	if p == Doubling {
		return 5
	}
	return 4
}

// delay returns how long to wait after a number of failed tries.
func (p Policy) delay(failures int) time.Duration {
	if p == Doubling {
		full := backoff.Delay(time.Second, time.Hour, failures)
		return full - rand.N(full/2)
	}
	delays := [...]time.Duration{5 * time.Second, 30 * time.Second, 3 * time.Minute}
	return delays[min(failures, len(delays))-1]
}

// A FailedTry is one try that failed.
type FailedTry struct {
	At time.Time `json:"at"`
	Failure
}

// appendFailedTry adds a try that has just failed. It always copies the slice, because
// copies of a record share the old one.
func appendFailedTry(tries []FailedTry, info *errorInfo) []FailedTry {
	return append(slices.Clip(tries), FailedTry{At: now().time(), Failure: info.failure})
}
