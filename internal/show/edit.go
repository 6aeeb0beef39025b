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

// edit redraws the live card, and sounds a notice if its news deserves one.
func (sh *render) edit(ctx context.Context) error {
	c := sh.rec.Card
	room, err := sh.room(ctx, c.Chat)
	if err != nil {
		return err
	}
	view, visible := room.audience().View(sh.rec.Item)
	drawn := card.Blank()
	if visible {
		drawn = card.Draw(view, c.Nonce, sh.policy, sh.now)
	}
	if drawn.Digest() != c.Digest {
		if err := sh.redraw(ctx, drawn); err != nil {
			return err
		}
		c.Digest = drawn.Digest()
	}
	c.NoticeDue = time.Time{}
	if _, worthShowing := sh.openView(room.audience()); !worthShowing {
		return sh.withheld(room.audience(), c.Digest, !visible)
	}

	status, need := sh.rec.Status(sh.now), sh.rec.Need(sh.now)
	c.Settled = status == item.StatusSettled
	switch {
	case status == item.StatusOpen:
		if err := sh.notify(ctx, view, &c); err != nil {
			// The edit has been made, so the next try can begin at the notice.
			return errors.Join(err, sh.noteDigest(c.Digest))
		}
		c.Seen = need.Seen()
	case !c.Settled && need.NewsSince(c.Seen) != item.NewsAlarm: // it is put aside
		c.Seen = need.Seen()
		sh.markSounded(&c)
	}
	return sh.shown(func(rec *records.Record) {
		live := &rec.Card
		if room.audience().hidesPartOf(sh.rec.Item) {
			retireNotices(live)
		}
		if c.Notice != sh.rec.Card.Notice && c.Notice != live.Notice {
			archiveNotice(live)
			live.Notice = c.Notice
			rec.AddHistory(sh.now, item.HistoryEntry{Event: item.HistoryNotice})
		}
		live.Digest, live.Blank, live.Settled, live.Seen, live.OwesSound = c.Digest, false, c.Settled, c.Seen, c.OwesSound
		live.SeenAtSound, live.Sounded, live.NoticeDue = c.SeenAtSound, c.Sounded, c.NoticeDue
		live.Requested = live.Requested && !c.Requested // a wish made meanwhile stands
		rec.Item = rec.ShownIn(room.Public)
	})
}

// withheld records a card that does not show what waits, since its chat is public.
// What the card has seen stays as it was, so that the news comes if that changes.
func (sh *render) withheld(audience Audience, digest string, blank bool) error {
	return sh.shown(func(rec *records.Record) {
		c := &rec.Card
		if blank && !c.Blank {
			rec.AddHistory(sh.now, item.HistoryEntry{Event: item.HistoryBlanked})
		}
		if audience.hidesPartOf(sh.rec.Item) {
			retireNotices(c)
		}
		c.Digest, c.Blank, c.Requested, c.NoticeDue = digest, blank, false, time.Time{}
		c.Settled = c.Settled || sh.rec.Status(sh.now) == item.StatusSettled
	})
}

// redraw puts drawn on the live card. After an edit that got no answer nobody
// knows what the card shows, so it is redrawn even if the item changes back.
func (sh *render) redraw(ctx context.Context, drawn card.Card) error {
	c := sh.rec.Card
	d := draft{rejectedCalls: sh.rejectedCalls, card: drawn}
	err := d.write(write{verb: "edit", chat: c.Chat, target: c.ID}, func(m telegram.Message) error {
		return sh.chat(c.Chat).Edit(ctx, c.ID, m)
	})
	if errors.Is(err, telegram.ErrUnavailable) {
		return errors.Join(err, sh.noteDigest(""))
	}
	return err
}

// noteDigest records what the live card shows, when the showing cannot be finished.
func (sh *render) noteDigest(digest string) error {
	if digest == sh.rec.Card.Digest {
		return nil
	}
	return sh.amend(sh.rec.ID, func(rec *records.Record) { rec.Card.Digest = digest })
}
