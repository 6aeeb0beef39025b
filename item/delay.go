package item

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Delay is how long Later snoozes an item: a Go duration such as "90m", days
// such as "3d", or "tomorrow", which means 09:00. Get one from [ParseDelay].
type Delay string

const (
	tomorrow Delay = "tomorrow"
	day            = 24 * time.Hour
	morning        = 9 // o'clock
)

// ParseDelay reads a delay in any letter case.
func ParseDelay(s string) (Delay, error) {
	d := Delay(strings.ToLower(strings.Join(strings.Fields(s), "")))
	if d == tomorrow {
		return d, nil
	}
	if length := d.length(); length <= 0 || length > 366*day {
		return "", fmt.Errorf("%q is not a delay of up to a year, such as 30m, 4h, 3d or tomorrow", s)
	}
	return d, nil
}

// From returns when a delay that starts at now ends, in now's time zone.
func (d Delay) From(now time.Time) time.Time {
	if d == tomorrow {
		return time.Date(now.Year(), now.Month(), now.Day()+1, morning, 0, 0, 0, now.Location())
	}
	return now.Add(d.length())
}

// length returns zero for "tomorrow", and for text that does not parse.
func (d Delay) length() time.Duration {
	if days, ok := strings.CutSuffix(string(d), "d"); ok {
		n, _ := strconv.ParseInt(days, 10, 16)
		return time.Duration(n) * day
	}
	length, _ := time.ParseDuration(string(d))
	return length
}
