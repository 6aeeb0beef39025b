package show_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

func TestANewItemGetsOneCardThatSounds(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		id := r.act(1, item.Opened)
		wantEqual(r, "writes", len(r.telegram.Writes()), 1)
		wantEqual(r, "silent", r.card(id).Silent, false)
		wantEqual(r, "pending render", r.record(id).Pending, nil)
	})
}

func TestAnItemThatSettlesBeforeItsTurnGetsNoCard(t *testing.T) {
	withRig(t, show.ByItem, func(r *rig) {
		r.save(item.Routing{}, r.issueSignal(1, item.Opened), r.issueSignal(1, item.Closed))
		pass(time.Minute)
		wantEqual(r, "writes", len(r.telegram.Writes()), 0)
	})
}

func TestNewsEditsTheCardAndSoundsWithANotice(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		id := r.act(1, item.Opened)
		r.causeNotice()
		notice := r.telegram.Message(mainChat, r.record(id).Card.Notice)
		wantEqual(r, "edits", r.card(id).Edits, 1)
		wantEqual(r, "the notice replies to", notice.ReplyTo, r.card(id).ID)
		wantEqual(r, "silent", notice.Silent, false)
	})
}

func TestANoticeTooSoonAfterASoundIsLeftToTheSchedule(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		id := r.act(1, item.Opened)
		r.act(1, item.Commented)
		wantEqual(r, "notices at once", r.count(noticeIcon), 0)

		pass(records.SoundGap)
		step := r.reconciler.DueStep(item.StepLater)
		due, err := step.Due(time.Now())
		r.must(err)
		wantEqual(r, "due", strings.Join(due, " "), string(id))
		r.must(step.Do(r.Context(), string(id)))
		wantEqual(r, "notices", r.count(noticeIcon), 1)
	})
}

func TestANewCardReplacesTheOldOne(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		id := r.act(1, item.Opened)
		old := r.card(id)
		r.requestCard(id)
		wantEqual(r, "cards", r.count("Issue 1"), 1)
		wantEqual(r, "the old card is deleted", r.telegram.Message(mainChat, old.ID).Deleted, true)
		wantEqual(r, "the new card is silent", r.card(id).Silent, true)
	})
}

func TestAnOldCardThatCannotBeDeletedLosesItsTextAndButtons(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		id := r.act(1, item.Opened)
		old := r.card(id)
		pass(49 * time.Hour)
		r.requestCard(id)
		wantEqual(r, "cards", r.count("Issue 1"), 1)
		wantEqual(r, "the old card's buttons", len(r.telegram.Message(mainChat, old.ID).Labels()), 0)
	})
}

func TestADeletedCardIsSentAgainAtTheNextChange(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		id := r.act(1, item.Opened)
		r.telegram.DeleteMessage(mainChat, r.card(id).ID)
		r.act(1, item.Commented)
		wantEqual(r, "the recorded card is deleted", r.card(id).Deleted, false)
	})
}

func TestOnlyTheRecordedCardKeepsItsButtons(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.LoseAnswer()})
		id := r.act(1, item.Opened)
		wantEqual(r, "copies after a lost answer", r.count("Issue 1"), 2)
		for _, m := range r.telegram.Shown(mainChat) {
			r.must(r.reconciler.RemoveStaleButtons(r.Context(), id, records.Message{Chat: mainChat, ID: m.ID}))
			hasButtons := len(r.telegram.Message(mainChat, m.ID).Labels()) > 0
			wantEqual(r, "has buttons", hasButtons, m.ID == r.card(id).ID)
		}
	})
}

func TestACardThatCouldNotBeRecordedIsNotSentAgain(t *testing.T) {
	for _, method := range []string{"createForumTopic", "sendMessage"} {
		t.Run(method, func(t *testing.T) {
			withRig(t, show.ByItem, func(r *rig) {
				r.duringNext(method, func() { r.disk.full.Store(true) })
				id := r.act(1, item.Opened)
				writes := len(r.telegram.Writes())
				pass(10 * time.Minute)
				wantEqual(r, "recorded card while the disk is full", r.record(id).Card.ID, 0)
				wantEqual(r, "writes while the disk is full", len(r.telegram.Writes()), writes)

				r.disk.full.Store(false)
				pass(2 * time.Minute)
				wantEqual(r, "the card's topic", r.card(id).Topic, r.telegram.Topics(mainChat)[0].ID)
				wantEqual(r, "writes in all", len(r.telegram.Writes()), 2)
			})
		})
	}
}

func TestAChangeDuringARenderIsRenderedNext(t *testing.T) {
	withRig(t, show.Plain, func(r *rig) {
		r.duringNext("sendMessage", func() {
			time.Sleep(time.Second)
			r.save(item.Routing{}, r.issueSignal(1, item.Closed))
		})
		id := r.act(1, item.Opened)
		wantEqual(r, "the card shows it closed", strings.Contains(r.card(id).Text, "Closed by visitor"), true)
	})
}
