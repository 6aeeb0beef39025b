package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

func TestAckNamesWhoIsOnIt(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.press(r.card("CI on main"), "Ack")
		r.wantButtons(r.card("Maintainer is on it"), "Rerun", "Later", "Ignore", "Done", "Open")
	})
}

func TestAPressIsAnsweredWhileGitHubHangsAndTheChatIsAtItsLimit(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		run := r.repo.StartRun(fakehub.RunSpec{})
		run.Finish("failure")
		card := r.card("CI on main", "build")
		fix := r.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
		r.telegram.Inject(fakegram.Fault{Method: "editMessageText", Times: 1, Effect: fakegram.Flood(10 * time.Second)})
		r.wantText(r.press(card, "Rerun").Text, "rerun")
		r.advance(11 * time.Second)
		r.wantText(r.refresh(card).Text, "⏳")
		r.wantButtons(card, "Open")
		fix()
		r.advance(time.Minute)
		wantEqual(r, "the attempt", run.State().Attempt, 2)
	})
}

func TestStrangersAndMadeUpPressesChangeNothing(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Guarded", "")
		card := r.card("Guarded")
		stranger := fakegram.User{ID: 666, Name: "Stranger"}
		r.wantText(r.pressAs(stranger, card, "Done").Text, "does not work for you")
		r.telegram.Reply(stranger, card, "post this")
		r.telegram.Say(stranger, mainChat, 0, "/inbox")
		r.telegram.AddChat(fakegram.Group(-99))
		r.telegram.Say(r.person, -99, 0, "/inbox")

		done, _ := card.Button(label(card, "Done"))
		for _, data := range []string{"", "x", "::::", done.Data[:20], done.Data[:26] + "merge:x", done.Data[:26] + "confirm:"} {
			r.answer(r.telegram.PressData(r.person, card, data))
		}
		wantEqual(r, "edits", r.refresh(card).Edits, 0)
		wantEqual(r, "messages", len(r.telegram.Shown(mainChat))+len(r.telegram.Shown(-99)), 1)
	})
}

func TestTwoPressesMakeOneAction(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		card := r.card("CI on main", "build")
		r.hook.SetMode(fakehub.Hold) // no webhook takes the button away
		r.pressStale(card, "Rerun")
		r.pressStale(card, "Rerun")
		r.advance(time.Minute)
		r.pressStale(card, "Rerun")
		r.advance(time.Minute)
		wantEqual(r, "reruns", len(r.github.Calls("POST", "*/rerun*")), 1)
	})
}

func TestCancelLeavesGitHubAlone(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Keep me", "")
		card := r.card("Keep me")
		r.press(card, "Close")
		asking := r.refresh(card)
		r.press(card, "Cancel")
		r.pressStale(asking, "Completed")
		r.wantButtons(card, "Reply", "Close", "Later", "Done", "More", "Open")
		wantEqual(r, "closed", issue.State().Closed, false)
	})
}

func TestAnActionSurvivesARestartOrLapses(t *testing.T) {
	t.Parallel()
	for away, closed := range map[time.Duration]bool{time.Minute: true, 10 * time.Minute: false, time.Hour: false} {
		t.Run(away.String(), func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Stale intent", "")
				card := r.card("Stale intent")
				r.network.Down(githubHost)
				r.press(card, "Close", "Completed")
				r.waitIdle()
				r.stop()
				r.advance(away)
				r.network.Up(githubHost)
				r.start()
				r.advance(time.Minute)
				wantEqual(r, "closed", issue.State().Closed, closed)
				if !closed {
					r.wantText(r.refresh(card).Text, "did not go out within ten minutes")
					r.wantButtons(card, "Reply", "Close", "Later", "Done", "More", "Open")
				}
			})
		})
	}
}

func TestPressesWorkAfterUpdateIDsRestartLowerAndASecondPollerLeaves(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Steady", "")
		card := r.card("Steady")
		for range 2 { // the same ids come twice
			r.advance(2 * time.Minute)
			r.must(r.telegram.RestartUpdateIDs(1))
			r.press(card, "Done", "Undo")
		}
		fix := r.telegram.Inject(fakegram.Fault{
			Method: "getUpdates", Effect: fakegram.Refuse(409, "Conflict: terminated by other getUpdates request"),
		})
		r.advance(5 * time.Minute)
		wantEqual(r, "healthy beside a second poller", r.health().OK, false)
		fix()
		r.advance(10 * time.Second)
		r.press(card, "Ignore")
		r.wantText(r.refresh(card).Text, "Ignored")
		r.advance(time.Minute)
		wantEqual(r, "healthy", r.health().OK, true)
	})
}

func TestReadOnlyHasNoButtonThatChangesGitHub(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Look only"})
		card := r.card("Look only")
		r.telegram.Reply(r.person, card, "thanks")
		r.wantButtons(card, "Diff", "Later", "Ignore", "Done", "Open")
		r.wantText(r.transcript(), "read-only")
	}, "PAGER_READ_ONLY=true")
}

func TestEveryActionIsInTheAuditLog(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Audited", "")
		audited := r.card("Audited")
		r.github.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: fakehub.Status(403, `{"message":"Locked down"}`)})
		r.press(audited, "Ignore", "Undo", "Close", "Completed", "Close", "Completed")
		r.waitIdle()
		entries, err := r.Pager.Records.AuditLog(records.All)
		r.must(err)
		var got []string
		for _, e := range entries {
			got = append(got, fmt.Sprint(e.Button, " ", card.AuditOutcome(e.Ending, e.Refused)))
			if e.By.ID != maintainerID || e.Target != issue.URL() || e.At.IsZero() {
				t.Errorf("the entry %+v does not say who, what and when", e)
			}
		}
		wantEqual(r, "the log",
			fmt.Sprintf("%q", got), `["close done" "close not done: GitHub says “Locked down”" "undo done" "ignore done"]`)
	})
}

func TestAnItemComesBackWithoutItsOldPrompt(t *testing.T) {
	t.Parallel()
	for _, button := range []string{"Reply", "Close"} {
		t.Run(button, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Question", "")
				r.press(r.card(), button)
				issue.Comment("maintainer", "Answered in the browser after all")
				r.restartAfter(3 * day)
				issue.Comment("visitor", "That did not help")
				r.wantButtons(r.card("That did not help"), "Reply", "Close", "Later", "Done", "More", "Open")
			})
		})
	}
}

func TestACardShowsWhatIsSaidWhileACommentWaitsForPost(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		card := r.card()
		r.telegram.Reply(r.person, card, "Try a restart.")
		r.advance(time.Minute)
		issue.Comment("passerby", "A restart wipes the data!")
		r.wantText(r.refresh(card).Text, "passerby")
	})
}

func TestOnesOwnApprovalMakesNoSoundAfterAnOldLater(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.press(r.card(), "Later", "1h")
		r.repo.SetRole("teammate", fakehub.Member)
		p.Comment("teammate", "I will look at it")
		r.advance(2 * time.Hour)
		p.Review("maintainer", fakehub.Approved, "")
		wantEqual(r, "the card is silent", r.card("Approved").Silent, true)
	})
}

func TestARefusedPressRedrawsItsCard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		id := r.issueID(r.repo.OpenIssue("visitor", "Stuck", ""))
		card := r.card("Stuck")
		before := r.record(id)
		r.press(card, "Close")
		r.waitIdle()
		// As after a crash between the edit and its record, once the question has lapsed.
		r.must(r.Pager.Records.Update(func(tx *store.Tx) error {
			return r.Pager.Records.Modify(tx, id, records.NoRender, func(rec *records.Record) { *rec = before })
		}))
		r.press(card, "Cancel")
		r.wantButtons(card, "Reply", "Close", "Later", "Done", "More", "Open")
	})
}
