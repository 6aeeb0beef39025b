package flow

import (
	"math"
	"time"
)

// An instant is a time as stored: nanoseconds since 1970, or 0 for none.
type instant int64

const never = instant(math.MaxInt64)

func now() instant { return instant(time.Now().UnixNano()) }

// instantOf saturates, so that a time centuries away stays far away.
func instantOf(t time.Time) instant { return instant(t.Sub(time.Unix(0, 0))) }

func (i instant) add(d time.Duration) instant { return instantOf(time.Unix(0, int64(i)).Add(d)) }

func (i instant) time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.Unix(0, int64(i)).UTC()
}
