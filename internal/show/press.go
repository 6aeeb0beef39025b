package show

import (
	"context"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// This file is for a press on a message that the record does not name as the item's card.

// AwaitRender waits until a running render of the item has been recorded. A card can be
// pressed in the instant after it arrives and before it is recorded.
func (r *Reconciler) AwaitRender(ctx context.Context, id item.ID) error {
	unlock, err := r.lockItem(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	return r.retryUnrecorded()
}

// RemoveStaleButtons takes the buttons off a message that looks like an item's card, unless
// it is the live card.
func (r *Reconciler) RemoveStaleButtons(ctx context.Context, id item.ID, m records.Message) error {
	if err := r.AwaitRender(ctx, id); err != nil {
		return err
	}
	rec, err := r.records.Load(id)
	if err != nil {
		return err
	}
	if rec.Card.Chat == m.Chat && rec.Card.ID == m.ID {
		return nil
	}
	err = r.telegram.Chat(m.Chat, telegram.PriorityHigh).RemoveButtons(ctx, m.ID)
	if isOutOfReach(err) {
		return nil
	}
	return err
}
