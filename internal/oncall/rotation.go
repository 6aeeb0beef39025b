package oncall

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A rotation says who is on call. The person on shift is stored, and not worked out from
// the date, so that a change to the list of people moves nobody's present shift.
type rotation struct {
	People  []string  `json:"people"` // as the settings last had them
	OnShift string    `json:"on_shift"`
	Until   time.Time `json:"until"` // the next handoff

	Override      string    `json:"override,omitempty"` // who is on call in place of OnShift
	OverrideUntil time.Time `json:"override_until,omitzero"`

	Told string `json:"told,omitempty"` // who was last told that they are on call
}

var rotations = store.NewTable[rotation]("rotation")

const onlyRow = "all"

// readRotation returns the rotation as it is at now. Without people that is the zero rotation.
func readRotation(r *records.Records, tx *store.Tx, policy item.Policy, now time.Time) (rotation, error) {
	stored, err := records.Lookup(r, tx, rotations, onlyRow)
	return stored.at(policy, now), err
}

// changeRotation stores what change makes of the rotation as it is now.
func (s *Service) changeRotation(tx *store.Tx, change func(*rotation)) error {
	r, err := readRotation(s.Records, tx, s.Policy(), time.Now())
	if err != nil {
		return err
	}
	change(&r)
	return rotations.Put(tx, onlyRow, r)
}

// at returns the rotation after the handoffs up to now, and with the settings' people.
func (r rotation) at(policy item.Policy, now time.Time) rotation {
	people := policy.OnCall.People
	if len(people) == 0 {
		return rotation{}
	}
	for len(r.People) > 0 && !r.Until.After(now) {
		r = r.afterHandoff(policy)
	}
	// If the person on shift has left the list, the next who is still there takes over.
	candidates := slices.Concat(startingAt(r.People, r.OnShift), people)
	successor := candidates[slices.IndexFunc(candidates, func(login string) bool { return indexOf(people, login) >= 0 })]
	r.OnShift = people[indexOf(people, successor)]
	if len(r.People) == 0 {
		r.Told = r.OnShift // a new rotation has had no handoff to tell of
	}
	r.People = people
	r.Until = handoffSchedule(policy).Next(now)
	if _, known := policy.Responder(r.Override); !known || !r.OverrideUntil.After(now) {
		r.Override = ""
		r.OverrideUntil = time.Time{}
	}
	return r
}

func (r rotation) afterHandoff(policy item.Policy) rotation {
	r.OnShift = r.People[(indexOf(r.People, r.OnShift)+1)%len(r.People)]
	r.Until = handoffSchedule(policy).Next(r.Until)
	return r
}

// order returns the logins in the order in which they are paged. Whoever has handed their
// shift over to someone outside the rotation comes last.
func (r rotation) order() []string {
	switch {
	case r.Override == "":
		return startingAt(r.People, r.OnShift)
	case indexOf(r.People, r.Override) >= 0:
		return startingAt(r.People, r.Override)
	default:
		return slices.Concat([]string{r.Override}, startingAt(r.People, r.OnShift)[1:], []string{r.OnShift})
	}
}

// firstPresent returns who would be paged first, or the zero Person if all are away.
func (r rotation) firstPresent(policy item.Policy, now time.Time) item.Person {
	for _, person := range responders(policy, r.order(), 0) {
		if !policy.IsAway(person.Telegram, true, now) {
			return person
		}
	}
	return item.Person{}
}

// listedShifts is how many shifts a [Status] has.
const listedShifts = 5

// shifts returns the present shift and the next few.
func (r rotation) shifts(policy item.Policy, now time.Time) []item.Shift {
	shifts := []item.Shift{} // not nil, which JSON would show as null
	var from time.Time
	add := func(shift item.Shift) {
		shift.From = from
		person, _ := policy.Responder(shift.Login)
		absence, _ := policy.AbsenceOf(person.Telegram, cmp.Or(from, now))
		shift.AwayUntil = absence.Until
		shifts = append(shifts, shift)
		from = shift.Until
	}
	if r.Override != "" {
		add(item.Shift{Login: r.Override, Until: r.OverrideUntil, Override: true})
	}
	for len(r.People) > 0 && len(shifts) < listedShifts {
		if r.Until.After(from) {
			add(item.Shift{Login: r.OnShift, Until: r.Until})
		}
		r = r.afterHandoff(policy)
	}
	return shifts
}

func indexOf(logins []string, login string) int {
	return slices.IndexFunc(logins, func(other string) bool { return strings.EqualFold(other, login) })
}

// startingAt returns all the logins, going round from one of them.
func startingAt(logins []string, first string) []string {
	i := max(0, indexOf(logins, first))
	return slices.Concat(logins[i:], logins[:i])
}

// A Status says who is on call. It is empty if there is no rotation.
type Status struct {
	Shifts []item.Shift `json:"shifts"` // the present one first
	// PagedFirst is whoever has the present shift or, while they are away, the next who is not.
	// It is empty if everyone is away.
	PagedFirst string `json:"paged_first"`
	// NotInPrivate has the people whom the bot cannot write to in private.
	NotInPrivate []string `json:"not_in_private"`
}

// ReadStatus returns the status. It needs no [Service], so it also works while pager is stopped.
func ReadStatus(r *records.Records, tx *store.Tx, policy item.Policy) (Status, error) {
	policy, err := r.WithAbsences(tx, policy)
	if err != nil {
		return Status{}, err
	}
	now := time.Now()
	rotation, err := readRotation(r, tx, policy, now)
	if err != nil {
		return Status{}, err
	}
	first := rotation.firstPresent(policy, now)
	status := Status{Shifts: rotation.shifts(policy, now), PagedFirst: first.GitHub, NotInPrivate: []string{}}
	for _, person := range responders(policy, rotation.order(), 0) {
		reachable, err := canReach(r, tx, policy, person.Telegram)
		if err != nil {
			return Status{}, err
		}
		if !reachable {
			status.NotInPrivate = append(status.NotInPrivate, person.GitHub)
		}
	}
	return status, nil
}

// Override puts a person on call until a time. The empty login takes an override back.
func (s *Service) Override(tx *store.Tx, login string, until time.Time) error {
	err := s.changeRotation(tx, func(r *rotation) {
		r.Override = login
		r.OverrideUntil = until
	})
	if err != nil {
		return err
	}
	if _, err := s.handoffFlow.StopIn(tx, overrideKey); err != nil {
		return err
	}
	if login != "" {
		if _, err := s.handoffFlow.StartIn(tx, handoff{OverrideEnds: until}); err != nil {
			return err
		}
	}
	return s.announceIn(tx)
}
