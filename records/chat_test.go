package records_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

func TestACardIsGivenUpWhenItsChatLeavesTheSettingsButNotWhenItBecomesASupergroup(t *testing.T) {
	withRecords(t, func(f *fixture) {
		const oldID = -7
		id := f.open(1, plain)
		f.render(f.load(id))
		card := f.load(id).Card.Message
		itemOfCard := func() item.ID {
			return read(f, func(tx *store.Tx) (item.ID, error) { return f.records.ItemOfMessage(tx, card.Chat, card.ID) })
		}

		f.update(func(tx *store.Tx) error { return f.records.MoveChat(tx, oldID, mainChat) })
		f.check(f.records.LeaveOtherChats(item.Policy{Chat: oldID}))
		if got := itemOfCard(); got != id {
			f.Errorf("with the chat's old id in the settings, the card is that of %q", got)
		}

		f.check(f.records.LeaveOtherChats(item.Policy{Chat: -200}))
		rec := f.load(id)
		if itemOfCard() != "" || !rec.NeedsCard(time.Now()) || !slices.Contains(rec.Card.Replaced, card) {
			f.Errorf("with another chat in the settings, the card is %+v", rec.Card)
		}
	})
}

func TestAChangeOfAChatsPrivacyRedrawsOnlyWhatDependsOnIt(t *testing.T) {
	withRecords(t, func(f *fixture) {
		public, private := f.open(1, plain), f.open(2, plain)
		f.modify(private, records.PriorityEdit, func(rec *records.Record) { rec.Repo.Private = true })
		f.render(f.load(public))
		f.render(f.load(private))
		f.check(f.records.RedrawPrivate(mainChat))
		f.wantIDs("pending", f.pending(anyLane), private)
	})
}
