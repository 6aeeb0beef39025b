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
	r.settle()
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

// ended fails unless the newest action's line in the audit log begins with a text,
// and its run has a status.
func (r *rig) ended(audit string, status flow.Status) {
	r.t.Helper()
	line, run := r.lastAction()
	if !strings.HasPrefix(line, audit) || run.Status != status {
		r.t.Errorf("the audit log says %q and the run is %s, want %q and %s", line, run.Status, audit, status)
	}
}

// notices returns the messages that sound for the maintainer about an action of theirs.
func (r *rig) notices() (all []fakegram.Message) {
	r.settle()
	for _, m := range r.telegram.Shown(stageChat) {
		if len(m.Buttons) == 0 && !m.Silent && strings.Contains(m.HTML, fmt.Sprint("tg://user?id=", stageUser)) {
			all = append(all, m)
		}
	}
	return all
}

// downFrom has GitHub answer 502 to a deed's call and to all that follows, until
// mend is called. With carriedOut that one call has its effect all the same.
func (r *rig) downFrom(d deed, carriedOut bool) (mend func()) {
	mends := make(chan func(), 1)
	r.github.Inject(fakehub.Fault{Method: d.method, Path: d.path, Times: 1, After: carriedOut, Reply: func(w http.ResponseWriter, req *http.Request) {
		mends <- r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		fakehub.BadGateway(w, req)
	}})
	return func() { (<-mends)() }
}

func TestAnActionWithoutAnAnswerIsUnknownUntilAReadSettlesIt(t *testing.T) {
	t.Parallel()
	for name, d := range deeds() {
		for _, carriedOut := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, carried out: %t", name, carriedOut), func(t *testing.T) {
				play(t, func(r *rig) {
					buttons, happened := d.prepare(r)
					card := r.card()
					r.hook.SetMode(fakehub.Hold)
					mend := r.downFrom(d, carriedOut)
					r.press(card, buttons...)
					r.pass(12 * time.Minute)
					r.says(r.now(card).Text, "it is not known whether that worked")
					r.hides(r.readable(), "Could not")
					r.ended("unknown: ", flow.Sleeping)
					equal(r, "notices", len(r.notices()), 1)

					mend()
					r.pass(11 * time.Minute)
					equal(r, "times it happened", happened(), times(carriedOut))
					equal(r, "notices", len(r.notices()), 1)
					if carriedOut {
						r.says(r.now(card).Text, "☑️")
						r.hides(r.now(card).Text, "Post this")
						r.ended("done", flow.Succeeded)
					} else {
						r.says(r.now(card).Text, "Could not")
						r.ended("not done: ", flow.Failed)
					}
					r.noCard("flow failed")
				}, unpolled)
			})
		}
	}
}

func TestAWebhookSettlesAnUnknownOutcomeWhileGitHubStaysDown(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"close an issue", "comment", "approve", "merge", "rerun", "dismiss a code alert"} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				d := deeds()[name]
				buttons, _ := d.prepare(r)
				card := r.card()
				r.hook.SetMode(fakehub.Hold)
				r.downFrom(d, true)
				r.press(card, buttons...)
				r.pass(time.Hour)
				r.ended("unknown: ", flow.Sleeping)
				r.hook.Release()
				r.ended("done", flow.Succeeded)
				r.hides(r.now(card).Text, "not known", "Post this")
			}, unpolled)
		})
	}
}

func TestACloseWithoutAnAnswerIsDoneThoughSomeoneHasReopenedIt(t *testing.T) {
	t.Parallel()
	for _, outage := range []time.Duration{time.Minute, 2 * item.ActionTimeout} {
		play(t, func(r *rig) {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			r.hook.SetMode(fakehub.Hold)
			mend := r.downFrom(deeds()["close an issue"], true)
			r.press(r.card("A bug"), "Close", "Confirm")
			r.pass(outage)
			issue.Reopen("visitor")

			mend()
			r.pass(time.Hour)
			r.ended("done", flow.Succeeded)
			equal(r, "it was closed again", issue.State().Closed, false)
		}, unpolled)
	}
}

func TestPostingAgainLooksFirst(t *testing.T) {
	t.Parallel()
	for name, again := range map[string]func(*rig, fakegram.Message){
		"the text left on the card": func(*rig, fakegram.Message) {},
		"the same text typed again": func(r *rig, card fakegram.Message) {
			r.press(card, "Cancel")
			r.telegram.Reply(r.person, card, "Thanks!")
		},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				d := deeds()["comment"]
				_, comments := d.prepare(r)
				card := r.card()
				r.hook.SetMode(fakehub.Hold)
				mend := r.downFrom(d, true)
				r.press(card, "Post")
				r.pass(time.Hour)
				again(r, card)
				r.settle()
				mend()
				r.press(card, "Post")
				r.ended("done", flow.Succeeded)
				r.pass(time.Hour)
				equal(r, "comments", comments(), 1)

				r.telegram.Reply(r.person, card, "Thanks!")
				r.press(card, "Post")
				r.settle()
				equal(r, "comments after the same words are posted on purpose", comments(), 2)
			}, unpolled)
		})
	}
}

func TestARunThatIsStoppedDuringItsCallFindsOutWhatBecameOfIt(t *testing.T) {
	t.Parallel()
	for name, d := range deeds() {
		for _, carriedOut := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, carried out: %t", name, carriedOut), func(t *testing.T) {
				play(t, func(r *rig) {
					buttons, happened := d.prepare(r)
					card := r.card()
					r.hook.SetMode(fakehub.Hold)
					r.github.Inject(fakehub.Fault{Method: d.method, Path: d.path, Times: 1, After: carriedOut, Reply: fakehub.Hang})
					r.press(card, buttons...)
					_, run := r.lastAction()
					r.must(r.Pager.Engine.Stop(run.ID))
					r.hides(r.now(card).Text, "Could not")
					r.pass(time.Minute)
					equal(r, "times it happened", happened(), times(carriedOut))
					if carriedOut {
						r.ended("done", flow.Stopped)
						r.hides(r.now(card).Text, "Could not", "not known", "Post this")
					} else {
						r.ended("not done: it was stopped", flow.Stopped)
					}
					equal(r, "notices", len(r.notices()), 0)
				}, unpolled)
			})
		}
	}
}

func TestARefusedActionsRunFailsAndRetryingItDoesNothing(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.github.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: fakehub.Status(422, `{"message":"Validation Failed"}`)})
		r.press(r.card(), "Close", "Confirm")
		r.ended("not done: ", flow.Failed)
		_, run := r.lastAction()
		r.must(r.Pager.Engine.Retry(run.ID))
		r.ended("not done: ", flow.Failed)
		equal(r, "it is closed", issue.State().Closed, false)
		equal(r, "messages", len(r.telegram.Shown(stageChat)), 1)
	})
}

func TestAnActionThatWaitsSaysWhyAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	for _, buttons := range [][]string{{"Close", "Confirm"}, {"Draft"}} {
		t.Run(buttons[0], func(t *testing.T) {
			playControlled(t, func(r *rig, _ *fakehub.Repo) {
				r.repo.OpenIssue("visitor", "A bug", "")
				card := r.card()
				mend := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
				r.press(card, buttons...)
				r.pass(time.Minute)
				r.says(r.now(card).Text, "⏳", "Waiting to try again: GitHub answered 502")
				r.offers(card, "Cancel", "Open")
				r.says(r.press(card, "Cancel").Text, "Cancelling")
				r.says(r.now(card).Text, "Could not", "it was stopped")
				r.ended("not done: it was stopped", flow.Stopped)
				mend()
				r.pass(time.Hour)
				equal(r, "writes to GitHub", r.writes(), 0)
				equal(r, "sounds", r.sounds(), 1)
			})
		})
	}
}

func TestWhoeverConfirmedHearsThatPagerGaveUpEvenInQuietHours(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]func() http.HandlerFunc{
		"an outage":         func() http.HandlerFunc { return fakehub.BadGateway },
		"a long rate limit": func() http.HandlerFunc { return fakehub.PrimaryLimit(http.StatusForbidden, time.Now().Add(time.Hour)) },
	} {
		for _, buttons := range [][]string{{"Close", "Confirm"}, {"Draft"}} {
			t.Run(name+" and "+buttons[0], func(t *testing.T) {
				play(t, func(r *rig) {
					r.addControlRepo()
					r.repo.OpenIssue("visitor", "A bug", "")
					card := r.card()
					r.github.Inject(fakehub.Fault{Reply: trouble()})
					r.press(card, buttons...)
					r.pass(12 * time.Minute)
					r.ended("not done: ", flow.Failed)
					notices := r.notices()
					if len(notices) != 1 {
						t.Fatalf("%d notices, want 1", len(notices))
					}
					r.says(notices[0].Text, "Could not")
					equal(r, "what the notice replies to", notices[0].ReplyTo, card.ID)
				}, append(controlled(), "PAGER_QUIET_HOURS=23:00-06:00")...)
			})
		}
	}
}

func TestAJobWhoseDispatchGotNoAnswerIsUnknownUntilItAnswers(t *testing.T) {
	t.Parallel()
	for _, answers := range []bool{true, false} {
		playControlled(t, func(r *rig, _ *fakehub.Repo) {
			issue := r.repo.OpenIssue("visitor", "A bug", "")
			card := r.card()
			r.github.Inject(fakehub.Fault{Path: "*/dispatches", After: true, Reply: fakehub.BadGateway})
			r.press(card, "Draft")
			r.says(r.now(card).Text, "not known whether the job has started")
			r.ended("unknown: ", flow.Sleeping)
			if answers {
				r.tell(`{"type":"draft","item":%q,"text":"Thanks"}`, r.issueID(issue))
				r.ended("sent", flow.Succeeded)
			} else {
				r.pass(2 * time.Hour)
				r.ended("unknown: ", flow.Failed)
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
			play(t, func(r *rig) {
				r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
				r.github.Inject(fault)
				r.press(r.card(), "Rerun")
				r.says(r.card().Text, "Maintainer")
				for _, conclusion := range []string{"success", "failure", "success"} {
					r.settle()
					r.repo.StartRun(fakehub.RunSpec{}).Finish(conclusion)
					if r.record(r.onlyItem()).Workflow.Newest.Number > 2 {
						r.hides(r.card().Text, "pressed Rerun", "Could not")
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
		play(t, func(r *rig) {
			red := r.repo.StartRun(fakehub.RunSpec{})
			red.Finish("failure")
			card := r.card()
			mend := r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
			r.press(card, "Rerun")
			r.pass(time.Minute)
			r.hook.SetMode(mode)
			r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
			mend()
			r.pass(5 * time.Minute)
			equal(r, "attempts of the red run", red.State().Attempt, 1)
			r.says(r.now(card).Text, "Green again", "a newer run has started")
			r.ended("not done: ", flow.Failed)
		}, unpolled)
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
				play(t, func(r *rig) {
					p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
					p.SetStatus("ci/outside", c.said)
					card := r.card()
					r.press(card, "Merge")
					asked := r.now(card)
					r.hook.SetMode(mode)
					p.SetStatus("ci/outside", c.then)
					if c.alsoFails {
						p.SetCheck("lint", "failure")
					}
					r.settle()
					r.pressStale(asked, "Confirm")
					r.pass(time.Minute)
					equal(r, "merged", p.State().Merged, c.merges)
					if !c.merges {
						r.says(r.now(card).Text, map[string]string{"failure": "failing", "pending": "pending"}[c.then])
					}
				}, unpolled)
			})
		}
	}
}

func TestNobodyIsOfferedToApproveTheirOwnPullRequest(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Mine"}).Comment("visitor", "Why?")
		r.offers(r.card("Why?"), "Merge", "Reply", "Close", "Later", "Ignore", "Done", "Open")
	})
	playTeam(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "reviewer", Title: "Theirs"}).Comment("visitor", "Why?")
		r.says(r.pressAs(reviewer, r.card("Why?"), "Approve").Text, "their own pull request")
		r.noCard("❓")
	})
}

// tap presses a button after a time, without letting a second pass first.
func (r *rig) tap(after time.Duration, who fakegram.User, card fakegram.Message, words string) fakegram.Answer {
	r.t.Helper()
	r.pass(after)
	id, err := r.telegram.Press(who, card, label(r.telegram.Message(card.Chat, card.ID), words))
	r.must(err)
	return r.answer(id)
}

func TestADoubleTapIsOneTap(t *testing.T) {
	t.Parallel()
	const quick = item.DoubleTap - 50*time.Millisecond
	for _, pair := range [][2]string{{"Deploy", "Confirm"}, {"Reject", "Cancel"}, {"Done", "Undo"}, {"Later", "1h"}} {
		t.Run(pair[0], func(t *testing.T) {
			play(t, func(r *rig) {
				deeds()["deploy"].prepare(r)
				card := r.card()
				r.tap(0, r.person, card, pair[0])
				first := r.telegram.Message(card.Chat, card.ID)
				r.says(r.tap(quick, r.person, card, pair[1]).Text, "double tap")
				equal(r, "the card", r.telegram.Message(card.Chat, card.ID).Text, first.Text)
				equal(r, "writes to GitHub", r.writes(), 0)
				r.hides(r.tap(item.DoubleTap-quick, r.person, card, pair[1]).Text, "double tap")
				equal(r, "a later press changes the card", r.now(card).Text != first.Text, true)
			})
		})
	}
	playTeam(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.tap(0, r.person, card, "Close")
		r.tap(quick, teammate, card, "Confirm")
		r.settle()
		equal(r, "another person's quick Confirm closes it", issue.State().Closed, true)
	})
}

func TestNoRunKeepsTextThatCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		issue := r.repo.OpenIssue("visitor", "Title with key-one", "Body with key-two")
		comment := issue.Comment("visitor", "Comment with key-three")
		card := r.card("key-three")
		r.telegram.Reply(r.person, card, "@pager_bot what is this?")
		r.press(card, "Draft")
		r.tell(`{"type":"failed","item":%q,"text":"No idea"}`, r.issueID(issue))
		r.telegram.Reply(r.person, card, "My reply with key-four")
		r.press(card, "Post")
		r.settle()
		issue.Edit("visitor", "Title", "Body")
		issue.EditComment("visitor", comment, "Comment")
		issue.DeleteComment("maintainer", issue.State().Comments[1].ID)
		r.settle()
		var backup bytes.Buffer
		r.must(r.Pager.DB.Backup(&backup))
		for _, key := range []string{"key-one", "key-two", "key-three", "key-four"} {
			equal(r, "the backup has "+key, bytes.Contains(backup.Bytes(), []byte(key)), false)
		}
	})
}
