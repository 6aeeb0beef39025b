package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// A Cron says when a schedule runs. Get one from [Parse].
type Cron struct {
	line   string
	fields cron.Schedule // nil for "@every"
	period time.Duration
}

// Parse reads a cron line: five fields in UTC, a descriptor such as "@hourly",
// or "@every" and a duration of a second or more. Spacing and letter case do
// not matter. A line that would never fire is an error.
func Parse(line string) (Cron, error) {
	line = strings.Join(strings.Fields(line), " ")
	c, err := parse(strings.ToLower(line))
	if err != nil {
		return Cron{}, fmt.Errorf("not a usable cron line: %w", err)
	}
	c.line = line
	return c, nil
}

func parse(line string) (Cron, error) {
	// Parse intervals here, because the library would round a bad one up to a second.
	if interval, ok := strings.CutPrefix(line, "@every"); ok {
		period, err := time.ParseDuration(strings.ReplaceAll(interval, " ", ""))
		if err != nil || period < time.Second {
			return Cron{}, errors.New(`@every needs a duration of a second or more, as in "@every 15m"`)
		}
		return Cron{period: period}, nil
	}
	// Refuse time zones here, because the library panics on one with no fields after it.
	if strings.Contains(line, "tz=") {
		return Cron{}, errors.New("the fields are always in UTC; leave out the time zone")
	}
	const hint = `write minute, hour, day, month and weekday (0 is Sunday), as in "*/15 * * * *"`
	if n := len(strings.Fields(line)); n != 5 && !strings.HasPrefix(line, "@") {
		return Cron{}, fmt.Errorf("it needs 5 fields and has %d; %s", n, hint)
	}
	fields, err := cron.ParseStandard(line)
	if err != nil {
		return Cron{}, fmt.Errorf("%w; %s", err, hint)
	}
	start := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	first := fields.Next(start.Add(-time.Second))
	if first.IsZero() {
		return Cron{}, errors.New("no date matches it, so it would never run")
	}
	return Cron{fields: fields, period: longestGap(fields, first)}, nil
}

// longestGap returns the longest wait between two firings in the four years from first,
// which must be the first firing of a day. Four years include a leap day.
func longestGap(fields cron.Schedule, first time.Time) time.Duration {
	// Next returns the zero time if it finds no firing, which ends either loop.
	var gap time.Duration
	last := first

	// Every day that fires does so at the same times, so walk through only the first.
	midnight := first.Truncate(24*time.Hour).AddDate(0, 0, 1)
	for next := fields.Next(last); next.After(last) && next.Before(midnight); next = fields.Next(last) {
		gap = max(gap, next.Sub(last))
		last = next
	}

	// For the other days, measure from one day's last firing to the next day's first.
	firstToLast := last.Sub(first)
	end := first.AddDate(4, 0, 0)
	for next := fields.Next(last); next.After(last) && last.Before(end); next = fields.Next(last) {
		gap = max(gap, next.Sub(last))
		last = next.Add(firstToLast)
	}
	return gap
}

// Next returns the first firing later than after.
func (c Cron) Next(after time.Time) time.Time {
	if c.fields == nil {
		return after.Add(c.period)
	}
	return c.fields.Next(after.UTC())
}

// Period returns the longest wait between two firings: 15 minutes for
// "*/15 * * * *", and three days for a line that skips weekends.
func (c Cron) Period() time.Duration { return c.period }

// String returns the cron line.
func (c Cron) String() string { return c.line }
