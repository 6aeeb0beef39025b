package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// maxRounds bounds an escalation, whose steps are all stored.
const maxRounds = 20

// checkRotation reports the logins in oncall.people that name nobody, or name someone twice.
func (l *loader) checkRotation() {
	logins := l.cfg.OnCall.People
	where, _ := l.find("oncall.people")
	// A sole user needs no [[people]] table: pager learns their login from the token.
	isSoleUser := len(l.cfg.People) == 0 && len(l.cfg.Telegram.Users) == 1 && len(logins) == 1
	for i, login := range logins {
		_, isPerson := l.cfg.Team().Find(login)
		switch {
		case slices.ContainsFunc(logins[:i], func(other string) bool { return strings.EqualFold(other, login) }):
			l.report(where, fmt.Sprintf("%q is there twice; list each person once", login))
		case !isPerson && !isSoleUser:
			l.report(where, fmt.Sprintf("%q is not the github login of any of [[people]]; add them there first", login))
		}
	}
}

func parseWait(s string) (time.Duration, error) {
	wait, err := parseDuration(s)
	if err == nil && wait < time.Minute {
		return 0, fmt.Errorf("%q is less than a minute, which leaves nobody time to answer", s)
	}
	return wait, err
}

func parseRounds(s string) (int, error) {
	rounds, err := atLeast(1)(s)
	if err != nil || rounds > maxRounds {
		return 0, fmt.Errorf("%q is not a whole number from 1 to %d", s, maxRounds)
	}
	return rounds, nil
}

func parseHandoff(s string) (item.ClockTime, error) {
	at, ok := parseClockTime(s)
	if !ok {
		return at, fmt.Errorf(`%q is not a day and a time, as in "mon 09:00", or a time alone for every day`, s)
	}
	return at, nil
}

func parseDigest(s string) (item.ClockTime, error) {
	if on, err := parseBool(s); err == nil && !on {
		return item.ClockTime{}, nil
	}
	at, ok := parseClockTime(s)
	if !ok {
		return at, fmt.Errorf(`%q is not a time, as in "09:00" or "weekdays 09:00", or "off"`, s)
	}
	return at, nil
}

// daysAndTime splits a text in lower case and without spaces, such as "mon9:00".
var daysAndTime = regexp.MustCompile(`^([a-z]*),?(\d.*)$`)

// parseClockTime reads "09:00", "Mon 9:00", "monday 9am" or "weekdays 09:00".
func parseClockTime(s string) (item.ClockTime, bool) {
	match := daysAndTime.FindStringSubmatch(lowerNoSpaces(s))
	if match == nil {
		return item.ClockTime{}, false
	}
	days := cronDays(match[1])
	for _, layout := range []string{"15:04", "3:04pm", "3pm"} {
		if clock, err := time.Parse(layout, match[2]); err == nil && days != "" {
			return item.ClockTime{Hour: clock.Hour(), Minute: clock.Minute(), Days: days}, true
		}
	}
	return item.ClockTime{}, false
}

// cronDays returns the days that a word names, as a cron line has them, or "".
func cronDays(word string) string {
	switch word {
	case "", "daily":
		return "*"
	case "weekdays":
		return "1-5"
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		plural := strings.ToLower(day.String()) + "s"
		if len(word) >= len("mon") && strings.HasPrefix(plural, word) {
			return fmt.Sprint(int(day))
		}
	}
	return ""
}
