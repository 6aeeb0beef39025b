package show

import (
	"context"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// Await waits until whatever is being shown of an item has been recorded. A card
// can be pressed in the instant between its arrival and that.
func (s *Reconciler) Await(ctx context.Context, id item.ID) error {
	unlock, err := s.locks.lock(ctx, string(id))
	if err != nil {
		return err
	}
	defer s.Records.SignalPending()
	defer unlock()
	return s.recordAgain()
}

// Disarm takes the buttons off a message that looks like an item's card, unless
// it is the live one.
func (s *Reconciler) Disarm(ctx context.Context, id item.ID, m records.Message) error {
	if err := s.Await(ctx, id); err != nil {
		return err
	}
	rec, err := s.Records.Load(id)
	if err != nil {
		return err
	}
	if rec.Card.Chat == m.Chat && rec.Card.ID == m.ID {
		return nil
	}
	if err := s.Telegram.Chat(m.Chat, telegram.Prompt).RemoveButtons(ctx, m.ID); !isOutOfReach(err) {
		return err
	}
	return nil
}
