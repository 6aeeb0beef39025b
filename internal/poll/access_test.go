package poll

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// accessChecks counts the calls so far that checked a part, such as "/issues".
func (f *fixture) accessChecks(path string) int {
	checks := 0
	for _, call := range f.Hub.Calls("GET", "*"+path) {
		if call.Query.Get("per_page") == "1" {
			checks++
		}
	}
	return checks
}

// problems returns the parts whose loss needs a person.
func (f *fixture) problems() []item.RepoPart {
	var parts []item.RepoPart
	for _, repo := range f.health().Unreadable {
		parts = append(parts, repo.Parts(records.Loss.IsProblem)...)
	}
	return parts
}

func TestOnlyWhatPollingDoesNotReadIsCheckedSeparately(t *testing.T) {
	for name, c := range map[string]struct {
		period              time.Duration
		issues, pulls, runs int
	}{
		"polling is on":  {period: time.Minute, issues: 0, pulls: 4, runs: 0},
		"polling is off": {period: 0, issues: 4, pulls: 4, runs: 4},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, c.period, func(f *fixture) {
				f.run()
				f.Pass(2 * time.Hour)
				got := []int{f.accessChecks("/issues"), f.accessChecks("/pulls"), f.accessChecks("/actions/runs")}
				if want := []int{c.issues, c.pulls, c.runs}; !slices.Equal(got, want) {
					f.Errorf("issues, pull requests and runs were checked %v times in two hours, want %v", got, want)
				}
			})
		})
	}
}

func TestALostPartIsAProblemWithinAnHourAndEndsSoonAfterAccessReturns(t *testing.T) {
	permissions := map[item.RepoPart]fakehub.Permission{
		item.PartIssues: fakehub.Issues, item.PartPulls: fakehub.PullRequests, item.PartRuns: fakehub.Actions,
	}
	for _, period := range []time.Duration{0, time.Minute, time.Hour} {
		for part, permission := range permissions {
			t.Run(fmt.Sprint(part, " polled every ", period), func(t *testing.T) {
				withFixture(t, period, func(f *fixture) {
					f.run()
					f.Pass(time.Hour + time.Minute) // just after an hourly poll
					f.TokenLacks(permission)
					f.Pass(time.Hour)
					if got := f.problems(); !slices.Equal(got, []item.RepoPart{part}) {
						f.Errorf("the problems are %q, want %q", got, part)
					}
					f.TokenLacks()
					f.Pass(12 * time.Minute)
					if left := f.health().Unreadable; len(left) != 0 {
						f.Errorf("still unreadable: %+v", left)
					}
				})
			})
		}
	}
}

func TestADeniedPollMakesTheCheckDueAtOnce(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.run()
		f.Pass(6 * time.Minute)
		f.TokenLacks(fakehub.Actions)
		f.Pass(25 * time.Minute)
		if got := f.problems(); !slices.Equal(got, []item.RepoPart{item.PartRuns}) {
			f.Errorf("the problems are %q, want the runs", got)
		}
	})
}

func TestAnOutageOfAllGitHubIsNoLossOfAccess(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.run()
		f.Pass(time.Minute)
		f.Hub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		f.Pass(2 * time.Hour)
		if lost := f.health().Unreadable; len(lost) != 0 {
			f.Errorf("taken to be unreadable: %+v", lost)
		}
	})
}
