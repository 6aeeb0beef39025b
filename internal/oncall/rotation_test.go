package oncall

import (
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/pager/pager/item"
)

func policyOf(zone *time.Location, handoff item.ClockTime, logins ...string) item.Policy {
	policy := item.Policy{Zone: zone, OnCall: item.OnCall{People: logins, Handoff: handoff, Rounds: 2}}
	for i, login := range []string{"ada", "bob", "cy", "dee"} {
		policy.Team = append(policy.Team, item.Person{Telegram: int64(i + 1), GitHub: login})
	}
	return policy
}

var (
	mondays = item.ClockTime{Hour: 9, Days: "1"}
	newYear = time.Date(2027, time.January, 1, 12, 0, 0, 0, time.UTC)
)

func TestShiftsHaveNoGapOrOverlapAndDoNotSlideWhenTheClocksChange(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "Australia/Sydney", "America/Santiago"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		// 02:30 is skipped on one day of the year, and repeated on another.
		for handoff, want := range map[item.ClockTime]int{mondays: 52, {Hour: 2, Minute: 30, Days: "*"}: 365} {
			policy := policyOf(zone, handoff, "ada", "bob", "cy")
			first := rotation{}.at(policy, newYear)
			handoffs, offClock := 0, 0
			for r := first; r.Until.Before(newYear.AddDate(1, 0, 0)); r = r.at(policy, r.Until) {
				before, after := r.at(policy, r.Until.Add(-time.Nanosecond)), r.at(policy, r.Until)
				if before.OnShift != r.OnShift || after.OnShift != r.order()[1] {
					t.Fatalf("%s: at %v, %s hands over to %s", name, r.Until, before.OnShift, after.OnShift)
				}
				if hour, minute, _ := r.Until.In(zone).Clock(); hour != handoff.Hour || minute != handoff.Minute {
					offClock++
				}
				handoffs++
			}
			if maySkip := handoff != mondays; handoffs != want || offClock > 1 || offClock == 1 && !maySkip {
				t.Errorf("%s, %v: %d handoffs in a year, %d at another time; want %d", name, handoff, handoffs, offClock, want)
			}
			if got := first.at(policy, newYear.AddDate(1, 0, 0)).OnShift; got != policy.OnCall.People[want%3] {
				t.Errorf("%s: %s is on call after a year of downtime", name, got)
			}
		}
	}
}

func TestTheOrderOfPages(t *testing.T) {
	stored := rotation{People: []string{"ada", "bob", "cy"}, OnShift: "bob", Until: newYear.AddDate(0, 0, 3)}
	for name, c := range map[string]struct{ people, override, want string }{
		"from the person on shift":        {people: "ada bob cy", want: "bob cy ada"},
		"with a person added before them": {people: "dee ada Bob cy", want: "Bob cy dee ada"},
		"without them":                    {people: "ada cy", want: "cy ada"},
		"with nobody of the old list":     {people: "dee", want: "dee"},
		"handed to one of the rotation":   {people: "ada bob cy", override: "ada", want: "ada bob cy"},
		"handed to somebody else":         {people: "ada bob cy", override: "dee", want: "dee cy ada bob"},
		"handed to one who has left":      {people: "ada bob cy", override: "eve", want: "bob cy ada"},
	} {
		r := stored
		r.Override = c.override
		r.OverrideUntil = newYear.Add(time.Hour)
		got := r.at(policyOf(time.UTC, mondays, strings.Fields(c.people)...), newYear).order()
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestAnOverrideCoversTheShiftsThatItOutlasts(t *testing.T) {
	policy := policyOf(time.UTC, mondays, "ada", "bob", "cy")
	r := rotation{Override: "dee", OverrideUntil: newYear.AddDate(0, 0, 12)}.at(policy, newYear)
	var got []string
	for _, shift := range r.shifts(policy, newYear)[:3] {
		got = append(got, shift.Login+shift.Until.Format(" until 2 Jan"))
	}
	if want := []string{"dee until 13 Jan", "cy until 18 Jan", "ada until 25 Jan"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
