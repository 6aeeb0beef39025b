package e2e

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestEveryKindOfHookIsLearnedAndRedelivered(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		add      func(*rig) *fakehub.Hook
		unheard  bool // not even its ping arrives
		settings []string
	}{
		"a repository's, from a delivery": {add: func(r *rig) *fakehub.Hook { return r.repo.AddHook(hookConfig()) }},
		"an organisation's, from a delivery": {
			add: func(r *rig) *fakehub.Hook { return r.github.AddOrgHook("acme", hookConfig()) },
		},
		"a named repository's, from its list": {
			func(r *rig) *fakehub.Hook { return r.repo.AddHook(hookConfig()) }, true,
			[]string{"PAGER_PUBLIC_URL=http://" + pagerHost, "PAGER_GITHUB_REPOS=ACME/Shop"},
		},
		"one of an owner's repositories', from its list": {
			func(r *rig) *fakehub.Hook { return r.repo.AddHook(hookConfig()) }, true,
			[]string{"PAGER_PUBLIC_URL=http://" + pagerHost, "PAGER_GITHUB_REPOS=acme/*"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, append(c.settings, pollingOff)...)
				r.start()
				if c.unheard {
					r.network.Down(pagerHost)
				}
				c.add(r)
				other := r.repo.AddHook(fakehub.HookConfig{URL: "http://elsewhere.test/github"})
				r.network.Down(pagerHost)
				r.repo.OpenIssue("visitor", "Missed", "")
				r.network.Up(pagerHost)
				r.advance(31 * time.Minute)
				r.card("Missed")
				wantEqual(r, "requests to redeliver", r.requestsToRedeliver(), 1)
				wantEqual(r, "looks at another's hook", len(r.github.Calls("", fmt.Sprintf("*/hooks/%d/*", other.ID()))), 0)
			})
		})
	}
}

func TestOnlyMissedWebhooksThatAreOfUseAreAskedFor(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, pollingOff)
		r.hook = r.repo.AddHook(hookConfig())
		r.repo.OpenIssue("visitor", "Before pager's time", "")
		r.advance(time.Minute)
		r.start()
		r.repo.OpenIssue("visitor", "Delivered", "")
		r.card("Delivered")

		r.hook.SetMode(fakehub.Drop)
		r.hook.Send(fakehub.Webhook{Event: "star", Payload: []byte("{")}) // it fails, and is of no use
		r.repo.OpenIssue("visitor", "Redelivered by hand", "")
		r.hook.Send(r.hook.Deliveries()[len(r.hook.Deliveries())-1].Webhook)
		r.advance(20 * time.Minute)
		r.stop()
		r.repo.OpenIssue("visitor", "Too old", "")
		r.advance(73 * time.Hour)
		r.repo.OpenIssue("visitor", "Wanted", "")
		r.hook.SetMode(fakehub.Deliver)
		r.start()
		r.advance(2 * time.Hour)

		r.card("Wanted")
		wantEqual(r, "cards", len(r.cards()), 3)
		wantEqual(r, "requests to redeliver", r.requestsToRedeliver(), 1)
		wantEqual(r, "runs", len(r.runs("redeliver")), 1)
	})
}

func TestALongListOfDeliveriesIsReadAcrossRuns(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.stop()
		r.repo.OpenIssue("visitor", "At the bottom", "")
		for range 1000 {
			r.hook.Send(fakehub.Webhook{Event: "star", Payload: []byte(`{"action":"created"}`)})
		}
		r.advance(time.Hour)
		r.start()
		r.wantNoCard("At the bottom")
		r.advance(15 * time.Minute)
		r.card("At the bottom")
		wantEqual(r, "pages read", len(r.github.Calls("GET", "*/deliveries")), 11)
		r.advance(15 * time.Minute)
		wantEqual(r, "pages read after one more run", len(r.github.Calls("GET", "*/deliveries")), 12)
		wantEqual(r, "a run failed", r.health().Failure != nil, false)
	}, pollingOff)
}

func TestRedeliveriesStayWithinGitHubsLimitOnWrites(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.stop()
		for i := range 150 {
			r.repo.OpenIssue("visitor", fmt.Sprint("Missed ", i), "")
		}
		r.start()
		r.advance(time.Minute)
		if n := r.requestsToRedeliver(); n > 80 {
			t.Errorf("%d requests in a minute, want 80 at most", n)
		}
		r.advance(5 * time.Minute)
		wantEqual(r, "cards", len(r.cards("Missed")), 150)
		wantEqual(r, "requests", r.requestsToRedeliver(), 150)
	}, pollingOff)
}

func TestAWebhookThatNeverArrivesIsFetchedAndTheHookIsCalledBroken(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.advance(4 * time.Hour)
		r.card("Fetched")
		wantEqual(r, "requests to redeliver", r.requestsToRedeliver(), 3)
		wantEqual(r, "runs", len(r.runs("redeliver")), 1)
		report := r.health()
		wantEqual(r, "healthy", report.OK, false)
		r.wantText(strings.Join(report.Problems, "\n"), "acme/shop", "failed to connect")

		r.hook.SetMode(fakehub.Deliver)
		r.repo.OpenIssue("visitor", "Mended", "")
		wantEqual(r, "healthy once a delivery arrives", r.health().OK, true)
	}, pollingOff)
}

func TestARunThatFailsForGoodPagesOnceAndCanBeRerun(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "First loss", "")
		r.repo.OpenIssue("visitor", "Second loss", "")
		fix := r.github.Inject(fakehub.Fault{
			Method: "GET", Path: "*/deliveries/*", Reply: fakehub.Status(404, `{"message":"Not Found"}`),
		})
		r.advance(6 * time.Hour)
		trouble := r.card("redeliver flow failed", "2 runs", "could not be fetched")
		wantEqual(r, "sounds", r.soundCount(), 1)
		wantEqual(r, "failed runs", r.health().FailedRuns, 2)

		fix()
		r.press(trouble, "Rerun")
		r.card("First loss")
		r.card("Second loss")
		r.wantButtons(trouble)
		wantEqual(r, "failed runs", r.health().FailedRuns, 0)
	}, pollingOff)
}

func TestATokenThatMayNotListDeliveriesFailsNoRun(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", Lacks: []fakehub.Permission{fakehub.RepoHooks}})
		r.advance(2 * time.Hour)
		report := r.health()
		wantEqual(r, "healthy", report.OK, true)
		wantEqual(r, "a run failed", report.Failure != nil, false)
		r.wantText(strings.Join(report.Notes, "\n"), "acme/shop", "repository_hooks")
	}, pollingOff)
}

func TestATokenThatMayListButNotRedeliverFetchesAtOnce(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", ReadOnly: []fakehub.Permission{fakehub.RepoHooks}})
		r.stop()
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.start()
		r.card("Fetched")
		wantEqual(r, "healthy", r.health().OK, true)
	}, pollingOff)
}

func TestABrokenHookThatIsDeletedIsForgotten(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Fetched", "")
		r.advance(30 * time.Minute)
		wantEqual(r, "healthy while it is broken", r.health().OK, false)

		r.github.Inject(fakehub.Fault{Path: "*/hooks/*", Reply: fakehub.Status(404, `{"message":"Not Found"}`)})
		r.github.Inject(fakehub.Fault{Path: "*/hooks", Reply: fakehub.Status(200, "[]")})
		r.advance(15 * time.Minute)
		wantEqual(r, "healthy", r.health().OK, true)
		wantEqual(r, "a permission is asked for", strings.Contains(r.healthNotes(), "permission"), false)
	}, pollingOn)
}

func TestAFixedHookIsNoticedInAQuietRepository(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Missed", "")
		r.advance(5 * time.Hour)
		wantEqual(r, "healthy while it is broken", r.health().OK, false)
		r.hook.SetMode(fakehub.Deliver)
		r.advance(5 * time.Hour)
		wantEqual(r, "healthy once it is fixed", r.health().OK, true)
		wantEqual(r, "sounds", r.soundCount(), 1)
	}, pollingOff)
}

func TestWhatMustBeAskedOfGitHubOutlastsARefusedToken(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		tied := r.repo.OpenIssue("visitor", "Tied", "")
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Missed", "")
		r.advance(15 * time.Minute) // its redelivery is under way
		r.github.RevokeToken(githubToken)
		r.hook.SetMode(fakehub.Deliver)
		tied.Close("visitor")
		tied.Reopen("visitor")
		r.advance(3 * time.Hour)
		r.setTokenExpiry(time.Time{})
		r.restartAfter(3 * time.Hour)
		wantEqual(r, "open cards",
			fmt.Sprint(r.openCardCount("Tied"), r.openCardCount("Missed"), r.openCardCount("flow failed")), "1 1 0")
	}, pollingOff)
}

func TestAMissedWebhookOutlastsAnHourWithoutGitHub(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.hook.SetMode(fakehub.Drop)
		r.repo.OpenIssue("visitor", "Missed", "")
		r.advance(15 * time.Minute) // its redelivery is under way
		r.network.Down(githubHost)
		r.advance(time.Hour)
		r.network.Up(githubHost)
		r.advance(2 * time.Hour)
		r.wantText(r.card().Text, "Missed")
	}, pollingOff)
}

func TestTheLateEndOfAnAttemptDoesNotPageForTheNextOnesWait(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		production := fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}}
		run := r.repo.StartRun(fakehub.RunSpec{Branch: "release"})
		first := run.AwaitReview(production)
		r.advance(time.Minute)
		r.hook.SetMode(fakehub.Hold)
		first.Approve("maintainer")
		run.Finish("failure")
		run.Rerun("maintainer")
		run.AwaitReview(production)
		wantEqual(r, "sounds for the second wait", r.soundsDuring(func() {
			for _, late := range r.hook.TakeHeld() {
				r.hook.Send(late)
				r.advance(time.Minute)
			}
		}), 1)
		r.wantButtons(r.card("attempt 2"), "Deploy", "Reject", "Ack", "Later", "Ignore", "Done", "Open")
	}, pollingOff, "[[rules]]", `kind = "status"`, `action = "silent"`) // the first attempt's deployment has failed
}
