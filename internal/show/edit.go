package show

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// editCard redraws the live card, or blanks it if its chat may no longer see the item.
// It also sends a notice if the news should make a sound.
func (rd *render) editCard(ctx context.Context) error {
	chat, err := rd.reconciler.chatInfo(ctx, rd.rec.Card.Chat)
	if err != nil {
		return err
	}
	audience := chat.audience()
	view, visible := audience.View(rd.rec.Item)
	drawn := card.Blank()
	if visible {
		drawn = card.Draw(view, rd.rec.Card.Nonce, rd.policy, rd.now)
	} else if !audience.Admits(rd.rec.Item) {
		drawn = card.Card{Text: card.NowPersonal}
	}
	if err := rd.editMessage(ctx, drawn); err != nil {
		return err
	}
	if !audience.seesNeedOf(rd.rec.Item, rd.now) {
		return rd.recordWithheldEdit(audience, drawn.Digest(), !visible)
	}

	edited := rd.rec.Card
	edited.Digest = drawn.Digest()
	edited.Settled = rd.status() == item.StatusSettled
	edited.NoticeDue = time.Time{}
	need := rd.rec.Need(rd.now)
	open := rd.status() == item.StatusOpen
	snoozed := !open && !edited.Settled
	if open {
		if err := rd.sendNoticeIfNeeded(ctx, view, &edited); err != nil {
			// The edit has been made, so the next try can begin at the notice.
			return errors.Join(err, rd.recordDigest(edited.Digest))
		}
		edited.Seen = need.Seen()
	}
	if err := rd.refreshNotice(ctx, view, &edited); err != nil {
		return errors.Join(err, rd.recordDigest(edited.Digest))
	}
	// While an item is snoozed, its news counts as told. An alarm does not, so that it can still page.
	if snoozed && need.NewsSince(edited.Seen) != item.NewsAlarm {
		edited.Seen = need.Seen()
		rd.markSounded(&edited)
	}
	return rd.recordEdit(audience, edited)
}

// editMessage puts drawn on the live card, unless the card shows that already.
func (rd *render) editMessage(ctx context.Context, drawn card.Card) error {
	c := rd.rec.Card
	if drawn.Digest() == c.Digest {
		return nil
	}
	message := outgoing{content: drawn, rejected: rd.rejected}
	err := message.edit(ctx, rd.chat(c.Chat), c.ID)
	if errors.Is(err, telegram.ErrUnavailable) {
		// Nobody knows what the card shows now, so it must be edited even if the item changes back.
		return errors.Join(err, rd.recordDigest(""))
	}
	return err
}

// recordEdit copies the fields that an edit changes into the stored record.
func (rd *render) recordEdit(audience Audience, edited records.Card) error {
	sentNotice := edited.Notice != rd.rec.Card.Notice
	return rd.recordRendered(func(rec *records.Record) {
		c := &rec.Card
		if audience.hidesPartOf(rd.rec.Item) {
			retireNotice(c)
		}
		if sentNotice && c.Notice != edited.Notice {
			retireNotice(c)
			c.Notice = edited.Notice
			rec.AddHistory(rd.now, item.HistoryEntry{Event: item.HistoryNotice})
		}
		if c.Notice != 0 {
			c.NoticeHeadline = edited.NoticeHeadline
		}
		c.Digest = edited.Digest
		c.Blank = false
		c.Settled = edited.Settled
		c.Seen = edited.Seen
		c.SeenAtSound = edited.SeenAtSound
		c.OwesSound = edited.OwesSound
		c.Sounded = edited.Sounded
		c.NoticeDue = edited.NoticeDue
		if edited.Requested { // a request for a new card that came during the render is kept
			c.Requested = false
		}
		rec.Item = rec.ShownIn(audience.Public())
	})
}

// recordWithheldEdit records a card that does not show what its item waits for, because
// its chat is public. Seen stays as it was, so that the news is told once it may be.
func (rd *render) recordWithheldEdit(audience Audience, digest string, blank bool) error {
	return rd.recordRendered(func(rec *records.Record) {
		c := &rec.Card
		if blank && !c.Blank {
			rec.AddHistory(rd.now, item.HistoryEntry{Event: item.HistoryBlanked})
		}
		if audience.hidesPartOf(rd.rec.Item) {
			retireNotice(c)
		}
		c.Digest = digest
		c.Blank = blank
		c.Requested = false
		c.NoticeDue = time.Time{}
		if rd.status() == item.StatusSettled {
			c.Settled = true
		}
	})
}

// recordDigest records what the live card shows, for a render that cannot be finished.
func (rd *render) recordDigest(digest string) error {
	if digest == rd.rec.Card.Digest {
		return nil
	}
	return rd.recordChange(func(rec *records.Record) { rec.Card.Digest = digest })
}
