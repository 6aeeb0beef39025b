package show_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

var urgent = item.Routing{Rule: 1, Level: item.LevelUrgent}

// openMany opens the issues with the numbers 1 to n in one write.
func (r *rig) openMany(n int) {
	r.Helper()
	var signals []item.Signal
	for number := 1; number <= n; number++ {
		signals = append(signals, r.issueSignal(number, item.Opened))
	}
	r.save(item.Routing{}, signals...)
}

func TestUrgentCardsGoFirstThenOtherCardsThenEdits(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.act(1, item.Opened)
		r.must(r.records.Update(func(tx *store.Tx) error {
			if err := r.saveIn(tx, item.Routing{}, r.issueSignal(1, item.Closed), r.issueSignal(2, item.Opened)); err != nil {
				return err
			}
			return r.saveIn(tx, urgent, r.issueSignal(3, item.Opened))
		}))
		pass(time.Minute)

		writes := r.telegram.Writes()[1:]
		if len(writes) != 3 {
			t.Fatalf("got %d writes, want 3", len(writes))
		}
		for i, title := range []string{"Issue 3", "Issue 2", "Issue 1"} {
			if text := writes[i].Params["text"]; !strings.Contains(text, title) {
				t.Errorf("write %d is not about %s: %s", i, title, text)
			}
		}
	})
}

func TestOtherCardsLeavePartOfTheRateLimitToUrgentOnes(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.openMany(14) // as many as fit in a minute
		pass(20 * time.Second)
		r.save(item.Routing{}, r.issueSignal(101, item.Opened))
		r.save(urgent, r.issueSignal(102, item.Opened))
		pass(5 * time.Second)
		wantEqual(r, "ordinary cards", r.count("Issue 101"), 0)
		wantEqual(r, "urgent cards", r.count("Issue 102"), 1)

		pass(time.Minute)
		wantEqual(r, "ordinary cards a minute later", r.count("Issue 101"), 1)
		wantEqual(r, "writes over Telegram's limit", r.telegram.Floods(), 0)
	})
}

func TestMoreCardsThanFitInAMinuteAreFoldedIntoASummary(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.openMany(15)
		r.save(urgent, r.issueSignal(101, item.Opened))
		pass(5 * time.Minute)
		wantEqual(r, "summaries", r.count("15 items are waiting"), 1)
		wantEqual(r, "urgent cards", r.count("Issue 101"), 1)
		wantEqual(r, "messages", len(r.telegram.Shown(mainChat)), 2)
	})
}

func TestARefusedCardIsLeftToTheScheduleAndHoldsUpNoOther(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		isFirstIssue := func(p fakegram.Params) bool { return strings.Contains(p["text"], "Issue 1") }
		stop := r.refuseSends("something new", isFirstIssue)
		r.openMany(2)
		pass(10 * time.Minute)
		wantEqual(r, "cards of the other item", r.count("Issue 2"), 1)
		wantEqual(r, "sends", len(r.telegram.Calls("sendMessage")), 2)

		stop()
		step := r.reconciler.BehindStep()
		due, err := step.Due(time.Now())
		r.must(err)
		for _, id := range due {
			r.must(step.Do(r.Context(), id))
		}
		wantEqual(r, "cards of the refused item", r.count("Issue 1"), 1)
	})
}

func TestCardsArriveSoonAfterAnOutage(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		end := r.telegram.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
		r.openMany(2)
		pass(10 * time.Minute)
		end()
		pass(35 * time.Second)
		wantEqual(r, "cards", r.count("Issue"), 2)
	})
}
