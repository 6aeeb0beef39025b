package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// lastAction returns the newest line of the audit log that is about an action, and its run.
func (r *rig) lastAction() (audited string, run flow.Summary) {
	r.t.Helper()
	r.waitIdle()
	log, err := r.Pager.Records.AuditLog(100)
	r.must(err)
	for _, entry := range log {
		if !entry.Button.Writes() {
			continue
		}
		runs, err := r.Pager.Engine.Runs(flow.Query{Key: string(entry.Item), Limit: 100})
		r.must(err)
		for _, run := range runs {
			if run.Flow != "details" && run.Flow != "trouble" {
				return card.AuditOutcome(entry.Ending, entry.Refused), run
			}
		}
	}
	r.t.Fatal("no action has been started")
	return "", run
}

// wantLastAction fails unless the newest action's line in the audit log begins with a text,
// and its run has a status.
func (r *rig) wantLastAction(audit string, status flow.Status) {
	r.t.Helper()
	line, run := r.lastAction()
	if !strings.HasPrefix(line, audit) || run.Status != status {
		r.t.Errorf("the audit log says %q and the run is %s, want %q and %s", line, run.Status, audit, status)
	}
}

// breakGitHubFrom has GitHub answer 502 to an action's call and to every later call, until fix
// is called. If carriedOut is set, the action takes effect all the same.
func (r *rig) breakGitHubFrom(d actionCase, carriedOut bool) (fix func()) {
	fixes := make(chan func(), 1)
	r.github.Inject(fakehub.Fault{Method: d.method, Path: d.path, Times: 1, After: carriedOut, Reply: func(w http.ResponseWriter, req *http.Request) {
		fixes <- r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		fakehub.BadGateway(w, req)
	}})
	return func() { (<-fixes)() }
}

func TestAnActionWithoutAnAnswerIsUnknownUntilAReadSettlesIt(t *testing.T) {
	t.Parallel()
	for name, d := range actionCases() {
		for _, carriedOut := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, carried out: %t", name, carriedOut), func(t *testing.T) {
				withPager(t, func(r *rig) {
					buttons, happened := d.prepare(r)
					card := r.card()
					r.hook.SetMode(fakehub.Hold)
					fix := r.breakGitHubFrom(d, carriedOut)
					r.press(card, buttons...)
					r.advance(12 * time.Minute)
					r.wantText(r.refresh(card).Text, "it is not known whether that worked")
					r.wantNoText(r.visibleText(), "Could not")
					r.wantLastAction("unknown: ", flow.Sleeping)
					wantEqual(r, "notices", len(r.notices()), 1)

					fix()
					r.advance(11 * time.Minute)
					wantEqual(r, "times it happened", happened(), oneIf(carriedOut))
					wantEqual(r, "notices", len(r.notices()), 1)
					if carriedOut {
						r.wantText(r.refresh(card).Text, "☑️")
						r.wantNoText(r.refresh(card).Text, "Post this")
						r.wantLastAction("done", flow.Succeeded)
					} else {
						r.wantText(r.refresh(card).Text, "Could not")
						r.wantLastAction("not done: ", flow.Failed)
					}
					r.wantNoCard("flow failed")
				}, pollingOff)
			})
		}
	}
}

func TestAWebhookSettlesAnUnknownOutcomeWhileGitHubStaysDown(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"close an issue", "comment", "approve", "merge", "rerun", "dismiss a code alert"} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				d := actionCases()[name]
				buttons, _ := d.prepare(r)
				card := r.card()
				r.hook.SetMode(fakehub.Hold)
				r.breakGitHubFrom(d, true)
				r.press(card, buttons...)
				r.advance(time.Hour)
				r.wantLastAction("unknown: ", flow.Sleeping)
				r.hook.Release()
				r.wantLastAction("done", flow.Succeeded)
				r.wantNoText(r.refresh(card).Text, "not known", "Post this")
			}, pollingOff)
		})
	}
}

func TestACloseWithoutAnAnswerIsDoneThoughSomeoneHasReopenedIt(t *testing.T) {
	t.Parallel()
	for _, outage := range []time.Duration{time.Minute, 2 * item.ActionTimeout} {
		withPager(t, func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			r.hook.SetMode(fakehub.Hold)
			fix := r.breakGitHubFrom(actionCases()["close an issue"], true)
			r.press(r.card("A bug"), "Close", "Completed")
			r.advance(outage)
			issue.Reopen("visitor")

			fix()
			r.advance(time.Hour)
			r.wantLastAction("done", flow.Succeeded)
			wantEqual(r, "it was closed again", issue.State().Closed, false)
		}, pollingOff)
	}
}

func TestPostingAgainFirstChecksForTheComment(t *testing.T) {
	t.Parallel()
	for name, again := range map[string]func(*rig, fakegram.Message){
		"the text left on the card": func(*rig, fakegram.Message) {},
		"the same text typed again": func(r *rig, card fakegram.Message) {
			r.press(card, "Cancel")
			r.telegram.Reply(r.person, card, "Thanks!")
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				d := actionCases()["comment"]
				_, comments := d.prepare(r)
				card := r.card()
				r.hook.SetMode(fakehub.Hold)
				fix := r.breakGitHubFrom(d, true)
				r.press(card, "Post")
				r.advance(time.Hour)
				again(r, card)
				r.waitIdle()
				fix()
				r.press(card, "Post")
				r.wantLastAction("done", flow.Succeeded)
				r.advance(time.Hour)
				wantEqual(r, "comments", comments(), 1)

				r.telegram.Reply(r.person, card, "Thanks!")
				r.press(card, "Post")
				r.waitIdle()
				wantEqual(r, "comments after the same words are posted on purpose", comments(), 2)
			}, pollingOff)
		})
	}
}

func TestARunThatIsStoppedDuringItsCallFindsOutWhatBecameOfIt(t *testing.T) {
	t.Parallel()
	for name, d := range actionCases() {
		for _, carriedOut := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, carried out: %t", name, carriedOut), func(t *testing.T) {
				withPager(t, func(r *rig) {
					buttons, happened := d.prepare(r)
					card := r.card()
					r.hook.SetMode(fakehub.Hold)
					r.github.Inject(fakehub.Fault{Method: d.method, Path: d.path, Times: 1, After: carriedOut, Reply: fakehub.Hang})
					r.press(card, buttons...)
					_, run := r.lastAction()
					r.must(r.Pager.Engine.Stop(run.ID))
					r.wantNoText(r.refresh(card).Text, "Could not")
					r.advance(time.Minute)
					wantEqual(r, "times it happened", happened(), oneIf(carriedOut))
					if carriedOut {
						r.wantLastAction("done", flow.Stopped)
						r.wantNoText(r.refresh(card).Text, "Could not", "not known", "Post this")
					} else {
						r.wantLastAction("not done: it was stopped", flow.Stopped)
					}
					wantEqual(r, "notices", len(r.notices()), 0)
				}, pollingOff)
			})
		}
	}
}

func TestARefusedActionsRunFailsAndRetryingItDoesNothing(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.github.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: fakehub.Status(422, `{"message":"Validation Failed"}`)})
		r.press(r.card(), "Close", "Completed")
		r.wantLastAction("not done: ", flow.Failed)
		_, run := r.lastAction()
		r.must(r.Pager.Engine.Retry(run.ID))
		r.wantLastAction("not done: ", flow.Failed)
		wantEqual(r, "it is closed", issue.State().Closed, false)
		wantEqual(r, "messages", len(r.telegram.Shown(mainChat)), 1)
	})
}

func TestAnActionThatWaitsSaysWhyAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	for _, buttons := range [][]string{{"Close", "Completed"}, {"Draft"}} {
		t.Run(buttons[0], func(t *testing.T) {
			withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
				r.repo.OpenIssue("visitor", "A bug", "")
				card := r.card()
				fix := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
				r.press(card, buttons...)
				r.advance(time.Minute)
				r.wantText(r.refresh(card).Text, "⏳", "Waiting to try again: GitHub answered 502")
				r.wantButtons(card, "Cancel", "Open")
				r.wantText(r.press(card, "Cancel").Text, "Cancelling")
				r.wantText(r.refresh(card).Text, "Could not", "it was stopped")
				r.wantLastAction("not done: it was stopped", flow.Stopped)
				fix()
				r.advance(time.Hour)
				wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
				wantEqual(r, "sounds", r.soundCount(), 1)
			})
		})
	}
}

func TestWhoeverConfirmedHearsThatPagerGaveUpEvenInQuietHours(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]func() http.HandlerFunc{
		"an outage": func() http.HandlerFunc { return fakehub.BadGateway },
		"a long rate limit": func() http.HandlerFunc {
			return fakehub.PrimaryLimit(http.StatusForbidden, time.Now().Add(time.Hour))
		},
	} {
		for _, buttons := range [][]string{{"Close", "Completed"}, {"Draft"}} {
			t.Run(name+" and "+buttons[0], func(t *testing.T) {
				withPager(t, func(r *rig) {
					r.addControlRepo()
					r.repo.OpenIssue("visitor", "A bug", "")
					card := r.card()
					r.github.Inject(fakehub.Fault{Reply: trouble()})
					r.press(card, buttons...)
					r.advance(12 * time.Minute)
					r.wantLastAction("not done: ", flow.Failed)
					notices := r.notices()
					if len(notices) != 1 {
						t.Fatalf("%d notices, want 1", len(notices))
					}
					r.wantText(notices[0].Text, "Could not")
					wantEqual(r, "what the notice replies to", notices[0].ReplyTo, card.ID)
				}, append(controlSettings(), "PAGER_QUIET_HOURS=23:00-06:00")...)
			})
		}
	}
}

func TestAJobWhoseDispatchGotNoAnswerIsUnknownUntilItAnswers(t *testing.T) {
	t.Parallel()
	for _, answers := range []bool{true, false} {
		withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			card := r.card()
			r.github.Inject(fakehub.Fault{Path: "*/dispatches", After: true, Reply: fakehub.BadGateway})
			r.press(card, "Draft")
			r.wantText(r.refresh(card).Text, "not known whether the job has started")
			r.wantLastAction("unknown: ", flow.Sleeping)
			if answers {
				r.sendControl(`{"type":"draft","item":%q,"text":"Thanks"}`, r.issueID(issue))
				r.wantLastAction("sent", flow.Succeeded)
			} else {
				r.advance(2 * time.Hour)
				r.wantLastAction("unknown: ", flow.Failed)
			}
		})
	}
}

func TestAnOutcomeStaysWithItsOwnRedStreak(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fakehub.Fault{
		"done":     {Method: "none"},
		"not done": {Method: "POST", Reply: fakehub.Status(403, `{"message":"This workflow run cannot be retried"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.github.Inject(fault)
				r.press(r.card(), "Rerun")
				r.wantText(r.card().Text, "Maintainer")
				for _, conclusion := range []string{"success", "failure", "success"} {
					r.waitIdle()
					r.repo.StartRun(fakehub.RunSpec{}).Finish(conclusion)
					if r.record(r.onlyItem()).Workflow.Newest.Number > 2 {
						r.wantNoText(r.card().Text, "pressed Rerun", "Could not")
					}
				}
			})
		})
	}
}

// onlyItem returns the item that the audit log's newest line is about.
func (r *rig) onlyItem() item.ID {
	log, err := r.Pager.Records.AuditLog(1)
	r.must(err)
	return log[0].Item
}

func TestAWaitingRerunIsDroppedOnceANewerRunExists(t *testing.T) {
	t.Parallel()
	for _, mode := range []fakehub.Mode{fakehub.Deliver, fakehub.Hold} {
		withPager(t, func(r *rig) {
			red := r.repo.StartRun(fakehub.RunSpec{})
			red.Finish("failure")
			card := r.card()
			fix := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
			r.press(card, "Rerun")
			r.advance(time.Minute)
			r.hook.SetMode(mode)
			r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
			fix()
			r.advance(5 * time.Minute)
			wantEqual(r, "attempts of the red run", red.State().Attempt, 1)
			r.wantText(r.refresh(card).Text, "Green again", "a newer run has started")
			r.wantLastAction("not done: ", flow.Failed)
		}, pollingOff)
	}
}

func TestMergeGoesOutOnlyIfTheChecksAreNoWorseThanConfirmSaid(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		said, then string // the state of a commit status at Confirm, and when the call goes out
		alsoFails  bool
		merges     bool
	}{
		{said: "success", then: "failure"},
		{said: "success", then: "pending"},
		{said: "pending", then: "failure"},
		{said: "failure", then: "failure", alsoFails: true},
		{said: "pending", then: "pending", merges: true},
		{said: "pending", then: "success", merges: true},
		{said: "failure", then: "failure", merges: true},
	} {
		for _, mode := range []fakehub.Mode{fakehub.Deliver, fakehub.Hold} {
			t.Run(fmt.Sprintf("%+v, hook mode %v", c, mode), func(t *testing.T) {
				withPager(t, func(r *rig) {
					p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
					p.SetStatus("ci/outside", c.said)
					card := r.card()
					r.press(card, "Merge")
					asked := r.refresh(card)
					r.hook.SetMode(mode)
					p.SetStatus("ci/outside", c.then)
					if c.alsoFails {
						p.SetCheck("lint", "failure")
					}
					r.waitIdle()
					r.pressStale(asked, "Confirm")
					r.advance(time.Minute)
					wantEqual(r, "merged", p.State().Merged, c.merges)
					if !c.merges {
						r.wantText(r.refresh(card).Text, map[string]string{"failure": "failing", "pending": "pending"}[c.then])
					}
				}, pollingOff)
			})
		}
	}
}

func TestNobodyIsOfferedToApproveTheirOwnPullRequest(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Mine"}).Comment("visitor", "Why?")
		r.wantButtons(r.card("Why?"), "Diff", "Merge", "Reply", "Later", "Done", "More", "Open")
	})
	withTeam(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "reviewer", Title: "Theirs"}).Comment("visitor", "Why?")
		r.wantText(r.pressAs(reviewer, r.card("Why?"), "Approve").Text, "their own pull request")
		r.wantNoCard("❓")
	})
}

func TestADoubleTapIsOneTap(t *testing.T) {
	t.Parallel()
	const quick = item.DoubleTap - 50*time.Millisecond
	for _, pair := range [][2]string{{"Deploy", "Confirm"}, {"Reject", "Cancel"}, {"Done", "Undo"}, {"Later", "1h"}} {
		t.Run(pair[0], func(t *testing.T) {
			withPager(t, func(r *rig) {
				actionCases()["deploy"].prepare(r)
				card := r.card()
				r.pressAfter(0, r.person, card, pair[0])
				first := r.telegram.Message(card.Chat, card.ID)
				r.wantText(r.pressAfter(quick, r.person, card, pair[1]).Text, "double tap")
				wantEqual(r, "the card", r.telegram.Message(card.Chat, card.ID).Text, first.Text)
				wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
				r.wantNoText(r.pressAfter(item.DoubleTap-quick, r.person, card, pair[1]).Text, "double tap")
				wantEqual(r, "a later press changes the card", r.refresh(card).Text != first.Text, true)
			})
		})
	}
	withTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.pressAfter(0, r.person, card, "Close")
		r.pressAfter(quick, teammate, card, "Completed")
		r.waitIdle()
		wantEqual(r, "another person's quick press closes it", issue.State().Closed, true)
	})
}

func TestNoRunKeepsTextThatCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		issue := r.repo.OpenIssue("visitor", "Title with key-one", "Body with key-two")
		comment := issue.Comment("visitor", "Comment with key-three")
		card := r.card("key-three")
		r.telegram.Reply(r.person, card, "@pager_bot what is this?")
		r.press(card, "Draft")
		r.sendControl(`{"type":"failed","item":%q,"text":"No idea"}`, r.issueID(issue))
		r.telegram.Reply(r.person, card, "My reply with key-four")
		r.press(card, "Post")
		r.waitIdle()
		issue.Edit("visitor", "Title", "Body")
		issue.EditComment("visitor", comment, "Comment")
		issue.DeleteComment("maintainer", issue.State().Comments[1].ID)
		r.waitIdle()
		var backup bytes.Buffer
		r.must(r.Pager.DB.Backup(&backup))
		for _, key := range []string{"key-one", "key-two", "key-three", "key-four"} {
			wantEqual(r, "the backup has "+key, bytes.Contains(backup.Bytes(), []byte(key)), false)
		}
	})
}

func TestAnUpdateThatWaitedOutAnOutageIsNotCalledRefused(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.openDependencyUpdate(r.repo, "success")
		card := r.card("left-pad")
		r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		r.press(card, "Merge", "Confirm")
		r.advance(2 * item.ActionTimeout)
		r.wantText(r.refresh(card).Text, "no pull request was merged", "acme/shop#1: GitHub answered 502")
		wantEqual(r, "notices", len(r.notices()), 1)
		r.wantNoText(r.visibleText(), "refused")
	}, pollingOff)
}
