package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// Run with: go test ./internal/e2e -run TestAThousandRepositories -v -poll-costs
func TestAThousandRepositories(t *testing.T) {
	t.Parallel()
	if !*pollCosts {
		t.Skip("this measures for the manual, and takes minutes; ask for it with -poll-costs")
	}
	for name, credential := range pollingCredentials() {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := newOrganization(t, 1000, 30)
				credential(o.rig)
				o.measure(*pollFor, 10*time.Minute)
			})
		})
	}
}

// The rate limit is cut, so that the sweep is as slow as it is among a thousand repositories.
func TestAmongManyRepositoriesNewsHasItsCardWithinTwoMinutes(t *testing.T) {
	t.Parallel()
	for name, credential := range pollingCredentials() {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				o := newOrganization(t, 101, 2)
				credential(o.rig)
				o.github.SetRateLimit(1500)
				o.measure(8*time.Minute, 2*time.Minute)
			})
		})
	}
}

// pollingCredentials returns the functions that give a rig each kind of credential.
func pollingCredentials() map[string]func(*rig) {
	return map[string]func(*rig){
		"classic token": func(r *rig) {
			r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", Scopes: []string{"repo", "read:org"}})
		},
		"fine-grained token": func(r *rig) { r.removeTokenPermissions(fakehub.Checks) },
		"App": func(r *rig) {
			r.github.SetQuirks(fakehub.Quirks{ETagPerToken: true}) // the worst case, since its token changes hourly
			app := r.github.AddApp("acme-pager")
			app.Install("acme")
			r.configure("PAGER_GITHUB_TOKEN=", fmt.Sprint("PAGER_GITHUB_APP_ID=", app.ID()), "PAGER_GITHUB_APP_KEY="+app.Key())
		},
	}
}

// An organization is many repositories in which things already wait, and a few of which are busy.
type organization struct {
	*rig
	random *rand.Rand
	repos  []*fakehub.Repo
	busy   int

	closed  map[*fakehub.Repo][]*fakehub.Issue // that nobody has commented on since
	unfound map[waitingThing]bool              // what the first look has yet to find
	events  []newsEvent
	running map[*fakehub.Run]newsEvent // the runs that are going to fail
}

type waitingThing struct {
	repo int64
	kind item.Kind
}

// A newsEvent is something that should get a card, which will hold the marker.
type newsEvent struct {
	what, marker string
	at           time.Time
}

func newOrganization(t *testing.T, repos, busy int) *organization {
	o := &organization{
		rig: newPollingRig(t), random: rand.New(rand.NewPCG(1, 2)), busy: busy,
		closed:  map[*fakehub.Repo][]*fakehub.Issue{},
		unfound: map[waitingThing]bool{}, running: map[*fakehub.Run]newsEvent{},
	}
	for i := range repos - 1 { // the rig has one
		settings := fakehub.Settings{Org: true, Private: i%2 == 1}
		if i%4 != 0 {
			settings.Off = []fakehub.Permission{fakehub.CodeAlerts, fakehub.SecretAlerts, fakehub.Discussions}
		}
		repo := o.github.AddRepo(fmt.Sprint("acme/repo", i), settings)
		repo.SetRole("maintainer", fakehub.Owner)
		repo.SetRole("teammate", fakehub.Member)
		repo.StartRun(fakehub.RunSpec{}).Finish("success")
		for range 3 + oneIf(i < busy)*busy {
			issue := repo.OpenIssue("teammate", "Closed long ago", "")
			issue.Close("teammate")
			o.closed[repo] = append(o.closed[repo], issue)
		}
		o.repos = append(o.repos, repo)
	}
	time.Sleep(90 * day)
	for i, repo := range o.repos {
		o.addBacklog(i, repo)
	}
	time.Sleep(day)
	o.network.Handle(githubHost, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		latency := 250 * time.Millisecond
		if req.URL.Path == "/graphql" {
			latency = time.Second
		}
		time.Sleep(latency)
		o.github.ServeHTTP(w, req)
	}))
	t.Cleanup(func() {
		o.stop()
		time.Sleep(time.Second) // for the answers that nobody waits for any more
	})
	return o
}

// addBacklog gives the ith repository its share of what waits before pager starts.
func (o *organization) addBacklog(i int, repo *fakehub.Repo) {
	waits := func(oneIn int, kind item.Kind, add func()) {
		if i%oneIn == 0 {
			add()
			o.unfound[waitingThing{repo: repo.ID(), kind: kind}] = true
		}
	}
	if i < o.busy {
		for range 10 {
			repo.OpenIssue("visitor", "Answered", "").Comment("teammate", "Thanks.")
		}
	}
	if i%7 == 0 {
		repo.StartRun(fakehub.RunSpec{}).Finish("success")
	}
	waits(5, item.KindIssue, func() { repo.OpenIssue("visitor", "Old", "") })
	waits(23, item.KindPull, func() { repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Old", Fork: true}) })
	waits(47, item.KindWorkflow, func() { repo.StartRun(fakehub.RunSpec{}).Finish("failure") })
	waits(89, item.KindStatus, func() { repo.SetStatus(repo.Commit(), "outside", "failure") })
	waits(97, item.KindStatus, func() { repo.Deploy(fakehub.DeploySpec{Environment: "production"}, "failure") })
	waits(19, item.KindAlerts, func() { repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "flaw"}) })
	// These go to the repositories that have every feature on.
	waits(4*13, item.KindDiscussion, func() { repo.OpenDiscussion("visitor", "Old", "") })
	waits(4*17, item.KindAlerts, func() { repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.CodeAlerts, Name: "flaw"}) })
	waits(4*23, item.KindAlerts, func() { repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.SecretAlerts, Name: "key"}) })
	waits(4*24, item.KindAdvisory, func() { repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher"}) })
}

// measure starts pager, and has things happen for a time: in each busy repository about once
// in busyEvery, and in some quiet one about once a minute. It then checks the promises.
func (o *organization) measure(duration, busyEvery time.Duration) {
	const step = 7 * time.Second // so that events fall all over pager's period
	began := time.Now()
	o.start()
	backlog := len(o.unfound)
	var firstLook time.Duration
	for n := 0; time.Since(began) < duration || len(o.running) > 0; n++ {
		o.advance(step)
		o.endRuns()
		if firstLook == 0 && n%4 == 0 && o.hasFoundBacklog() {
			firstLook = time.Since(began)
		}
		if time.Since(began) >= duration {
			continue
		}
		for _, repo := range o.repos[:o.busy] {
			if o.random.Int64N(int64(busyEvery)) < int64(step) {
				o.happen(repo, "busy")
			}
		}
		if o.random.Int64N(int64(time.Minute)) < int64(step) {
			o.happen(o.repos[o.busy+o.random.IntN(len(o.repos)-o.busy)], "quiet")
		}
	}
	o.advance(2 * time.Minute)

	o.t.Logf("the first look found %d of %d things in %v", backlog-len(o.unfound), backlog, firstLook)
	if firstLook == 0 || firstLook >= 30*time.Minute {
		o.t.Errorf("the first look took %v and missed %v, want all within 30 minutes", firstLook, o.unfound)
	}
	o.checkDelays()
	o.checkLimits()
}

func (o *organization) hasFoundBacklog() bool {
	o.must(o.Pager.Records.EachListed(func(rec records.Record) {
		delete(o.unfound, waitingThing{repo: rec.Repo.ID, kind: rec.Kind})
	}))
	return len(o.unfound) == 0
}

// happen has a visitor open an issue or a pull request or comment on a closed issue, or has
// a push start a run that will fail.
func (o *organization) happen(repo *fakehub.Repo, sort string) {
	marker := fmt.Sprintf("marker%dx", o.random.Uint32())
	note := func(what string) {
		o.events = append(o.events, newsEvent{what: what + ", " + sort, marker: marker, at: time.Now()})
	}
	switch o.random.IntN(4) {
	case 0:
		repo.OpenIssue("visitor", marker, "")
		note("an issue")
	case 1:
		o.closed[repo][0].Comment("visitor", marker)
		o.closed[repo] = o.closed[repo][1:]
		note("a comment")
	case 2:
		repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: marker, Fork: true}).SetCheck("test", "success")
		note("a pull request")
	default:
		takes := time.Duration(o.random.Int64N(int64(o.longestRun())))
		run := repo.StartRun(fakehub.RunSpec{Workflow: marker})
		o.running[run] = newsEvent{what: "a red run, " + sort, marker: marker, at: time.Now().Add(takes)}
	}
}

// longestRun is 30 minutes among a thousand repositories, and less in a test that must be cheap.
func (o *organization) longestRun() time.Duration { return time.Duration(o.busy) * time.Minute }

func (o *organization) endRuns() {
	for run, event := range o.running {
		if time.Now().After(event.at) {
			run.Finish("failure")
			event.at = time.Now()
			o.events = append(o.events, event)
			delete(o.running, run)
		}
	}
}

// checkDelays wants 95% of each sort of event to have had its card within two minutes.
func (o *organization) checkDelays() {
	calls := o.telegram.Calls()
	delays := map[string][]time.Duration{}
	for _, event := range o.events {
		delay := day // if it never had a card
		for _, call := range slices.Backward(calls) {
			if strings.Contains(call.Params["text"], event.marker) {
				delay = call.At.Sub(event.at).Round(time.Second)
			}
		}
		delays[event.what] = append(delays[event.what], delay)
		delays["all"] = append(delays["all"], delay)
	}
	for _, what := range slices.Sorted(maps.Keys(delays)) {
		sorted := slices.Sorted(slices.Values(delays[what]))
		n := len(sorted)
		median, p95 := sorted[n/2], sorted[(n*95+99)/100-1]
		o.t.Logf("%s: %d, median %v, 95%% within %v, longest %v", what, n, median, p95, sorted[n-1])
		if p95 > 2*time.Minute {
			o.t.Errorf("%s: 95%% had their card within %v, want two minutes", what, p95)
		}
	}
	if len(o.events) < 5 {
		o.t.Errorf("only %d things happened", len(o.events))
	}
}

// checkLimits wants pager to have stayed clear of GitHub's primary and secondary limits.
func (o *organization) checkLimits() {
	c := costOf(o.github.Calls("", ""))
	rest, graphQL := o.github.MostUsed("core"), o.github.MostUsed("graphql")
	o.t.Logf("at most %.0f%% of an hour's REST calls, %.0f%% of its GraphQL points, and %d calls in a minute",
		100*rest, 100*graphQL, c.peak)
	if rest > 0.92 || graphQL > 0.75 || c.peak > secondaryLimit {
		o.t.Error("that is too near a limit")
	}
}
