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

// noticeGap is the least time between two sounds for one item, new cards aside.
const noticeGap = 10 * time.Minute

// sameDeed is how far apart the webhooks of one deed may come, such as a pull
// request and the reviews that it asks for.
const sameDeed = 30 * time.Second

// edit redraws the live card, and sounds a notice if its news deserves one.
func (sh *showing) edit(ctx context.Context) error {
	c := sh.rec.Card
	room, err := sh.enter(ctx, c.Chat)
	// A summary whose public items are all gone must still say so.
	emptied := errors.Is(err, errPublic) && sh.rec.Storm != nil
	if err != nil && !emptied {
		return err
	}
	drawn := card.Draw(sh.fitFor(room), c.Nonce, sh.policy, sh.now)
	if drawn.Digest() != c.Digest {
		if err := sh.redraw(ctx, drawn); err != nil {
			return err
		}
		c.Digest = drawn.Digest()
	}

	status := sh.rec.Status(sh.now)
	c.Settled, c.NoticeDue = status == item.StatusSettled, time.Time{}
	if status == item.StatusOpen && !emptied {
		if err := sh.notify(ctx, room, &c); err != nil {
			// The edit has been made, so the next try can begin at the notice.
			return errors.Join(err, sh.noteDigest(c.Digest))
		}
	}
	if status == item.StatusOpen || sh.rec.Aside != nil && !c.Settled && sh.rec.Need(sh.now).NewsSince(c.Seen) != item.Alarm {
		c.Seen = sh.rec.Need(sh.now).Seen()
	}
	return sh.shown(func(rec *records.Record) {
		live := &rec.Card
		live.Digest, live.Settled, live.Seen, live.Hushed = c.Digest, c.Settled, c.Seen, c.Hushed
		live.Heard, live.Sounded, live.Notice, live.NoticeDue = c.Heard, c.Sounded, c.Notice, c.NoticeDue
		live.Wanted = live.Wanted && !c.Wanted // a wish made meanwhile stands
		if c.Notice != sh.rec.Card.Notice {
			rec.Note(sh.now, "a notice was sent")
		}
	})
}

// redraw puts drawn on the live card. After an edit that got no answer nobody
// knows what the card shows, so it is redrawn even if the item changes back.
func (sh *showing) redraw(ctx context.Context, drawn card.Card) error {
	c := sh.rec.Card
	d := draft{detour: sh.detour, card: drawn}
	err := d.write(write{verb: "edit", chat: c.Chat, target: c.ID}, func(m telegram.Message) error {
		return sh.chat(c.Chat).Edit(ctx, c.ID, m)
	})
	if errors.Is(err, telegram.ErrUnavailable) {
		return errors.Join(err, sh.noteDigest(""))
	}
	return err
}

// noteDigest records what the live card shows, when the showing cannot be finished.
func (sh *showing) noteDigest(digest string) error {
	if digest == sh.rec.Card.Digest {
		return nil
	}
	return sh.Records.Amend(sh.rec.ID, func(rec *records.Record) { rec.Card.Digest = digest })
}

// notify sounds a notice for news on a card, since an edit makes no sound. Talk
// that follows soon after a sound gets none. A request to a particular person, or
// a new alert, waits for the gap to end, unless whomever it concerns has just been
// called to this card.
func (sh *showing) notify(ctx context.Context, r room, c *records.Card) error {
	need := sh.rec.Need(sh.now)
	owed := need.PartsSince(c.Heard) >= item.Call || c.Hushed && !need.Silent
	news := owed || need.NewsSince(c.Seen) >= item.Call
	justCalled := sh.now.Sub(c.Sounded) < sameDeed && (len(sh.policy.Team) == 1 || !need.AsksAnother(c.Heard))
	if !news || justCalled || !sh.mayRing() {
		c.Heard, c.Hushed = need.Seen(), c.Hushed && need.Silent
		return nil
	}
	if due := c.Sounded.Add(noticeGap); due.After(sh.now) {
		if owed {
			c.NoticeDue = due
		}
		return nil
	}
	return sh.once(write{verb: "notice", chat: c.Chat, target: c.ID}, func() error {
		sent, err := sh.chat(c.Chat).Send(ctx, telegram.Message{
			Text: card.Notice(sh.fitFor(r), sh.policy, sh.now), Topic: c.Topic, ReplyTo: c.ID,
		})
		if err == nil {
			c.Notice, c.Sounded, c.Heard, c.Hushed = sent.ID, sh.now, need.Seen(), false
		}
		return err
	})
}
