package e2e

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// The schedule's own rules are tested in its package. These tests are of what it
// does with real cards.

func TestACardThatIsRefusedCostsOnlyItselfAndIsDueAgainUnchanged(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		_, first := r.openAndSnooze("Alpha")
		issue, second := r.openAndSnooze("Bravo")
		_, third := r.openAndSnooze("Charlie")
		id := r.issueID(issue)
		r.advance(50 * time.Minute)
		before := r.record(id)
		fix := r.refuseTelegram("sendMessage", "Bravo", `can't parse entities: Unsupported start tag "Bravo" at byte offset 9`)

		r.advance(40 * time.Minute)
		wantEqual(r, "the others are back", r.refresh(first).Deleted && r.refresh(third).Deleted, true)
		wantEqual(r, "the refused one is back", r.refresh(second).Deleted, false)
		if after := r.record(id); !reflect.DeepEqual(after, before) {
			t.Errorf("the record changed:\n%+v\n%+v", before, after)
		}
		report := r.health()
		wantEqual(r, "what failed", report.Failure.What, "later "+string(id))
		r.wantText(report.Failure.Error, "Bad Request: can't parse entities")
		r.wantText(r.logs.String(), `msg="The schedule failed at" step=later item=`+string(id))
		wantEqual(r, "the item's text is logged or reported", strings.Contains(r.logs.String()+report.Text(), "Bravo"), false)
		if !report.Schedule.Before(before.Due.At.Truncate(time.Second)) {
			t.Errorf("a run that failed noted its time, %v", report.Schedule)
		}

		fix()
		r.advance(15 * time.Minute)
		wantEqual(r, "the refused one is back", r.refresh(second).Deleted, true)
		r.stop()
		r.start()
		after := r.health()
		wantEqual(r, "the last failure", *after.Failure, *report.Failure)
		wantEqual(r, "a run has completed since", after.Schedule.After(report.Failure.At), true)
	}, laterInAnHour)
}

func TestATopicWhoseFirstMessageFailedIsReused(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		_, old := r.openAndSnooze("Homeless")
		r.telegram.DeleteTopic(mainChat, old.Topic)
		fix := r.telegram.Inject(fakegram.Fault{
			Method: "sendMessage", When: func(p fakegram.Params) bool { return p.Int("message_thread_id") != old.Topic },
			Effect: fakegram.Refuse(400, "Bad Request: no"),
		})
		r.advance(2 * time.Hour)
		fix()
		r.advance(15 * time.Minute)
		r.card("Homeless")
		wantEqual(r, "topics ever made", len(r.telegram.Topics(mainChat)), 2)
	}, laterInAnHour)
}

func TestTheWorstPathToACardFitsInEightCalls(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		_, old := r.openAndSnooze("Unlucky")
		r.telegram.DeleteTopic(mainChat, old.Topic)
		r.refuseTelegram("sendMessage", "parse_mode", "can't parse entities: no")
		r.telegram.Inject(fakegram.Fault{
			Method: "sendMessage", Effect: fakegram.Refuse(400, "Bad Request: BUTTON_URL_INVALID"),
			When: func(p fakegram.Params) bool { return p.Int("message_thread_id") != old.Topic && containing(`"url"`)(p) },
		})
		before := len(r.telegram.Writes())
		r.advance(time.Hour)
		r.card("Unlucky")
		var path []string
		for _, call := range r.telegram.Writes()[before:] {
			path = append(path, fmt.Sprint(call.Method, " ", call.Code))
		}
		r.wantText(strings.Join(path, ", "),
			"sendMessage 400, sendMessage 400, editForumTopic 400, createForumTopic 200, sendMessage 400, sendMessage 200")
		if f := r.health().Failure; f != nil {
			t.Errorf("the run failed: %+v", f)
		}
	}, laterInAnHour)
}

func TestWhatDoesNotFitInARunWaitsAndIsNoFailure(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for i := range 12 {
			r.openAndSnooze(fmt.Sprint("Number ", i, "."))
		}
		r.restartAfter(2 * time.Hour)
		if back := r.soundCount() - 12; back == 0 || back > 8 {
			t.Errorf("%d came back in a run of 16 calls, at two calls each", back)
		}
		r.advance(3 * time.Hour)
		wantEqual(r, "sounds", r.soundCount(), 24)
		wantEqual(r, "a run failed", r.health().Failure != nil, false)
	}, laterInAnHour, "PAGER_SCHEDULE_CALLS=16")
}

func TestWaitingOnTelegramsLimitIsNoFailure(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		_, old := r.openAndSnooze("Patient")
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.Flood(time.Minute)})
		r.advance(time.Hour + 2*time.Minute)
		wantEqual(r, "it is back before the next run", r.refresh(old).Deleted, true)
		wantEqual(r, "a run failed", r.health().Failure != nil, false)
	}, laterInAnHour)
}

func TestAFailedFollowUpIsRetriedAndTheCardIsNotSentAgain(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue, old := r.openAndSnooze("Once")
		fix := r.refuseTelegram("deleteMessage", "", "not now")
		r.advance(time.Hour + time.Minute)
		wantEqual(r, "what failed", r.health().Failure.What, "later "+string(r.issueID(issue)))
		r.advance(time.Hour)
		wantEqual(r, "what failed", r.health().Failure.What, "renames "+string(r.issueID(issue)))
		wantEqual(r, "sounds", r.soundCount(), 2)

		fix()
		r.telegram.DeleteMessage(mainChat, old.ID) // a target that is gone counts as done
		r.advance(15 * time.Minute)
		report := r.health()
		wantEqual(r, "a run has completed since", report.Schedule.After(report.Failure.At), true)
		wantEqual(r, "a render is pending", r.record(r.issueID(issue)).Pending != nil, false)
	}, laterInAnHour)
}

func TestARefusedRenameIsMadeByTheSchedule(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Stubborn", "")
		card := r.card("Stubborn")
		fix := r.refuseTelegram("editForumTopic", "", "not enough rights to edit the topic")
		issue.Close("maintainer")
		r.advance(16 * time.Minute)
		wantEqual(r, "what failed", r.health().Failure.What, "renames "+string(r.issueID(issue)))
		wantEqual(r, "tries", len(r.telegram.Calls("editForumTopic")), 2)
		fix()
		r.advance(15 * time.Minute)
		wantEqual(r, "the topic", r.topic(card).Name, "✅ shop#1 Stubborn")
	})
}

func TestRedeliveriesRunWhileTelegramHangsOnEveryCall(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for i := range 30 {
			r.openAndSnooze(fmt.Sprint("Number ", i, "."))
		}
		r.stop()
		missed := r.repo.OpenIssue("visitor", "Missed", "")
		r.telegram.Inject(fakegram.Fault{Effect: fakegram.Hang()})
		r.advance(2 * time.Hour)
		r.start()
		r.advance(time.Minute)
		wantEqual(r, "the missed issue is stored", r.record(r.issueID(missed)).ID, r.issueID(missed))
	}, laterInAnHour)
}

func TestItemsThatKeepFailingStarveNoOther(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for i := range 10 {
			r.openAndSnooze(fmt.Sprint("Cursed ", i, "."))
		}
		_, healthy := r.openAndSnooze("Healthy")
		r.refuseTelegram("sendMessage", "Cursed", "no")
		r.restartAfter(2 * time.Hour)
		r.advance(6 * time.Hour)
		wantEqual(r, "the healthy one is back", r.refresh(healthy).Deleted, true)
		if tries := len(r.telegram.Calls("sendMessage")) - 12; tries > 25*10 {
			t.Errorf("%d tries in 25 runs of 10 calls", tries)
		}
	}, laterInAnHour, "PAGER_SCHEDULE_CALLS=10")
}

func TestAnItemChangedWhileTheRunShowsItEndsRightWithOneLiveCard(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change  func(*rig, *fakehub.Issue, fakegram.Message)
		buttons []string
	}{
		"closed": {func(_ *rig, i *fakehub.Issue, _ fakegram.Message) { i.Close("maintainer") }, []string{"Open"}},
		"commented on": {
			func(_ *rig, i *fakehub.Issue, _ fakegram.Message) { i.Comment("visitor", "news") },
			[]string{"Reply", "Close", "Later", "Done", "More", "Open"},
		},
		"pressed": {
			func(r *rig, _ *fakehub.Issue, old fakegram.Message) { r.pressStale(old, "Done") },
			[]string{"Reply", "Close", "Undo", "More", "Open"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Contested", "")
				open := r.card("Contested")
				r.press(open, "Later")
				r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: slow(10 * time.Second)})
				r.advance(time.Hour + 2*time.Second)
				c.change(r, issue, open)
				r.advance(time.Minute)
				r.wantButtons(r.card("Contested"), c.buttons...)
				wantEqual(r, "sounds", r.soundCount(), 2)
			}, laterInAnHour)
		})
	}
}

func TestTheSweepForgetsOnlyWhatHasExpired(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		settled, open := r.repo.OpenIssue("visitor", "Settled", ""), r.repo.OpenIssue("visitor", "Open", "")
		r.press(r.card("Settled"), "Close", "Completed")
		guid := r.hook.Deliveries()[1].GUID
		kept := func(days int) string {
			r.restartAfter(time.Duration(days) * day)
			receipt, err := records.Read(r.Pager.Records, func(tx *store.Tx) (bool, error) {
				return r.Pager.Records.WasSeen(tx, "webhook "+guid)
			})
			r.must(err)
			audit, err := r.Pager.Records.AuditLog(records.All)
			r.must(err)
			return fmt.Sprint(receipt, r.record(r.issueID(settled)).ID != "", len(audit) > 0, r.record(r.issueID(open)).ID != "")
		}
		const what = "the receipt, the settled item, the audit log and the open item are kept"
		wantEqual(r, what+" on day 7", kept(7), "true true true true")
		wantEqual(r, what+" on day 29", kept(22), "false true true true")
		wantEqual(r, what+" on day 31", kept(2), "false false true true")
		wantEqual(r, what+" on day 366", kept(335), "false false false true")
	})
}

func TestARedWorkflowWaitsOutItsGrace(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		flaky, broken := r.repo.StartRun(fakehub.RunSpec{Workflow: "Flaky"}), r.repo.StartRun(fakehub.RunSpec{Workflow: "Broken"})
		flaky.Finish("failure")
		broken.Finish("failure")
		r.advance(6 * time.Minute)
		flaky.Rerun("maintainer")
		flaky.Finish("success")
		r.wantNoCard("on main")
		r.advance(time.Minute + 10*time.Second)
		r.card("Broken on main", "build")
		r.wantNoCard("Flaky")
	}, "PAGER_WORKFLOWS_GRACE=7m")
}

func TestWhatIsDueIsInTheInboxEvenWhileItsCardFails(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Awkward", "Its own text")
		r.press(r.card("Awkward"), "Later", "1h")
		r.refuseTelegram("sendMessage", "Its own text", "no")
		r.advance(2 * time.Hour)
		r.telegram.Say(r.person, mainChat, 0, "/inbox")
		r.card("Inbox", "Awkward")
	})
}
