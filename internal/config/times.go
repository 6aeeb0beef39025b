package config

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone files
)

func parseDuration(s string) (time.Duration, error) {
	d, err := time.ParseDuration(lowerNoSpaces(s))
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a length of time with its unit, such as 30s, 10m or 2h", s)
	}
	return d, nil
}

func parsePoll(s string) (Poll, error) {
	switch lowerNoSpaces(s) {
	case "auto":
		return Poll{Every: time.Minute, Hooked: time.Hour}, nil
	case "off":
		return Poll{}, nil
	}
	d, err := parseDuration(s)
	if err != nil {
		return Poll{}, fmt.Errorf("%q is not auto, off, or a length of time such as 5m", s)
	}
	return Poll{Every: d, Hooked: d}, nil
}

var letters = regexp.MustCompile(`[a-z]+`)

// ParseTimezone also takes "europe/berlin", "America/New York" and "utc".
func ParseTimezone(s string) (*time.Location, error) {
	name := strings.ReplaceAll(s, " ", "_")
	titled := letters.ReplaceAllStringFunc(strings.ToLower(name), func(w string) string {
		return strings.ToUpper(w[:1]) + w[1:]
	})
	for _, spelling := range []string{name, titled, strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%q is not a time zone's name, such as Europe/Berlin or UTC", s)
}

// QuietHours is a stretch of each day, which may cross midnight. The zero value
// is never quiet.
type QuietHours struct {
	From, Until time.Duration // times of day: 07:30 is 7h30m
}

// Contains reports whether the clock in t's time zone shows a quiet time.
func (q QuietHours) Contains(t time.Time) bool {
	clock := timeOfDay(t)
	if q.From > q.Until {
		return clock >= q.From || clock < q.Until
	}
	return clock >= q.From && clock < q.Until
}

func timeOfDay(t time.Time) time.Duration {
	return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute
}

// String returns the hours as the setting has them.
func (q QuietHours) String() string {
	var midnight time.Time
	return midnight.Add(q.From).Format("15:04") + "-" + midnight.Add(q.Until).Format("15:04")
}

// ParseQuietHours also takes "10pm-7am".
func ParseQuietHours(s string) (QuietHours, error) {
	text := strings.NewReplacer("–", "-", "24:00", "00:00").Replace(lowerNoSpaces(s))
	first, second, _ := strings.Cut(text, "-")
	from, fromOK := readTimeOfDay(first)
	until, untilOK := readTimeOfDay(second)
	if !fromOK || !untilOK || from == until {
		return QuietHours{}, fmt.Errorf("%q is not two different times of day, as in 22:00-07:00", s)
	}
	return QuietHours{From: from, Until: until}, nil
}

// readTimeOfDay does not take a bare "10", which may mean the morning or the evening.
func readTimeOfDay(s string) (time.Duration, bool) {
	for _, layout := range []string{"15:04", "3pm", "3:04pm"} {
		if t, err := time.Parse(layout, s); err == nil {
			return timeOfDay(t), true
		}
	}
	return 0, false
}

// lowerNoSpaces returns s in lower case, without spaces.
func lowerNoSpaces(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), "")) }
