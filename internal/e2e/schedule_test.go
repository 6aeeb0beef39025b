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

const laterInAnHour = "PAGER_LATER=1h"

// putAside opens an issue and presses Later on it.
func (r *rig) putAside(title string) (*fakehub.Issue, fakegram.Message) {
	r.t.Helper()
	issue := r.repo.OpenIssue("visitor", title, "")
	card := r.card(title)
	r.press(card, "Later")
	return issue, r.now(card)
}

func TestACardThatIsRefusedCostsOnlyItselfAndIsDueAgainUnchanged(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		_, first := r.putAside("Alpha")
		issue, second := r.putAside("Bravo")
		_, third := r.putAside("Charlie")
		id := r.issueID(issue)
		r.pass(50 * time.Minute)
		before := r.record(id)
		mend := r.refuse("sendMessage", "Bravo", `can't parse entities: Unsupported start tag "Bravo" at byte offset 9`)

		r.pass(40 * time.Minute)
		equal(r, "the others are back", r.now(first).Deleted && r.now(third).Deleted, true)
		equal(r, "the refused one is back", r.now(second).Deleted, false)
		if after := r.record(id); !reflect.DeepEqual(after, before) {
			t.Errorf("the record changed:\n%+v\n%+v", before, after)
		}
		report := r.health()
		equal(r, "what failed", report.Failure.What, "later "+string(id))
		r.says(report.Failure.Error, "Bad Request: can't parse entities")
		r.says(r.logs.String(), `msg="The schedule failed at" step=later item=`+string(id))
		equal(r, "a word of the item is told", strings.Contains(r.logs.String()+report.Text(), "Bravo"), false)
		if !report.Schedule.Before(before.Due.At.Truncate(time.Second)) {
			t.Errorf("a run that failed noted its time, %v", report.Schedule)
		}

		mend()
		r.pass(15 * time.Minute)
		equal(r, "the refused one is back", r.now(second).Deleted, true)
		r.down()
		r.up()
		after := r.health()
		equal(r, "the last failure", *after.Failure, *report.Failure)
		equal(r, "a run has completed since", after.Schedule.After(report.Failure.At), true)
	}, laterInAnHour)
}

func TestATopicWhoseFirstMessageFailedIsReused(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		_, old := r.putAside("Homeless")
		r.telegram.DeleteTopic(stageChat, old.Topic)
		mend := r.telegram.Inject(fakegram.Fault{
			Method: "sendMessage", When: func(p fakegram.Params) bool { return p.Int("message_thread_id") != old.Topic },
			Effect: fakegram.Refuse(400, "Bad Request: no"),
		})
		r.pass(2 * time.Hour)
		mend()
		r.pass(15 * time.Minute)
		r.card("Homeless")
		equal(r, "topics ever made", len(r.telegram.Topics(stageChat)), 2)
	}, laterInAnHour)
}

func TestTheWorstPathToACardFitsInEightCalls(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		_, old := r.putAside("Unlucky")
		r.telegram.DeleteTopic(stageChat, old.Topic)
		r.refuse("sendMessage", "parse_mode", "can't parse entities: no")
		r.telegram.Inject(fakegram.Fault{
			Method: "sendMessage", Effect: fakegram.Refuse(400, "Bad Request: BUTTON_URL_INVALID"),
			When: func(p fakegram.Params) bool { return p.Int("message_thread_id") != old.Topic && holding(`"url"`)(p) },
		})
		before := len(r.telegram.Writes())
		r.pass(time.Hour)
		r.card("Unlucky")
		var path []string
		for _, call := range r.telegram.Writes()[before:] {
			path = append(path, fmt.Sprint(call.Method, " ", call.Code))
		}
		r.says(strings.Join(path, ", "),
			"sendMessage 400, sendMessage 400, editForumTopic 400, createForumTopic 200, sendMessage 400, sendMessage 200")
		if f := r.health().Failure; f != nil {
			t.Errorf("the run failed: %+v", f)
		}
	}, laterInAnHour)
}

func TestWhatDoesNotFitInARunWaitsAndIsNoFailure(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		for i := range 12 {
			r.putAside(fmt.Sprint("Number ", i, "."))
		}
		r.away(2 * time.Hour)
		if back := r.sounds() - 12; back == 0 || back > 8 {
			t.Errorf("%d came back in a run of 16 calls, at two calls each", back)
		}
		r.pass(3 * time.Hour)
		equal(r, "sounds", r.sounds(), 24)
		equal(r, "a run failed", r.health().Failure != nil, false)
	}, laterInAnHour, "PAGER_SCHEDULE_CALLS=16")
}

func TestWaitingOnTelegramsLimitIsNoFailure(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		_, old := r.putAside("Patient")
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.Flood(time.Minute)})
		r.pass(time.Hour + 2*time.Minute)
		equal(r, "it is back before the next run", r.now(old).Deleted, true)
		equal(r, "a run failed", r.health().Failure != nil, false)
	}, laterInAnHour)
}

func TestAFailedFollowUpIsOwedAndTheCardIsNotSentAgain(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue, old := r.putAside("Once")
		mend := r.refuse("deleteMessage", "", "not now")
		r.pass(time.Hour + time.Minute)
		equal(r, "what failed", r.health().Failure.What, "later "+string(r.issueID(issue)))
		r.pass(time.Hour)
		equal(r, "what failed", r.health().Failure.What, "renames "+string(r.issueID(issue)))
		equal(r, "sounds", r.sounds(), 2)

		mend()
		r.telegram.DeleteMessage(stageChat, old.ID) // a target that is gone counts as done
		r.pass(15 * time.Minute)
		report := r.health()
		equal(r, "a run has completed since", report.Schedule.After(report.Failure.At), true)
		equal(r, "something is owed", r.record(r.issueID(issue)).Pending != nil, false)
	}, laterInAnHour)
}

func TestARefusedRenameIsMadeByTheSchedule(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Stubborn", "")
		card := r.card("Stubborn")
		mend := r.refuse("editForumTopic", "", "not enough rights to edit the topic")
		issue.Close("maintainer")
		r.pass(16 * time.Minute)
		equal(r, "what failed", r.health().Failure.What, "renames "+string(r.issueID(issue)))
		equal(r, "tries", len(r.telegram.Calls("editForumTopic")), 2)
		mend()
		r.pass(15 * time.Minute)
		equal(r, "the topic", r.topic(card).Name, "✅ shop#1 Stubborn")
	})
}

func TestRedeliveriesRunWhileTelegramHangsOnEveryCall(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		for i := range 30 {
			r.putAside(fmt.Sprint("Number ", i, "."))
		}
		r.down()
		missed := r.repo.OpenIssue("visitor", "Missed", "")
		r.telegram.Inject(fakegram.Fault{Effect: fakegram.Hang()})
		r.pass(2 * time.Hour)
		r.up()
		r.pass(time.Minute)
		equal(r, "the missed issue is stored", r.record(r.issueID(missed)).ID, r.issueID(missed))
	}, laterInAnHour)
}

func TestItemsThatKeepFailingStarveNoOther(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		for i := range 10 {
			r.putAside(fmt.Sprint("Cursed ", i, "."))
		}
		_, healthy := r.putAside("Healthy")
		r.refuse("sendMessage", "Cursed", "no")
		r.away(2 * time.Hour)
		r.pass(6 * time.Hour)
		equal(r, "the healthy one is back", r.now(healthy).Deleted, true)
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
			[]string{"Reply", "Close", "Later", "Ignore", "Done", "Open"},
		},
		"pressed": {func(r *rig, _ *fakehub.Issue, old fakegram.Message) { r.pressStale(old, "Done") }, []string{"Undo", "Open"}},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("visitor", "Contested", "")
				open := r.card("Contested")
				r.press(open, "Later")
				r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: slow(10 * time.Second)})
				r.pass(time.Hour + 2*time.Second)
				c.change(r, issue, open)
				r.pass(time.Minute)
				r.offers(r.card("Contested"), c.buttons...)
				equal(r, "sounds", r.sounds(), 2)
			}, laterInAnHour)
		})
	}
}

func TestTheSweepForgetsOnlyWhatHasExpired(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		settled, open := r.repo.OpenIssue("visitor", "Settled", ""), r.repo.OpenIssue("visitor", "Open", "")
		r.press(r.card("Settled"), "Close", "Confirm")
		guid := r.hook.Deliveries()[1].GUID
		kept := func(days int) string {
			r.away(time.Duration(days) * day)
			receipt, err := records.Read(r.Pager.Records, func(tx *store.Tx) (bool, error) {
				return r.Pager.Records.WasSeen(tx, "webhook "+guid)
			})
			r.must(err)
			audit, err := r.Pager.Records.AuditLog(records.All)
			r.must(err)
			return fmt.Sprint(receipt, r.record(r.issueID(settled)).ID != "", len(audit) > 0, r.record(r.issueID(open)).ID != "")
		}
		const what = "the receipt, the settled item, the audit log and the open item are kept"
		equal(r, what+" on day 7", kept(7), "true true true true")
		equal(r, what+" on day 29", kept(22), "false true true true")
		equal(r, what+" on day 31", kept(2), "false false true true")
		equal(r, what+" on day 366", kept(335), "false false false true")
	})
}

func TestARedWorkflowWaitsOutItsGrace(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		flaky, broken := r.repo.StartRun(fakehub.RunSpec{Workflow: "Flaky"}), r.repo.StartRun(fakehub.RunSpec{Workflow: "Broken"})
		flaky.Finish("failure")
		broken.Finish("failure")
		r.pass(6 * time.Minute)
		flaky.Rerun("maintainer")
		flaky.Finish("success")
		r.noCard("on main")
		r.pass(time.Minute + 10*time.Second)
		r.card("Broken on main", "build")
		r.noCard("Flaky")
	}, "PAGER_WORKFLOWS_GRACE=7m")
}

func TestWhatIsDueIsInTheInboxEvenWhileItsCardFails(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Awkward", "Its own text")
		r.press(r.card("Awkward"), "Later", "1h")
		r.refuse("sendMessage", "Its own text", "no")
		r.pass(2 * time.Hour)
		r.telegram.Say(r.person, stageChat, 0, "/inbox")
		r.card("Inbox", "Awkward")
	})
}
