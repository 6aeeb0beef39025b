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

func TestLaterBringsANewCardAtTheChosenTime(t *testing.T) {
	t.Parallel()
	// The bubble's clock starts at midnight UTC, which is 09:00 in Tokyo.
	for choice, wait := range map[string]time.Duration{"1h": time.Hour, "4h": 4 * time.Hour, "tomorrow": 24*time.Hour - 7*time.Minute} {
		t.Run(choice, func(t *testing.T) {
			play(t, func(r *rig) {
				r.repo.OpenIssue("visitor", "Not now", "")
				r.pass(7 * time.Minute) // off the cron line
				old := r.card("Not now")
				r.press(old, "Later", choice)
				r.offers(old, "Undo", "Open")
				r.down()
				r.up()
				r.pass(wait - 10*time.Second)
				equal(r, "sounds just before the time", r.sounds(), 1)
				r.pass(10 * time.Second)
				equal(r, "sounds", r.sounds(), 2)
				equal(r, "the new card's topic", r.card("Not now").Topic, old.Topic)
				equal(r, "the old card is deleted", r.now(old).Deleted, true)
			}, "PAGER_TIMEZONE=Asia/Tokyo")
		})
	}
}

func TestOnlyNewsOverridesDoneAndLater(t *testing.T) {
	t.Parallel()
	for _, button := range []string{"Done", "Later"} {
		t.Run(button, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Aside", "")
				r.hook.SetMode(fakehub.Hold)
				issue.Comment("visitor", "older")
				late := r.hook.TakeHeld()[0]
				r.hook.Release()
				issue.Comment("visitor", "shown")
				r.press(r.card("shown"), button)

				r.hook.Send(late)
				issue.Label("maintainer", "bug")
				issue.Comment("stale[bot]", "beep")
				equal(r, "sounds after old facts", r.sounds(), 1)
				r.pass(records.SoundGap)
				issue.Comment("visitor", "newer")
				equal(r, "the card after news is silent", r.card("newer").Silent, false)
				equal(r, "sounds", r.sounds(), 2)
			}, "PAGER_LATER=1h")
		})
	}
}

func TestDoneDoesNotCoverNewsThatTheCardHadNotShown(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Racing", "")
		seen := r.card("Racing")
		issue.Comment("visitor", "It also loses data")
		r.says(r.pressStale(seen, "Done").Text, "changed")
		r.offers(r.card("It also loses data"), "Reply", "Close", "Later", "Ignore", "Done", "Open")
	})
}

func TestIgnoreStaysQuietUntilUndo(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Noise", "")
		card := r.card("Noise")
		r.press(card, "Ignore")
		r.away(100 * day)
		issue.Comment("visitor", "+1")
		r.offers(card, "Undo", "Open")
		r.press(card, "Undo")
		equal(r, "the card", r.card("+1").ID, card.ID)
		equal(r, "sounds", r.sounds(), 1)
	})
}

func TestOnlyANewRedStreakBringsANewCard(t *testing.T) {
	t.Parallel()
	for _, button := range []string{"Ack", "Ignore", "Later"} {
		t.Run(button, func(t *testing.T) {
			play(t, func(r *rig) {
				run := func(conclusion string) { r.repo.StartRun(fakehub.RunSpec{}).Finish(conclusion) }
				run("failure")
				r.press(r.card("CI on main"), button)
				r.pass(20 * time.Minute)
				run("failure")
				run("cancelled")
				equal(r, "sounds in one streak", r.sounds(), 1)
				run("success")
				run("failure")
				r.offers(r.card("CI on main", "run 5"), "Rerun", "Ack", "Later", "Ignore", "Done", "Open")
				equal(r, "sounds", r.sounds(), 2)
			}, "PAGER_LATER=1h")
		})
	}
}

func TestAckNamesWhoIsOnIt(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		r.press(r.card("CI on main"), "Ack")
		r.offers(r.card("Maintainer is on it"), "Rerun", "Later", "Ignore", "Done", "Open")
	})
}

func TestAPressIsAnsweredWhileGitHubHangsAndTheChatIsAtItsLimit(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		run := r.repo.StartRun(fakehub.RunSpec{})
		run.Finish("failure")
		card := r.card("CI on main", "build")
		mend := r.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
		r.telegram.Inject(fakegram.Fault{Method: "editMessageText", Times: 1, Effect: fakegram.Flood(10 * time.Second)})
		r.says(r.press(card, "Rerun").Text, "rerun")
		r.pass(11 * time.Second)
		r.says(r.now(card).Text, "⏳")
		r.offers(card, "Open")
		mend()
		r.pass(time.Minute)
		equal(r, "the attempt", run.State().Attempt, 2)
	})
}

func TestStrangersAndMadeUpPressesChangeNothing(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Guarded", "")
		card := r.card("Guarded")
		stranger := fakegram.User{ID: 666, Name: "Stranger"}
		r.says(r.pressAs(stranger, card, "Done").Text, "does not work for you")
		r.telegram.Reply(stranger, card, "post this")
		r.telegram.Say(stranger, stageChat, 0, "/inbox")
		r.telegram.AddChat(fakegram.Group(-99))
		r.telegram.Say(r.person, -99, 0, "/inbox")

		done, _ := card.Button(label(card, "Done"))
		for _, data := range []string{"", "x", "::::", done.Data[:20], done.Data[:26] + "merge:x", done.Data[:26] + "confirm:"} {
			r.answer(r.telegram.PressData(r.person, card, data))
		}
		equal(r, "edits", r.now(card).Edits, 0)
		equal(r, "messages", len(r.telegram.Shown(stageChat))+len(r.telegram.Shown(-99)), 1)
	})
}

func TestTwoPressesMakeOneAction(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure")
		card := r.card("CI on main", "build")
		r.hook.SetMode(fakehub.Hold) // no webhook takes the button away
		r.pressStale(card, "Rerun")
		r.pressStale(card, "Rerun")
		r.pass(time.Minute)
		r.pressStale(card, "Rerun")
		r.pass(time.Minute)
		equal(r, "reruns", len(r.github.Calls("POST", "*/rerun*")), 1)
	})
}

func TestCancelLeavesGitHubAlone(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Keep me", "")
		card := r.card("Keep me")
		r.press(card, "Close")
		asking := r.now(card)
		r.press(card, "Cancel")
		r.pressStale(asking, "Confirm")
		r.offers(card, "Reply", "Close", "Later", "Ignore", "Done", "Open")
		equal(r, "closed", issue.State().Closed, false)
	})
}

func TestAnActionSurvivesARestartOrLapses(t *testing.T) {
	t.Parallel()
	for away, closed := range map[time.Duration]bool{time.Minute: true, 10 * time.Minute: false, time.Hour: false} {
		t.Run(away.String(), func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Stale intent", "")
				card := r.card("Stale intent")
				r.network.Down(githubHost)
				r.press(card, "Close", "Confirm")
				r.settle()
				r.down()
				r.pass(away)
				r.network.Up(githubHost)
				r.up()
				r.pass(time.Minute)
				if equal(r, "closed", issue.State().Closed, closed); !closed {
					r.says(r.now(card).Text, "did not go out within ten minutes")
					r.offers(card, "Reply", "Close", "Later", "Ignore", "Done", "Open")
				}
			})
		})
	}
}

func TestPressesWorkAfterUpdateIDsRestartLowerAndASecondPollerLeaves(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Steady", "")
		card := r.card("Steady")
		for range 2 { // the same ids come twice
			r.pass(2 * time.Minute)
			r.must(r.telegram.RestartUpdateIDs(1))
			r.press(card, "Done", "Undo")
		}
		mend := r.telegram.Inject(fakegram.Fault{
			Method: "getUpdates", Effect: fakegram.Refuse(409, "Conflict: terminated by other getUpdates request"),
		})
		r.pass(5 * time.Minute)
		equal(r, "healthy beside a second poller", r.health().OK, false)
		mend()
		r.pass(10 * time.Second)
		r.press(card, "Ignore")
		r.says(r.now(card).Text, "Ignored")
		r.pass(time.Minute)
		equal(r, "healthy", r.health().OK, true)
	})
}

func TestReadOnlyHasNoButtonThatChangesGitHub(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "Look only"})
		card := r.card("Look only")
		r.telegram.Reply(r.person, card, "thanks")
		r.offers(card, "Later", "Ignore", "Done", "Open")
		r.says(r.transcript(), "read-only")
	}, "PAGER_READ_ONLY=true")
}

func TestEveryActionIsInTheAuditLog(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Audited", "")
		audited := r.card("Audited")
		r.github.Inject(fakehub.Fault{Method: "PATCH", Times: 1, Reply: fakehub.Status(403, `{"message":"Locked down"}`)})
		r.press(audited, "Ignore", "Undo", "Close", "Confirm", "Close", "Confirm")
		r.settle()
		entries, err := r.Pager.Records.AuditLog(records.All)
		r.must(err)
		var got []string
		for _, e := range entries {
			got = append(got, fmt.Sprint(e.Button, " ", card.AuditOutcome(e.Ending, e.Refused)))
			if e.By.ID != stageUser || e.Target != issue.URL() || e.At.IsZero() {
				t.Errorf("the entry %+v does not say who, what and when", e)
			}
		}
		equal(r, "the log", fmt.Sprintf("%q", got), `["close done" "close not done: GitHub says “Locked down”" "undo done" "ignore done"]`)
	})
}

func TestAnItemComesBackWithoutItsOldQuestion(t *testing.T) {
	t.Parallel()
	for _, button := range []string{"Reply", "Close"} {
		t.Run(button, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Question", "")
				r.press(r.card(), button)
				issue.Comment("maintainer", "Answered in the browser after all")
				r.away(3 * day)
				issue.Comment("visitor", "That did not help")
				r.offers(r.card("That did not help"), "Reply", "Close", "Later", "Ignore", "Done", "Open")
			})
		})
	}
}

func TestACardShowsWhatIsSaidWhileACommentWaitsForPost(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Question", "")
		card := r.card()
		r.telegram.Reply(r.person, card, "Try a restart.")
		r.pass(time.Minute)
		issue.Comment("passerby", "A restart wipes the data!")
		r.says(r.now(card).Text, "passerby")
	})
}

func TestOnesOwnApprovalMakesNoSoundAfterAnOldLater(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.press(r.card(), "Later", "1h")
		p.Comment("maintainer", "I will look at it")
		r.pass(2 * time.Hour)
		p.Review("maintainer", fakehub.Approved, "")
		equal(r, "the card is silent", r.card("Approved").Silent, true)
	})
}

func TestARefusedPressRedrawsItsCard(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		id := r.issueID(r.repo.OpenIssue("visitor", "Stuck", ""))
		card := r.card("Stuck")
		before := r.record(id)
		r.press(card, "Close")
		r.settle()
		// As after a crash between the edit and its record, once the question has lapsed.
		r.must(r.Pager.Records.Update(func(tx *store.Tx) error {
			return r.Pager.Records.Modify(tx, id, records.NoRender, func(rec *records.Record) { *rec = before })
		}))
		r.press(card, "Cancel")
		r.offers(card, "Reply", "Close", "Later", "Ignore", "Done", "Open")
	})
}
