package e2e

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func (r *rig) runs(name string) []flow.Summary {
	r.t.Helper()
	runs, err := r.Pager.Engine.Runs(flow.Query{Flow: name, Limit: 1000})
	r.must(err)
	return runs
}

func (r *rig) requestsToRedeliver() int { return len(r.github.Calls("POST", "*/attempts")) }

func TestEveryKindOfHookIsLearnedAndRedelivered(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		add      func(*rig) *fakehub.Hook
		unheard  bool // not even its ping arrives
		settings []string
	}{
		"a repository's, from a delivery":    {add: func(r *rig) *fakehub.Hook { return r.repo.AddHook(stageHook()) }},
		"an organisation's, from a delivery": {add: func(r *rig) *fakehub.Hook { return r.github.AddOrgHook("acme", stageHook()) }},
		"a named repository's, from its list": {
			func(r *rig) *fakehub.Hook { return r.repo.AddHook(stageHook()) }, true,
			[]string{"PAGER_PUBLIC_URL=http://" + pagerHost, "PAGER_GITHUB_REPOS=ACME/Shop"},
		},
		"one of an owner's repositories', from its list": {
			func(r *rig) *fakehub.Hook { return r.repo.AddHook(stageHook()) }, true,
			[]string{"PAGER_PUBLIC_URL=http://" + pagerHost, "PAGER_GITHUB_REPOS=acme/*"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, append(c.settings, unpolled)...)
				r.up()
				if c.unheard {
					r.network.Down(pagerHost)
				}
				c.add(r)
				other := r.repo.AddHook(fakehub.HookConfig{URL: "http://elsewhere.test/github"})
				r.network.Down(pagerHost)
				r.repo.OpenIssue("visitor", "Missed", "")
				r.network.Up(pagerHost)
				r.pass(31 * time.Minute)
				r.card("Missed")
				equal(r, "requests to redeliver", r.requestsToRedeliver(), 1)
				equal(r, "looks at another's hook", len(r.github.Calls("", fmt.Sprintf("*/hooks/%d/*", other.ID()))), 0)
			})
		})
	}
}

func TestOnlyMissedWebhooksThatAreOfUseAreAskedFor(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, unpolled)
		r.hook = r.repo.AddHook(stageHook())
		r.repo.OpenIssue("visitor", "Before pager's time", "")
		r.pass(time.Minute)
		r.up()
		r.repo.OpenIssue("visitor", "Delivered", "")
		r.card("Delivered")

		r.hook.SetMode(fakehub.Drop)
		r.hook.Send(fakehub.Webhook{Event: "star", Payload: []byte("{")}) // it fails, and is of no use
		r.repo.OpenIssue("visitor", "Redelivered by hand", "")
		r.hook.Send(r.hook.Deliveries()[len(r.hook.Deliveries())-1].Webhook)
		r.pass(20 * time.Minute)
		r.down()
		r.repo.OpenIssue("visitor", "Too old", "")
		r.pass(73 * time.Hour)
		r.repo.OpenIssue("visitor", "Wanted", "")
		r.hook.SetMode(fakehub.Deliver)
		r.up()
		r.pass(2 * time.Hour)

		r.card("Wanted")
		equal(r, "cards", len(r.cards()), 3)
		equal(r, "requests to redeliver", r.requestsToRedeliver(), 1)
		equal(r, "runs", len(r.runs("redeliver")), 1)
	})
}

func TestALongListOfDeliveriesIsReadAcrossRuns(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.down()
		r.repo.OpenIssue("visitor", "At the bottom", "")
		for range 1000 {
			r.hook.Send(fakehub.Webhook{Event: "star", Payload: []byte(`{"action":"created"}`)})
		}
		r.pass(time.Hour)
		r.up()
		r.noCard("At the bottom")
		r.pass(15 * time.Minute)
		r.card("At the bottom")
		equal(r, "pages read", len(r.github.Calls("GET", "*/deliveries")), 11)
		r.pass(15 * time.Minute)
		equal(r, "pages read after one more run", len(r.github.Calls("GET", "*/deliveries")), 12)
		equal(r, "a run failed", r.health().Failure != nil, false)
	}, unpolled)
}

func TestRedeliveriesStayWithinGitHubsLimitOnWrites(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.down()
		for i := range 150 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Missed ", i), "")
		}
		r.up()
		r.pass(time.Minute)
		if n := r.requestsToRedeliver(); n > 80 {
			t.Errorf("%d requests in a minute, want 80 at most", n)
		}
		r.pass(5 * time.Minute)
		equal(r, "cards", len(r.cards("Missed")), 150)
		equal(r, "requests", r.requestsToRedeliver(), 150)
	}, unpolled)
}

func TestAWebhookThatNeverArrivesIsFetchedAndTheHookIsCalledBroken(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.pass(4 * time.Hour)
		r.card("Fetched")
		equal(r, "requests to redeliver", r.requestsToRedeliver(), 3)
		equal(r, "runs", len(r.runs("redeliver")), 1)
		report := r.health()
		equal(r, "healthy", report.OK, false)
		r.says(strings.Join(report.Problems, "\n"), "acme/shop", "failed to connect")

		r.hook.SetMode(fakehub.Deliver)
		r.repo.OpenIssue("visitor", "Mended", "")
		equal(r, "healthy once a delivery arrives", r.health().OK, true)
	}, unpolled)
}

func TestARunThatFailsForGoodPagesOnceAndCanBeRerun(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "First loss", "")
		r.repo.OpenIssue("visitor", "Second loss", "")
		mend := r.github.Inject(fakehub.Fault{Method: "GET", Path: "*/deliveries/*", Reply: fakehub.Status(404, `{"message":"Not Found"}`)})
		r.pass(6 * time.Hour)
		trouble := r.card("redeliver flow failed", "2 runs", "could not be fetched")
		equal(r, "sounds", r.sounds(), 1)
		equal(r, "failed runs", r.health().FailedRuns, 2)

		mend()
		r.press(trouble, "Rerun")
		r.card("First loss")
		r.card("Second loss")
		r.offers(trouble)
		equal(r, "failed runs", r.health().FailedRuns, 0)
	}, unpolled)
}

func TestATokenThatMayNotListDeliveriesFailsNoRun(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.github.AddToken(fakehub.Token{Value: stageToken, Login: "maintainer", Lacks: []fakehub.Permission{fakehub.RepoHooks}})
		r.pass(2 * time.Hour)
		report := r.health()
		equal(r, "healthy", report.OK, true)
		equal(r, "a run failed", report.Failure != nil, false)
		r.says(strings.Join(report.Notes, "\n"), "acme/shop", "repository_hooks")
	}, unpolled)
}

func TestATokenThatMayListButNotRedeliverFetchesAtOnce(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.github.AddToken(fakehub.Token{Value: stageToken, Login: "maintainer", ReadOnly: []fakehub.Permission{fakehub.RepoHooks}})
		r.down()
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.up()
		r.card("Fetched")
		equal(r, "healthy", r.health().OK, true)
	}, unpolled)
}

func TestABrokenHookThatIsDeletedIsForgotten(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.pass(30 * time.Minute)
		equal(r, "healthy while it is broken", r.health().OK, false)

		r.github.Inject(fakehub.Fault{Path: "*/hooks/*", Reply: fakehub.Status(404, `{"message":"Not Found"}`)})
		r.github.Inject(fakehub.Fault{Path: "*/hooks", Reply: fakehub.Status(200, "[]")})
		r.pass(15 * time.Minute)
		equal(r, "healthy", r.health().OK, true)
		equal(r, "a permission is asked for", strings.Contains(r.healthNotes(), "permission"), false)
	}, polled)
}

func TestAMendedHookIsSeenToBeSoInAQuietRepository(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Missed", "")
		r.pass(5 * time.Hour)
		equal(r, "healthy while it is broken", r.health().OK, false)
		r.hook.SetMode(fakehub.Deliver)
		r.pass(5 * time.Hour)
		equal(r, "healthy once it is mended", r.health().OK, true)
		equal(r, "sounds", r.sounds(), 1)
	}, unpolled)
}

func TestWhatMustBeAskedOfGitHubOutlastsARefusedToken(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		tied := r.repo.OpenIssue("visitor", "Tied", "")
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Missed", "")
		r.pass(15 * time.Minute) // its redelivery is under way
		r.github.RevokeToken(stageToken)
		r.hook.SetMode(fakehub.Deliver)
		tied.Close("visitor")
		tied.Reopen("visitor")
		r.pass(3 * time.Hour)
		r.tokenExpires(time.Time{})
		r.away(3 * time.Hour)
		equal(r, "open cards", fmt.Sprint(r.openItems("Tied"), r.openItems("Missed"), r.openItems("flow failed")), "1 1 0")
	}, unpolled)
}

func TestAMissedWebhookOutlastsAnHourWithoutGitHub(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Missed", "")
		r.pass(15 * time.Minute) // its redelivery is under way
		r.network.Down(githubHost)
		r.pass(time.Hour)
		r.network.Up(githubHost)
		r.pass(2 * time.Hour)
		r.says(r.card().Text, "Missed")
	}, unpolled)
}

func TestTheLateEndOfAnAttemptDoesNotPageForTheNextOnesWait(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		production := fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}}
		run := r.repo.StartRun(fakehub.RunSpec{Branch: "release"})
		first := run.AwaitReview(production)
		r.pass(time.Minute)
		r.hook.SetMode(fakehub.Hold)
		first.Approve("maintainer")
		run.Finish("failure")
		run.Rerun("maintainer")
		run.AwaitReview(production)
		equal(r, "sounds for the second wait", r.soundsDuring(func() {
			for _, late := range r.hook.TakeHeld() {
				r.hook.Send(late)
				r.pass(time.Minute)
			}
		}), 1)
		r.offers(r.card("attempt 2"), "Deploy", "Reject", "Ack", "Later", "Ignore", "Done", "Open")
	}, unpolled)
}
