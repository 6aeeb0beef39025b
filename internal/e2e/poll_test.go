package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// An itemCase makes something on GitHub need a person, and returns the function that settles
// it.
type itemCase func(r *rig) (settle func())

func itemCases() map[string]itemCase {
	visitors := func(r *rig, s fakehub.PullSpec) *fakehub.Pull {
		s.By, s.Title = "visitor", "A change"
		return r.repo.OpenPull(s)
	}
	teammates := func(r *rig) *fakehub.Issue { return r.repo.OpenIssue("teammate", "A chore", "") }
	alert := func(kind fakehub.Permission) itemCase {
		return func(r *rig) func() { return r.repo.OpenAlert(fakehub.AlertSpec{Kind: kind, Name: "flaw"}).Fix }
	}
	return map[string]itemCase{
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
			r.advance(2 * time.Minute)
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
			r.advance(2 * time.Minute)
			p.SetDraft("visitor", false)
			return func() { p.Close("teammate") }
		},
		"a push after a review": func(r *rig) func() {
			p := visitors(r, fakehub.PullSpec{Draft: true})
			p.Review("teammate", fakehub.ChangesRequested, "Add a test.")
			r.advance(10 * time.Second)
			p.SetDraft("visitor", false)
			p.Comment("teammate", "It still needs a test.")
			r.advance(20 * time.Minute)
			p.Push("visitor")
			return func() { p.Comment("teammate", "Better.") }
		},
		"a fork's run": func(r *rig) func() {
			p := visitors(r, fakehub.PullSpec{Fork: true, Draft: true})
			r.advance(2 * time.Minute)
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
			d := r.repo.StartRun(fakehub.RunSpec{}).AwaitReview(fakehub.Environment{
				Name: "production", Reviewers: []string{"teammate"},
			})
			return func() { d.Approve("teammate") }
		},
		"a Dependabot alert":    alert(fakehub.DependabotAlerts),
		"a code scanning alert": alert(fakehub.CodeAlerts),
		"a leaked secret":       alert(fakehub.SecretAlerts),
		"a vulnerability report": func(r *rig) func() {
			return r.repo.ReportAdvisory(fakehub.AdvisorySpec{By: "researcher"}).Close
		},
		"a dependency update": func(r *rig) func() {
			p := r.openDependencyUpdate(r.repo, "success")
			return func() { p.Merge("teammate") }
		},
	}
}

// sampledItemCases is all of them, or with -short one thread and one that is not.
func sampledItemCases() map[string]itemCase {
	all := itemCases()
	if testing.Short() {
		maps.DeleteFunc(all, func(name string, _ itemCase) bool { return name != "a pull request" && name != "a deployment" })
	}
	return all
}

func TestWithNoWebhookEachKindPagesAndSettles(t *testing.T) {
	t.Parallel()
	for name, arise := range sampledItemCases() {
		t.Run(name, func(t *testing.T) {
			withPollingOnly(t, func(r *rig) {
				settle := arise(r)
				r.advance(slowPoll)
				wantEqual(r, "items waiting", r.waitingItemCount(), 1)
				r.card()
				r.wantNoCard("Summary")
				settle()
				r.advance(time.Hour)
				wantEqual(r, "items waiting afterwards", r.waitingItemCount(), 0)
				wantEqual(r, "healthy", r.health().OK, true)
			})
		})
	}
}

func TestAPollThatRepeatsAWebhookChangesNothing(t *testing.T) {
	t.Parallel()
	for name, arise := range sampledItemCases() {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.SetRole("teammate", fakehub.Member)
				arise(r)
				r.advance(11 * time.Minute)
				r.press(r.card(), "Done") // any new activity would end the snooze
				sounds, before := r.soundCount(), len(r.github.Calls("GET", "*/issues"))
				r.advance(time.Hour)
				wantEqual(r, "polled", len(r.github.Calls("GET", "*/issues")) > before, true)
				wantEqual(r, "items waiting", r.waitingItemCount(), 0)
				wantEqual(r, "sounds", r.soundCount(), sounds)
			}, pollingOn)
		})
	}
}

func TestAWebhookThatRepeatsAPollChangesNothing(t *testing.T) {
	t.Parallel()
	for name, arise := range sampledItemCases() {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.SetRole("teammate", fakehub.Member)
				r.hook.SetMode(fakehub.Hold)
				arise(r)
				r.advance(slowPoll)
				r.press(r.card(), "Done")
				sounds := r.soundCount()
				r.hook.Release()
				r.advance(slowPoll)
				wantEqual(r, "items waiting", r.waitingItemCount(), 0)
				wantEqual(r, "sounds", r.soundCount(), sounds)
			}, "PAGER_GITHUB_POLL=1m")
		})
	}
}

func TestAfterAWeekOfflineTheChatIsRightAgain(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		var settlers []func()
		for _, arise := range itemCases() {
			settlers = append(settlers, arise(r))
		}
		ignored := r.repo.OpenIssue("visitor", "Ignored", "")
		r.advance(slowPoll)
		r.press(r.card("Ignored"), "Ignore")
		r.stop()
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
		r.advance(7 * day)
		r.start()
		r.advance(3 * time.Minute)
		r.card("New meanwhile")
		r.wantNoCard("Answered meanwhile")
		wantEqual(r, "items waiting", r.waitingItemCount(), 1)
		wantEqual(r, "the ignored issue", r.record(r.issueID(ignored)).Status(time.Now()), item.StatusSettled)
	})
}

func TestTheFirstPollIsOneSummaryOfWhatStillWaits(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t)
		r.repo.OpenIssue("teammate", "Assigned long ago", "").Assign("teammate", "maintainer")
		answered := r.repo.OpenIssue("visitor", "Answered", "")
		answered.Comment("teammate", "Thanks.")
		for i := range 60 {
			answered.Label("teammate", fmt.Sprint(i)) // more events than the first poll reads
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
		r.advance(day)
		r.start()
		r.advance(3 * time.Minute)
		wantEqual(r, "items in the summary", r.foldedCount(), 5)
		wantEqual(r, "cards", len(r.cards()), 1)

		r.restartAfter(time.Minute)
		r.repo.OpenIssue("visitor", "After the first poll", "")
		r.advance(time.Minute)
		r.card("After the first poll")
		wantEqual(r, "items in the summary after a restart", r.foldedCount(), 5)
	})
}

func TestWhatComesBetweenTheStartAndTheFirstPollGetsItsOwnCard(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"an issue, answered", "a discussion", "a red workflow", "a deployment", "a Dependabot alert", "a vulnerability report",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newPollingRig(t, "[[rules]]", `kind = "workflow,deployment,advisory"`, `action = "page"`) // what is urgent always has a card
				r.repo.OpenIssue("visitor", "Waited", "")
				r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"}).Finish("failure")
				r.advance(time.Minute)
				fix := r.failWithBadGateway("/repos/*")
				r.start()
				r.advance(5 * time.Second)
				itemCases()[name](r)
				fix()
				r.advance(2 * time.Minute)
				wantEqual(r, "items in the summary", r.foldedCount(), 2)
				wantEqual(r, "cards", len(r.cards()), 2)
			})
		})
	}
}

func TestARepositoryThatIsAddedLaterDoesNotFlood(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.stop()
		r.github.AddRepo("maintainer/added", fakehub.Settings{}).OpenIssue("visitor", "Waited", "")
		r.restartAfter(day)
		r.advance(time.Minute)
		wantEqual(r, "items in the summary", r.foldedCount(), 1)
	}, "PAGER_GITHUB_REPOS=")
}

func TestReadingAThreadAgainUndoesNoPress(t *testing.T) {
	t.Parallel()
	for _, buttons := range [][]string{{"Done"}, {"Later", "4h"}, {"Ignore"}} {
		t.Run(buttons[0], func(t *testing.T) {
			withPollingOnly(t, func(r *rig) {
				theirs := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Theirs"})
				said := theirs.Comment("visitor", "Well, @maintainer?")
				theirs.RequestReview("visitor", "maintainer")
				mine := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Mine"})
				review := mine.Review("teammate", fakehub.ChangesRequested, "No.")
				r.advance(time.Minute)
				theirs.Push("visitor")
				r.advance(time.Minute)
				r.press(r.card("Theirs"), buttons...)
				r.press(r.card("Mine"), buttons...)
				sounds := r.soundCount()

				theirs.Label("teammate", "bug")
				theirs.EditComment("visitor", said, "Well then, @maintainer?")
				theirs.Comment("helper[bot]", "Beep.")
				mine.DismissReview("maintainer", review)
				mine.Label("maintainer", "bug")
				r.restartAfter(time.Minute)
				r.advance(slowPoll)
				r.must(r.Pager.Records.EachListed(func(rec records.Record) {
					wantEqual(r, "open again", rec.Status(time.Now()) == item.StatusOpen, false)
				}))
				wantEqual(r, "sounds", r.soundCount(), sounds)
			})
		})
	}
}

func TestTheFirstPollLeavesAloneWhatHasACard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Has a card", "")
		closed := r.repo.OpenIssue("visitor", "Closed unheard", "")
		r.press(r.card("Closed unheard"), "Done")
		r.hook.SetMode(fakehub.Hold)
		closed.Close("maintainer")
		r.configure(pollingOn)
		r.restartAfter(time.Hour)
		r.advance(time.Minute)
		r.card("Has a card")
		r.wantNoCard("Summary")
		wantEqual(r, "the closed issue", r.record(r.issueID(closed)).Status(time.Now()), item.StatusSettled)
	}, "PAGER_GITHUB_POLL=off")
}

func TestAPushThatWasAnsweredOrIsAMaintainersDoesNotPage(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.Comment("teammate", "Add a test.")
		r.advance(5 * time.Minute)
		p.Push("visitor")
		r.advance(5 * time.Second)
		p.Comment("teammate", "And another.")
		r.advance(5 * time.Minute)
		p.Push("teammate")
		r.advance(5 * time.Minute)
		wantEqual(r, "the chat", r.transcript(), "")
	})
}

func TestAnUpdateThatMovesToANewerVersionLeavesNoCardBehind(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		p := r.openDependencyUpdate(r.repo, "success")
		r.advance(time.Minute)
		p.Edit("dependabot[bot]", "Bump left-pad from 1.0.0 to 1.4.0", "")
		r.advance(time.Minute)
		r.card("left-pad 1.4.0")
		wantEqual(r, "items waiting", r.waitingItemCount(), 1)
	})
}

func TestAPullRequestThatMayNotBeReadHoldsUpNoIssue(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.github.AddToken(fakehub.Token{Value: githubToken, Login: "maintainer", Lacks: []fakehub.Permission{fakehub.PullRequests}})
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).Comment("visitor", "Please look.")
		r.repo.OpenIssue("visitor", "A bug", "")
		r.advance(time.Minute)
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
		gone, bare := add("gone"), add("bare", fakehub.DependabotAlerts, fakehub.CodeAlerts, fakehub.SecretAlerts,
			fakehub.Discussions)
		add("hung")
		add("forbidden")
		r.github.AddRepo("maintainer/fork", fakehub.Settings{Fork: true})
		r.github.Inject(fakehub.Fault{Path: "/repos/maintainer/hung*", Reply: fakehub.Hang})
		r.github.Inject(fakehub.Fault{Path: "/repos/maintainer/forbidden*", Reply: fakehub.Status(403, `{"message":"SAML"}`)})
		r.start()
		r.advance(time.Minute)
		gone.Delete("maintainer")
		r.advance(slowPoll)
		bare.OpenIssue("visitor", "Heard", "")
		r.advance(time.Minute)
		r.card("Heard")

		report := r.health()
		wantEqual(r, "healthy", report.OK, true)
		r.wantText(strings.Join(report.Notes, "\n"), "anything in maintainer/gone", "anything in maintainer/forbidden",
			"maintainer/hung", "Dependabot alerts in maintainer/bare")
		wantEqual(r, "calls for a feature that is off", len(r.github.Calls("", "/repos/maintainer/bare/code-scanning/*")), 1)
		wantEqual(r, "calls for a fork", len(r.github.Calls("", "/repos/maintainer/fork*")), 0)
	})
}

func TestTheItemsOfADeletedRepositorySettle(t *testing.T) {
	t.Parallel()
	arise := func(r *rig) {
		for _, name := range []string{
			"an issue, answered", "a red workflow", "a deployment", "a leaked secret", "a vulnerability report", "a dependency update",
		} {
			itemCases()[name](r)
		}
		r.advance(slowPoll)
		r.repo.Delete("maintainer")
	}
	t.Run("at once, by webhook", func(t *testing.T) {
		withPager(t, func(r *rig) {
			arise(r)
			wantEqual(r, "items waiting", r.waitingItemCount(), 0)
		})
	})
}

func TestARenamedRepositoryIsNotMistakenForTheOneThatTookItsName(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.stop()
		r.repo.Rename("maintainer", "acme/store")
		r.github.AddRepo("acme/shop", fakehub.Settings{})
		r.repo.OpenIssue("visitor", "Still heard", "")
		r.restartAfter(time.Minute)
		r.advance(time.Minute)
		r.card("Still heard", "acme/store")
	}, "PAGER_GITHUB_REPOS=acme/shop")
}

func TestWithNothingToPollNothingIsWatched(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"PAGER_GITHUB_REPOS=", "PAGER_GITHUB_REPOS=acme/missing", "PAGER_GITHUB_POLL=off"} {
		withPollingOnly(t, func(r *rig) {
			r.wantText(strings.Join(r.health().Problems, "\n"), "nothing is being watched")
		}, setting)
	}
}
