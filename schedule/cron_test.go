package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/schedule"
)

func TestPeriodIsTheLongestWait(t *testing.T) {
	const day = 24 * time.Hour
	for line, want := range map[string]time.Duration{
		"*/15 * * * *":       15 * time.Minute,
		" */15  *\t* * * \n": 15 * time.Minute,
		"* * * * *":          time.Minute,
		"5,10 * * * *":       55 * time.Minute,
		"* 9-16 * * *":       16*time.Hour + time.Minute,
		"0 9 * * MON-FRI":    3 * day,
		"0 0 29 2 *":         1461 * day,
		"@Hourly":            time.Hour,
		"@monthly":           31 * day,
		"@every  2s":         2 * time.Second,
		"@every 1.5s":        1500 * time.Millisecond,
		"@EVERY 1h 30m":      90 * time.Minute,
	} {
		if got := mustParse(t, line).Period(); got != want {
			t.Errorf("period of %q is %s, want %s", line, got, want)
		}
	}
}

func TestFieldsAreInUTC(t *testing.T) {
	after := time.Date(2026, time.March, 8, 0, 0, 0, 0, time.FixedZone("", -5*3600))
	want := time.Date(2026, time.March, 8, 9, 0, 0, 0, time.UTC)
	if got := mustParse(t, "0 9 * * *").Next(after); !got.Equal(want) {
		t.Errorf("next is %s, want %s", got, want)
	}
}

func refusedLines() map[string]string {
	return map[string]string{
		"":                          "write minute, hour",
		"* * * * * *":               "needs 5 fields and has 6",
		"0 0 * * 7":                 "0 is Sunday",
		"@reboot":                   "unrecognized descriptor",
		"TZ=UTC":                    "always in UTC",
		"CRON_TZ=Asia/Tokyo @daily": "always in UTC",
		"0 0 30 2 *":                "never run",
		", * * * *":                 "never run",
		"@every":                    "a second or more",
		"@every 0s":                 "a second or more",
		"@every -5m":                "a second or more",
	}
}

func TestLinesThatWouldPanicOrNeverFireAreRefused(t *testing.T) {
	for line, want := range refusedLines() {
		if _, err := schedule.Parse(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", line, err, want)
		}
	}
}

func FuzzAcceptedLinesFire(f *testing.F) {
	for line := range refusedLines() {
		f.Add(line)
	}
	f.Add("*/15 1-5 ? jan,feb 0")
	f.Fuzz(func(t *testing.T, line string) {
		now := time.Date(2027, time.January, 2, 3, 4, 5, 0, time.UTC)
		if c, err := schedule.Parse(line); err == nil && (!c.Next(now).After(now) || c.Period() <= 0) {
			t.Errorf("%q fires at %s with period %s", line, c.Next(now), c.Period())
		}
	})
}
