package show

import (
	"context"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// This file handles an item that needs a card, and may not have one because its chat is public.

// withholdNewCard edits the item's old card instead, which blanks it if need be. If the new
// card would have told of a new need, somebody is missing that, so the render fails.
func (rd *render) withholdNewCard(ctx context.Context) error {
	if !rd.hasLiveCard {
		return rd.failAsPublic(ctx)
	}
	err := rd.editCard(ctx)
	if isOutOfReach(err) {
		return rd.forgetWithheldCard(ctx)
	}
	if err != nil {
		return err
	}
	reopened := rd.rec.Card.Settled
	newAlarm := rd.rec.Need(rd.now).NewsSince(rd.rec.Card.Seen) == item.NewsAlarm
	if reopened || newAlarm || rd.isRerouted() {
		return rd.keepPendingAndFail(ctx)
	}
	return nil
}

// forgetWithheldCard forgets a card that is gone and may not be replaced. An open item
// stays pending, since it has no blank card that could be filled in again later.
func (rd *render) forgetWithheldCard(ctx context.Context) error {
	if err := rd.forgetCard(); err != nil {
		return err
	}
	if rd.status() == item.StatusOpen {
		return rd.keepPendingAndFail(ctx)
	}
	return nil
}

// keepPendingAndFail marks the item as pending again, so that it gets a card once it may.
func (rd *render) keepPendingAndFail(ctx context.Context) error {
	err := rd.recordChange(func(rec *records.Record) {
		rec.Pending = &records.PendingRender{Priority: records.PriorityReturn, Since: rd.now}
	})
	if err != nil {
		return err
	}
	return rd.failAsPublic(ctx)
}

// failAsPublic returns [ErrPublic]. It does the item's cleanup first: old messages and the
// topic's name may be private, and must not wait for a card that may never come.
func (rd *render) failAsPublic(ctx context.Context) error {
	rec, err := rd.records.Load(rd.rec.ID) // this render may just have retired notices
	if err != nil {
		return err
	}
	if err := rd.removeAndRename(ctx, rec.Card.Replaced); err != nil {
		return err
	}
	return ErrPublic
}
