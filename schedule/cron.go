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
	// The library rounds a bad interval up to a second, so it never sees one.
	if interval, ok := strings.CutPrefix(line, "@every"); ok {
		period, err := time.ParseDuration(strings.ReplaceAll(interval, " ", ""))
		if err != nil || period < time.Second {
			return Cron{}, errors.New(`@every needs a duration of a second or more, as in "@every 15m"`)
		}
		return Cron{period: period}, nil
	}
	// Nor does it see a zone: one with no fields after it makes it panic.
	if strings.Contains(line, "tz=") {
		return Cron{}, errors.New("the fields are always in UTC; leave out the time zone")
	}
	const form = `write minute, hour, day, month and weekday (0 is Sunday), as in "*/15 * * * *"`
	if n := len(strings.Fields(line)); n != 5 && !strings.HasPrefix(line, "@") {
		return Cron{}, fmt.Errorf("it needs 5 fields and has %d; %s", n, form)
	}
	fields, err := cron.ParseStandard(line)
	if err != nil {
		return Cron{}, fmt.Errorf("%w; %s", err, form)
	}
	first := fields.Next(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).Add(-time.Second))
	if first.IsZero() {
		return Cron{}, errors.New("no date matches it, so it would never run")
	}
	return Cron{fields: fields, period: longestGap(fields, first)}, nil
}

// longestGap returns the longest wait between two firings in the four years
// from first, the first firing of a day. Every day that fires does so at the
// same times, so only one is walked through.
func longestGap(fields cron.Schedule, first time.Time) time.Duration {
	var gap time.Duration
	midnight := first.Truncate(24*time.Hour).AddDate(0, 0, 1)
	last := first
	for next := fields.Next(last); next.After(last) && next.Before(midnight); next = fields.Next(last) {
		gap, last = max(gap, next.Sub(last)), next
	}
	span, end := last.Sub(first), first.AddDate(4, 0, 0)
	for next := fields.Next(last); next.After(last) && last.Before(end); next = fields.Next(last) {
		gap, last = max(gap, next.Sub(last)), next.Add(span)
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

// String returns the line.
func (c Cron) String() string { return c.line }
