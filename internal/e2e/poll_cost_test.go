package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

var (
	pollCosts = flag.Bool("poll-costs", false, "measure polling for up to 1,000 repositories")
	pollFor   = flag.Duration("poll-for", 3*time.Hour, "how long TestAThousandRepositories simulates")
)

// secondaryLimit is how many reads GitHub allows in a minute.
const secondaryLimit = 900

// A cost counts pager's calls.
type cost struct {
	all, rest, graphQL int // the last two count against a limit
	issueLists         int
	peak               int // in any one minute
}

func costOf(calls []fakehub.Call) (c cost) {
	minuteAgo := 0
	for i, call := range calls {
		c.all++
		checksAccess := call.Query.Get("per_page") == "1"
		c.issueLists += oneIf(strings.HasSuffix(call.Path, "/issues") && !checksAccess)
		c.graphQL += oneIf(call.Path == "/graphql")
		c.rest += oneIf(call.Path != "/graphql" && call.Status != http.StatusNotModified)
		for call.At.Sub(calls[minuteAgo].At) >= time.Minute {
			minuteAgo++
		}
		c.peak = max(c.peak, i-minuteAgo+1)
	}
	return c
}

// idleHour returns the cost of an hour in which nothing happens. Following has a test of its own.
func idleHour(t *testing.T, repos int) (c cost) {
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t, "PAGER_GITHUB_REPOS=", "PAGER_GITHUB_FOLLOW=false")
		for i := range repos {
			r.github.AddRepo(fmt.Sprint("maintainer/idle", i), fakehub.Settings{})
		}
		r.start()
		r.advance(5*time.Minute + time.Duration(repos)*24*time.Second) // for the first polls
		before := len(r.github.Calls("", ""))
		r.advance(time.Hour)
		c = costOf(r.github.Calls("", "")[before:])
	})
	return c
}

func TestPollingLeavesCallsForButtons(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "To close", "")
		r.advance(time.Minute)
		r.github.SetRateLimit(200)
		for range 200 {
			r.repo.OpenIssue("teammate", "A chore", "").Comment("teammate", "Noted.")
		}
		r.repo.OpenIssue("visitor", "Last", "")
		r.advance(30 * time.Minute)
		r.wantNoCard("Last")
		r.wantText(strings.Join(r.health().Notes, "\n"), "kept for buttons")
		r.press(r.card("To close"), "Close", "Completed")
		r.waitIdle()
		wantEqual(r, "closed", issue.State().Closed, true)
		r.advance(time.Hour)
		r.card("Last")
	})
}

func TestBesideWebhooksPollingIsHourly(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenIssue("visitor", "Never delivered", "")
		r.advance(55 * time.Minute)
		r.wantNoCard("Never delivered")
		r.advance(6 * time.Minute)
		r.card("Never delivered")
	}, pollingOn)
}

func TestIdleRepositoriesAreNearlyFree(t *testing.T) {
	t.Parallel()
	if c := idleHour(t, 10); c.all < 10*120 || c.rest > 10 {
		t.Errorf("ten idle repositories made %d calls in an hour and %d counted, want at least 1200 and at most 10", c.all, c.rest)
	}
}

// Run with: go test ./internal/e2e -run TestCallsAnHour -v -poll-costs
func TestCallsAnHour(t *testing.T) {
	t.Parallel()
	if !*pollCosts {
		t.Skip("this measures for the manual, and takes minutes; ask for it with -poll-costs")
	}
	for _, repos := range []int{1, 100, 1000} {
		c := idleHour(t, repos)
		t.Logf("%d repositories: %d calls; %d count for REST, %d for GraphQL; %d in the busiest minute; each is read every %v",
			repos, c.all, c.rest, c.graphQL, c.peak, (time.Hour * time.Duration(repos) / time.Duration(c.issueLists)).Round(time.Second))
		overHourly := repos <= 100 && c.rest > 5000/4
		overPeak := c.peak > secondaryLimit*3/4
		if overHourly || overPeak {
			t.Error("that is over a quarter of the hourly limit, or three quarters of a minute's")
		}
	}
}
