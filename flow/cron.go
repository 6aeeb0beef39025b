package flow

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// A cronLine is a parsed cron line in a time zone.
type cronLine struct {
	fields *cron.SpecSchedule // nil for "@every"
	period time.Duration      // set for "@every"
	zone   *time.Location
}

func parseCron(text string, zone *time.Location) (cronLine, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if interval, ok := strings.CutPrefix(text, "@every"); ok {
		// The library would round a wrong interval up to a second.
		period, err := time.ParseDuration(strings.ReplaceAll(interval, " ", ""))
		if err != nil || period < time.Second {
			return cronLine{}, errors.New(`@every needs a second or more, as in "@every 15m"`)
		}
		return cronLine{period: period, zone: zone}, nil
	}
	if strings.Contains(text, "tz=") {
		return cronLine{}, errors.New("put the time zone in Zone")
	}
	parsed, err := cron.ParseStandard(text)
	if err != nil {
		return cronLine{}, fmt.Errorf(`%w: write minute, hour, day, month and weekday (0 is Sunday), as in "30 2 * * *"`, err)
	}
	fields, ok := parsed.(*cron.SpecSchedule)
	if !ok || fields.Next(time.Unix(0, 0).UTC()).IsZero() {
		return cronLine{}, errors.New("no date matches it")
	}
	return cronLine{fields: fields, zone: zone}, nil
}

// next returns the first tick later than after, or never.
func (c cronLine) next(after timestamp) timestamp {
	const everyHour = 1<<24 - 1
	from := time.Unix(0, int64(after)).In(c.zone)
	if c.fields == nil {
		return timestampOf(from.Truncate(c.period).Add(c.period))
	}
	if c.fields.Hour&everyHour == everyHour {
		// A line for every hour keeps its rhythm while the clocks change.
		if tick := c.fields.Next(from); !tick.IsZero() {
			return timestampOf(tick)
		}
		return never
	}
	// In a zone, the library would skip or repeat a tick when the clocks change. So it
	// gets readings of the wall clock as times in UTC.
	for reading := c.fields.Next(clockReading(from)); !reading.IsZero(); reading = c.fields.Next(reading) {
		if tick := whenClockReaches(reading, c.zone); tick.After(from) {
			return timestampOf(tick)
		}
	}
	return never
}

// latest returns the last tick that is not later than until. first must be such a tick.
func (c cronLine) latest(first, until timestamp) timestamp {
	// Search by halves, because a year of downtime holds many ticks.
	tick := first
	for c.next(tick) <= until {
		middle := tick + (until-tick)/2
		if later := c.next(middle); later <= until {
			tick = later
		} else {
			until = middle
		}
	}
	return tick
}

// clockReading returns the time in UTC that has the date and the time of day of t.
func clockReading(t time.Time) time.Time { return t.UTC().Add(utcOffset(t)) }

func utcOffset(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// whenClockReaches returns the first moment at which a zone's clock shows a reading, or
// jumps past it.
func whenClockReaches(reading time.Time, zone *time.Location) time.Time {
	const day = 24 * time.Hour
	byOldOffset := reading.Add(-utcOffset(reading.Add(-day).In(zone))).In(zone)
	byNewOffset := reading.Add(-utcOffset(reading.Add(day).In(zone))).In(zone)
	for _, t := range []time.Time{byOldOffset, byNewOffset} {
		if clockReading(t).Equal(reading) {
			return t
		}
	}
	jump, _ := byOldOffset.ZoneBounds()
	return jump
}
