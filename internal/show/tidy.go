package show

import (
	"context"
	"errors"
	"slices"

	"github.com/pager/pager/records"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// tidy does the follow-ups of a card that is shown: it deletes the old cards and
// renames the topic. One that fails does not keep the others from being tried.
func (sh *showing) tidy(ctx context.Context) error {
	var errs []error
	for _, old := range sh.rec.Card.Old {
		errs = append(errs, sh.retire(ctx, old))
	}
	errs = append(errs, sh.rename(ctx))
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil && !mustWait(err) }); i >= 0 {
		return errs[i]
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return sh.Records.Amend(sh.rec.ID, func(rec *records.Record) {
		if rec.Revision == sh.rec.Revision {
			rec.Lag = nil
		}
	})
}

// retire deletes an old card, or takes its buttons if Telegram will not delete it.
func (sh *showing) retire(ctx context.Context, old records.Message) error {
	if schedule.CallsLeft(ctx) < 2 {
		return schedule.ErrNotNow
	}
	chat := sh.Telegram.Chat(old.Chat, telegram.Normal)
	err := sh.once(write{verb: "delete", chat: old.Chat, target: old.ID}, func() error { return chat.Delete(ctx, old.ID) })
	if errors.Is(err, telegram.ErrCannotDelete) {
		err = chat.RemoveButtons(ctx, old.ID)
	}
	if err != nil && !isOutOfReach(err) {
		return err
	}
	return sh.Records.Amend(sh.rec.ID, func(rec *records.Record) {
		rec.Card.Old = slices.DeleteFunc(rec.Card.Old, func(m records.Message) bool { return m == old })
	})
}

func (sh *showing) rename(ctx context.Context) error {
	topic, err := sh.misnamedTopic()
	if err != nil || topic.ID == 0 {
		return err
	}
	if schedule.CallsLeft(ctx) < 3 { // entering the room may take two
		return schedule.ErrNotNow
	}
	if _, err := sh.enter(ctx, topic.Chat); err != nil {
		return err
	}
	err = sh.renameTopic(ctx, sh.Telegram.Chat(topic.Chat, telegram.Normal), topic)
	if errors.Is(err, telegram.ErrTopicGone) || errors.Is(err, telegram.ErrNotForum) || telegram.MovedTo(err) != 0 {
		return sh.forget(ctx, topic)
	}
	return err
}
