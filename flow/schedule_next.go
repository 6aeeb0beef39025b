package flow

import (
	"cmp"
	"time"
)

// Next returns the schedule's first tick later than after, in UTC. It returns the zero
// time if Cron is not a usable line.
func (s Schedule[In]) Next(after time.Time) time.Time {
	line, err := parseCron(s.Cron, cmp.Or(s.Zone, time.UTC))
	if err != nil {
		return time.Time{}
	}
	return line.next(timestampOf(after)).time()
}
