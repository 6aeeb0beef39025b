package show

import (
	"context"
	"errors"
	"slices"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// tidy does the follow-ups of a card that is shown: it deletes the old cards and
// renames the topic. One that fails does not keep the others from being tried.
func (sh *render) tidy(ctx context.Context) error {
	var errs []error
	for _, old := range sh.rec.Card.Replaced {
		errs = append(errs, sh.retire(ctx, old))
	}
	errs = append(errs, sh.rename(ctx))
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil && !mustWait(err) }); i >= 0 {
		return errs[i]
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return sh.amend(sh.rec.ID, func(rec *records.Record) {
		if rec.Revision == sh.rec.Revision {
			rec.Pending = nil
		}
	})
}

// retire deletes an old card. One that Telegram will not delete loses its text too,
// which nothing could change later if it were withdrawn or became private. In a chat
// that the settings no longer name, a card only loses its buttons.
func (sh *render) retire(ctx context.Context, old records.Message) error {
	if schedule.CallsLeft(ctx) < 2 {
		return schedule.ErrNotNow
	}
	ours, err := records.Read(sh.Records, func(tx *store.Tx) (bool, error) {
		_, known, err := sh.Records.ConfiguredChat(tx, sh.policy, old.Chat)
		return known, err
	})
	if err != nil {
		return err
	}
	chat := sh.Telegram.Chat(old.Chat, telegram.Quiet)
	if ours {
		err = sh.once(write{verb: "delete", chat: old.Chat, target: old.ID}, func() error { return chat.Delete(ctx, old.ID) })
	} else {
		err = chat.RemoveButtons(ctx, old.ID)
	}
	if errors.Is(err, telegram.ErrCannotDelete) {
		err = chat.Edit(ctx, old.ID, telegram.Message{Text: card.Retired, Plain: true})
	}
	removedFromChat := !ours && errors.Is(err, telegram.ErrChatRefused)
	if err != nil && !isOutOfReach(err) && !removedFromChat {
		return err
	}
	return sh.amend(sh.rec.ID, func(rec *records.Record) {
		rec.Card.Replaced = slices.DeleteFunc(rec.Card.Replaced, func(m records.Message) bool { return m == old })
	})
}

func (sh *render) rename(ctx context.Context) error {
	topic, err := sh.misnamedTopic()
	if err != nil || topic.ID == 0 {
		return err
	}
	if schedule.CallsLeft(ctx) < 3 { // asking about the chat may take two
		return schedule.ErrNotNow
	}
	if _, err := sh.room(ctx, topic.Chat); err != nil {
		return err
	}
	topic, err = sh.misnamedTopic() // the name depends on what Telegram has just said of the chat
	if err != nil || topic.ID == 0 {
		return err
	}
	err = sh.renameTopic(ctx, sh.Telegram.Chat(topic.Chat, telegram.Quiet), topic)
	if errors.Is(err, telegram.ErrTopicGone) || errors.Is(err, telegram.ErrNotForum) || telegram.MovedTo(err) != 0 {
		return sh.forget(ctx, topic)
	}
	return err
}
