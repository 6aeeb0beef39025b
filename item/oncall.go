package item

import (
	"fmt"
	"slices"
	"time"
)

// OnCall is the settings of the rotation. Without people there is no rotation.
type OnCall struct {
	People  []string // their GitHub logins, in order
	Handoff ClockTime
	Wait    time.Duration // before the next person is paged
	Rounds  int           // how often an escalation goes through all the people
}

// A ClockTime is a time on the wall clock, on some days of the week. The zero value is never.
type ClockTime struct {
	Hour, Minute int
	Days         string // as a cron line has them: "*", "1-5" or "1"
}

// IsZero reports whether the time never comes.
func (c ClockTime) IsZero() bool { return c.Days == "" }

// Cron returns the time as a cron line.
func (c ClockTime) Cron() string { return fmt.Sprintf("%d %d * * %s", c.Minute, c.Hour, c.Days) }

// Responder returns the person whom a login in the rotation means. The settings need not
// give a sole user's login anywhere else, so any login of the rotation is theirs.
func (p Policy) Responder(login string) (Person, bool) {
	if len(p.Team) == 1 && containsFold(p.OnCall.People, login) {
		return Person{Telegram: p.Team[0].Telegram, GitHub: login}, true
	}
	return p.Team.Find(login)
}

// An Absence is a time in which a person is away.
type Absence struct {
	Person int64     `json:"person"` // their Telegram id
	Until  time.Time `json:"until"`
	All    bool      `json:"all,omitempty"` // a sole user wants no sound from urgent cards either
}

// AbsenceOf returns a person's absence, and whether they are away at now.
func (p Policy) AbsenceOf(person int64, now time.Time) (Absence, bool) {
	i := slices.IndexFunc(p.Absences, func(a Absence) bool { return a.Person == person && a.Until.After(now) })
	if i < 0 {
		return Absence{}, false
	}
	return p.Absences[i], true
}

// IsAway reports whether a person must not be disturbed, for something urgent or not. Nobody
// stands in for a sole user, so what is urgent reaches them unless they have said otherwise.
func (p Policy) IsAway(person int64, urgent bool, now time.Time) bool {
	absence, away := p.AbsenceOf(person, now)
	if urgent && len(p.Team) == 1 {
		return absence.All
	}
	return away
}

// A Shift is a time in which one person is on call.
type Shift struct {
	Login    string    `json:"login"`
	From     time.Time `json:"from,omitzero"` // zero for the present shift
	Until    time.Time `json:"until"`
	Override bool      `json:"override,omitempty"` // it was handed over with /oncall
	// AwayUntil is set if the person is away when it begins.
	AwayUntil time.Time `json:"away_until,omitzero"`
}
