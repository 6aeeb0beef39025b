package flow

import (
	"math"
	"time"
)

// A timestamp is a time as it is stored: nanoseconds since 1970, or 0 for none.
type timestamp int64

const never = timestamp(math.MaxInt64)

func now() timestamp { return timestamp(time.Now().UnixNano()) }

// timestampOf converts a time. Unlike UnixNano it does not overflow: a time that is
// centuries away becomes the largest or the smallest timestamp.
func timestampOf(t time.Time) timestamp { return timestamp(t.Sub(time.Unix(0, 0))) }

func (t timestamp) add(d time.Duration) timestamp {
	return timestampOf(time.Unix(0, int64(t)).Add(d))
}

func (t timestamp) time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Unix(0, int64(t)).UTC()
}

// orZero returns t as the time of a timer, where 0 stands for never.
func (t timestamp) orZero() timestamp {
	if t == never {
		return 0
	}
	return t
}
