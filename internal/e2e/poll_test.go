package e2e

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

const polled = "PAGER_GITHUB_POLL=auto"

var pollCosts = flag.Bool("poll-costs", false, "measure the calls an hour for up to 1,000 repositories")

// slowPoll is long enough for every feed but the hourly one to be read.
const slowPoll = 16 * time.Minute

// newPollingRig has two tokens and no webhook, and has not been started.
func newPollingRig(t *testing.T, settings ...string) *rig {
	r := newRig(t, append([]string{polled, "PAGER_GITHUB_WEBHOOK_SECRET=", "PAGER_GITHUB_REPOS=acme/*"}, settings...)...)
	r.repo.SetRole("teammate", fakehub.Member)
	return r
}

// playPolled runs a test against a pager that has had its first look, and gets no webhooks.
func playPolled(t *testing.T, test func(r *rig), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t, settings...)
		r.up()
		r.pass(90 * time.Second)
		test(r)
	})
}

// waiting counts the items that are open or put off.
func (r *rig) waiting() (n int) {
	r.t.Helper()
	r.settle()
	r.must(r.Pager.Records.EachListed(func(records.Record) { n++ }))
	return n
}

// A matter makes something on GitHub need a person, and returns what settles it.
type matter func(r *rig) (settle func())

func matters() map[string]matter {
	visitors := func(r *rig, s fakehub.PullSpec) *fakehub.Pull {
		s.By, s.Title = "visitor", "A change"
		return r.repo.OpenPull(s)
	}
	teammates := func(r *rig) *fakehub.Issue { return r.repo.OpenIssue("teammate", "A chore", "") }
	alert := func(kind fakehub.Permission) matter {
		return func(r *rig) func() { return r.repo.OpenAlert(fakehub.AlertSpec{Kind: kind, Name: "flaw"}).Fix }
	}
	return map[string]matter{
		"an issue, answered": func(r *rig) func() {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			return func() { issue.Comment("teammate", "Thanks.") }
		},
		"an issue, deleted": func(r *rig) func() {
			issue := r.repo.OpenIssue("visitor", "Spam", "")
			return func() { issue.Delete("maintainer") }
		},
		"a reopening": func(r *rig) func() {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			issue.Comment("teammate", "Fixed.")
			issue.Close("teammate")
			r.pass(2 * time.Minute)
			issue.Reopen("visitor")
			return func() { issue.Close("teammate") }
		},
		"a mention": func(r *rig) func() {
			issue := teammates(r)
			issue.Comment("teammate", "What do you think, @maintainer?")
			return func() { issue.Comment("maintainer", "Yes.") }
		},
		"an assignment": func(r *rig) func() {
			issue := teammates(r)
			issue.Assign("teammate", "maintainer")
			return func() { issue.Unassign("teammate", "maintainer") }
		},
		"a request for a review": func(r *rig) func() {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "teammate", Title: "A change"})
			p.RequestReview("teammate", "maintainer")
			return func() { p.Review("maintainer", fakehub.Approved, "") }
		},
		"a review of one's own": func(r *rig) func() {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "A change"})
			first := p.ReviewComment("teammate", "Why?", 0)
			return func() { p.ReviewComment("maintainer", "For speed.", first) }
		},
		"a pull request": func(r *rig) func() {
			p := visitors(r, fakehub.PullSpec{})
			return func() { p.Merge("teammate") }
		},
		"a draft marked ready": func(r *rig) func() {
			p := visitors(r, fakehub.PullSpec{Draft: true})
			r.pass(2 * time.Minute)
			p.SetDraft("visitor", false)
			return func() { p.Close("teammate") }
		},
		"a push after a review": func(r *rig) func() {
			p := visitors(r, fakehub.PullSpec{Draft: true})
			p.Review("teammate", fakehub.ChangesRequested, "Add a test.")
			r.pass(10 * time.Second)
			p.SetDraft("visitor", false)
			p.Comment("teammate", "It still needs a test.")
			r.pass(20 * time.Minute)
			p.Push("visitor")
			return func() { p.Comment("teammate", "Better.") }
		},
		"a fork's run": func(r *rig) func() {
			p := visitors(r, fakehub.PullSpec{Fork: true, Draft: true})
			r.pass(2 * time.Minute)
			run := r.repo.StartRun(fakehub.RunSpec{Pull: p, NeedsApproval: true})
			return func() { run.Approve("teammate") }
		},
		"a discussion": func(r *rig) func() {
			d := r.repo.OpenDiscussion("visitor", "A question", "")
			root := d.Comment("passerby", "Same here.", 0)
			d.Comment("helper[bot]", "Beep.", root)
			return func() { d.Comment("teammate", "Like this.", root) }
		},
		"a red workflow": func(r *rig) func() {
			run := r.repo.StartRun(fakehub.RunSpec{})
			run.Finish("failure")
			return func() {
				run.Rerun("teammate")
				run.Finish("success")
			}
		},
		"a deployment": func(r *rig) func() {
			d := r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"teammate"}})
			return func() { d.Approve("teammate") }
		},
		"a Dependabot alert":     alert(fakehub.DependabotAlerts),
		"a code scanning alert":  alert(fakehub.CodeAlerts),
		"a leaked secret":        alert(fakehub.SecretAlerts),
		"a vulnerability report": func(r *rig) func() { return r.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher"}).Close },
		"a dependency update": func(r *rig) func() {
			p := r.bump(r.repo, "success")
			return func() { p.Merge("teammate") }
		},
	}
}

// sampledMatters is all of them, or with -short one thread and one that is not.
func sampledMatters() map[string]matter {
	all := matters()
	if testing.Short() {
		maps.DeleteFunc(all, func(name string, _ matter) bool { return name != "a pull request" && name != "a deployment" })
	}
	return all
}

func TestWithNoWebhookEachKindPagesAndSettles(t *testing.T) {
	t.Parallel()
	for name, arise := range sampledMatters() {
		t.Run(name, func(t *testing.T) {
			playPolled(t, func(r *rig) {
				settle := arise(r)
				r.pass(slowPoll)
				equal(r, "items waiting", r.waiting(), 1)
				r.card()
				r.noCard("Summary")
				settle()
				r.pass(time.Hour)
				equal(r, "items waiting afterwards", r.waiting(), 0)
				equal(r, "healthy", r.health().OK, true)
			})
		})
	}
}

func TestAPollOfWhatWebhooksToldChangesNothing(t *testing.T) {
	t.Parallel()
	for name, arise := range sampledMatters() {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.repo.SetRole("teammate", fakehub.Member)
				arise(r)
				r.pass(11 * time.Minute)
				r.press(r.card(), "Done") // the least news undoes it
				sounds, before := r.sounds(), len(r.github.Calls("GET", "*/issues"))
				r.pass(time.Hour)
				equal(r, "polled", len(r.github.Calls("GET", "*/issues")) > before, true)
				equal(r, "items waiting", r.waiting(), 0)
				equal(r, "sounds", r.sounds(), sounds)
			}, polled)
		})
	}
}

func TestAWebhookForWhatAPollToldChangesNothing(t *testing.T) {
	t.Parallel()
	for name, arise := range sampledMatters() {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				r.repo.SetRole("teammate", fakehub.Member)
				r.hook.SetMode(fakehub.Hold)
				arise(r)
				r.pass(slowPoll)
				r.press(r.card(), "Done")
				sounds := r.sounds()
				r.hook.Release()
				r.pass(slowPoll)
				equal(r, "items waiting", r.waiting(), 0)
				equal(r, "sounds", r.sounds(), sounds)
			}, "PAGER_GITHUB_POLL=1m")
		})
	}
}

func TestAfterAWeekOfflineTheChatIsRightAgain(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		var settlers []func()
		for _, arise := range matters() {
			settlers = append(settlers, arise(r))
		}
		ignored := r.repo.OpenIssue("visitor", "Ignored", "")
		r.pass(slowPoll)
		r.press(r.card("Ignored"), "Ignore")
		r.down()
		for _, settle := range settlers {
			settle()
		}
		ignored.Close("teammate")
		r.repo.OpenIssue("visitor", "New meanwhile", "")
		r.repo.OpenIssue("visitor", "Answered meanwhile", "").Comment("teammate", "Done.")
		for range 60 { // they push the rest off the first pages
			r.repo.OpenIssue("teammate", "A chore", "")
			r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"}).Finish("success")
		}
		r.pass(7 * day)
		r.up()
		r.pass(3 * time.Minute)
		r.card("New meanwhile")
		r.noCard("Answered meanwhile")
		equal(r, "items waiting", r.waiting(), 1)
		equal(r, "the ignored issue", r.record(r.issueID(ignored)).Status(time.Now()), item.StatusSettled)
	})
}

func TestTheFirstLookIsOneSummaryOfWhatStillWaits(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t)
		r.repo.OpenIssue("teammate", "Assigned long ago", "").Assign("teammate", "maintainer")
		answered := r.repo.OpenIssue("visitor", "Answered", "")
		answered.Comment("teammate", "Thanks.")
		for i := range 60 {
			answered.Label("teammate", fmt.Sprint(i)) // more events than a first look reads
			answered.Unlabel("teammate", fmt.Sprint(i))
		}
		r.repo.OpenIssue("visitor", "Closed", "").Close("teammate")
		r.repo.OpenIssue("visitor", "Waits", "")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Waits"})
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Reviewed"}).Review("teammate", fakehub.ChangesRequested, "No.")
		r.repo.OpenDiscussion("visitor", "Waits", "")
		r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "semver"})
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		r.pass(day)
		r.up()
		r.pass(3 * time.Minute)
		equal(r, "items in the summary", r.folded(), 5)
		equal(r, "cards", len(r.cards()), 1)

		r.away(time.Minute)
		r.repo.OpenIssue("visitor", "After the first look", "")
		r.pass(time.Minute)
		r.card("After the first look")
		equal(r, "items in the summary after a restart", r.folded(), 5)
	})
}

func TestWhatComesBetweenTheStartAndTheFirstLookGetsItsOwnCard(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"an issue, answered", "a discussion", "a red workflow", "a deployment", "a Dependabot alert", "a vulnerability report"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newPollingRig(t, "[[rules]]", `kind = "workflow,deployment,advisory"`, `action = "page"`) // what is urgent always has a card
				r.repo.OpenIssue("visitor", "Waited", "")
				r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"}).Finish("failure")
				r.pass(time.Minute)
				mend := r.break502("/repos/*")
				r.up()
				r.pass(5 * time.Second)
				matters()[name](r)
				mend()
				r.pass(2 * time.Minute)
				equal(r, "items in the summary", r.folded(), 2)
				equal(r, "cards", len(r.cards()), 2)
			})
		})
	}
}

func TestARepositoryThatIsAddedLaterDoesNotFlood(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.down()
		r.github.AddRepo("maintainer/added", fakehub.Settings{}).OpenIssue("visitor", "Waited", "")
		r.away(day)
		r.pass(time.Minute)
		equal(r, "items in the summary", r.folded(), 1)
	}, "PAGER_GITHUB_REPOS=")
}

func TestReadingAThreadAgainUndoesNoPress(t *testing.T) {
	t.Parallel()
	for _, buttons := range [][]string{{"Done"}, {"Later", "4h"}, {"Ignore"}} {
		t.Run(buttons[0], func(t *testing.T) {
			playPolled(t, func(r *rig) {
				theirs := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Theirs"})
				said := theirs.Comment("visitor", "Well, @maintainer?")
				theirs.RequestReview("visitor", "maintainer")
				mine := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Mine"})
				review := mine.Review("teammate", fakehub.ChangesRequested, "No.")
				r.pass(time.Minute)
				theirs.Push("visitor")
				r.pass(time.Minute)
				r.press(r.card("Theirs"), buttons...)
				r.press(r.card("Mine"), buttons...)
				sounds := r.sounds()

				theirs.Label("teammate", "bug")
				theirs.EditComment("visitor", said, "Well then, @maintainer?")
				theirs.Comment("helper[bot]", "Beep.")
				mine.DismissReview("maintainer", review)
				mine.Label("maintainer", "bug")
				r.away(time.Minute)
				r.pass(slowPoll)
				r.must(r.Pager.Records.EachListed(func(rec records.Record) {
					equal(r, "open again", rec.Status(time.Now()) == item.StatusOpen, false)
				}))
				equal(r, "sounds", r.sounds(), sounds)
			})
		})
	}
}

func TestAFirstLookLeavesAloneWhatHasACard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Has a card", "")
		closed := r.repo.OpenIssue("visitor", "Closed unheard", "")
		r.press(r.card("Closed unheard"), "Done")
		r.hook.SetMode(fakehub.Hold)
		closed.Close("maintainer")
		r.configure(polled)
		r.away(time.Hour)
		r.pass(time.Minute)
		r.card("Has a card")
		r.noCard("Summary")
		equal(r, "the closed issue", r.record(r.issueID(closed)).Status(time.Now()), item.StatusSettled)
	}, "PAGER_GITHUB_POLL=off")
}

func TestAPushThatWasAnsweredOrIsAMaintainersDoesNotPage(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.Comment("teammate", "Add a test.")
		r.pass(5 * time.Minute)
		p.Push("visitor")
		r.pass(5 * time.Second)
		p.Comment("teammate", "And another.")
		r.pass(5 * time.Minute)
		p.Push("teammate")
		r.pass(5 * time.Minute)
		equal(r, "the chat", r.transcript(), "")
	})
}

func TestAnUpdateThatMovesToANewerVersionLeavesNoCardBehind(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		p := r.bump(r.repo, "success")
		r.pass(time.Minute)
		p.Edit("dependabot[bot]", "Bump left-pad from 1.0.0 to 1.4.0", "")
		r.pass(time.Minute)
		r.card("left-pad 1.4.0")
		equal(r, "items waiting", r.waiting(), 1)
	})
}

func TestAPullRequestThatMayNotBeReadHoldsUpNoIssue(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.github.AddToken(fakehub.Token{Value: stageToken, Login: "maintainer", Lacks: []fakehub.Permission{fakehub.PullRequests}})
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).Comment("visitor", "Please look.")
		r.repo.OpenIssue("visitor", "A bug", "")
		r.pass(time.Minute)
		r.card("A bug")
	})
}

func TestOneRepositorysTroubleCostsOnlyItself(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t, "PAGER_GITHUB_REPOS=")
		add := func(name string, off ...fakehub.Permission) *fakehub.Repo {
			return r.github.AddRepo("maintainer/"+name, fakehub.Settings{Off: off})
		}
		gone, bare := add("gone"), add("bare", fakehub.DependabotAlerts, fakehub.CodeAlerts, fakehub.SecretAlerts, fakehub.Discussions)
		add("hung")
		add("forbidden")
		r.github.AddRepo("maintainer/fork", fakehub.Settings{Fork: true})
		r.github.Inject(fakehub.Fault{Path: "/repos/maintainer/hung*", Reply: fakehub.Hang})
		r.github.Inject(fakehub.Fault{Path: "/repos/maintainer/forbidden*", Reply: fakehub.Status(403, `{"message":"SAML"}`)})
		r.up()
		r.pass(time.Minute)
		gone.Delete("maintainer")
		r.pass(slowPoll)
		bare.OpenIssue("visitor", "Heard", "")
		r.pass(time.Minute)
		r.card("Heard")

		report := r.health()
		equal(r, "healthy", report.OK, true)
		r.says(strings.Join(report.Notes, "\n"), "anything in maintainer/gone", "anything in maintainer/forbidden",
			"maintainer/hung", "Dependabot alerts in maintainer/bare")
		equal(r, "calls for a feature that is off", len(r.github.Calls("", "/repos/maintainer/bare/code-scanning/*")), 1)
		equal(r, "calls for a fork", len(r.github.Calls("", "/repos/maintainer/fork*")), 0)
	})
}

func TestTheItemsOfADeletedRepositorySettle(t *testing.T) {
	t.Parallel()
	arise := func(r *rig) {
		for _, name := range []string{"an issue, answered", "a red workflow", "a deployment", "a leaked secret", "a vulnerability report", "a dependency update"} {
			matters()[name](r)
		}
		r.pass(slowPoll)
		r.repo.Delete("maintainer")
	}
	t.Run("at once, by webhook", func(t *testing.T) {
		play(t, func(r *rig) {
			arise(r)
			equal(r, "items waiting", r.waiting(), 0)
		})
	})
}

func TestARenamedRepositoryIsNotMistakenForTheOneThatTookItsName(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.down()
		r.repo.Rename("maintainer", "acme/store")
		r.github.AddRepo("acme/shop", fakehub.Settings{})
		r.repo.OpenIssue("visitor", "Still heard", "")
		r.away(time.Minute)
		r.pass(time.Minute)
		r.card("Still heard", "acme/store")
	}, "PAGER_GITHUB_REPOS=acme/shop")
}

func TestWithNothingToPollNothingIsWatched(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"PAGER_GITHUB_REPOS=", "PAGER_GITHUB_REPOS=acme/missing", "PAGER_GITHUB_POLL=off"} {
		playPolled(t, func(r *rig) {
			r.says(strings.Join(r.health().Problems, "\n"), "nothing is being watched")
		}, setting)
	}
}

func TestPollingLeavesCallsForButtons(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "To close", "")
		r.pass(time.Minute)
		r.github.SetRateLimit(200)
		for range 200 {
			r.repo.OpenIssue("teammate", "A chore", "").Comment("teammate", "Noted.")
		}
		r.repo.OpenIssue("visitor", "Last", "")
		r.pass(30 * time.Minute)
		r.noCard("Last")
		r.says(strings.Join(r.health().Notes, "\n"), "kept for buttons")
		r.press(r.card("To close"), "Close", "Confirm")
		r.settle()
		equal(r, "closed", issue.State().Closed, true)
		r.pass(time.Hour)
		r.card("Last")
	})
}

func TestBesideWebhooksPollingIsHourly(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenIssue("visitor", "Never delivered", "")
		r.pass(55 * time.Minute)
		r.noCard("Never delivered")
		r.pass(6 * time.Minute)
		r.card("Never delivered")
	}, polled)
}

// A cost counts pager's calls in an hour.
type cost struct {
	all, rest, graphQL int // the last two count against a limit
	issueLists         int
	peak               int // in one minute
}

// idleHour returns the cost of an hour in which nothing happens.
func idleHour(t *testing.T, repos int) (c cost) {
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t, "PAGER_GITHUB_REPOS=")
		for i := range repos {
			r.github.AddRepo(fmt.Sprint("maintainer/idle", i), fakehub.Settings{})
		}
		r.up()
		r.pass(5*time.Minute + time.Duration(repos)*12*time.Second) // the first looks
		before := len(r.github.Calls("", ""))
		r.pass(time.Hour)
		minutes := map[int]int{}
		for _, call := range r.github.Calls("", "")[before:] {
			c.all++
			checksAccess := call.Query.Get("per_page") == "1"
			c.issueLists += times(strings.HasSuffix(call.Path, "/issues") && !checksAccess)
			c.graphQL += times(call.Path == "/graphql")
			c.rest += times(call.Path != "/graphql" && call.Status != http.StatusNotModified)
			minutes[call.At.Minute()]++
			c.peak = max(c.peak, minutes[call.At.Minute()])
		}
	})
	return c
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
		t.Skip("this measures for the manual, and takes a minute; ask for it with -poll-costs")
	}
	for _, repos := range []int{1, 100, 1000} {
		c := idleHour(t, repos)
		t.Logf("%d repositories: %d calls, of which %d count for REST and %d for GraphQL; %d in the busiest minute; each is read every %v",
			repos, c.all, c.rest, c.graphQL, c.peak, (time.Hour * time.Duration(repos) / time.Duration(c.issueLists)).Round(time.Second))
		if repos <= 100 && c.rest > 5000/4 || c.peak > 900/2 {
			t.Error("that is over a quarter of the hourly limit, or half of a minute's")
		}
	}
}
