package show

import (
	"context"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// An edit makes no sound in Telegram. So news that should page is followed by a notice:
// a short reply to the card.
//
// A notice names its item, and repeats a thread's title and somebody's words. So only an
// item's newest notice stays in the chat, where it is edited if those are withdrawn, and
// deleted if the card is blanked.

// sendNoticeIfNeeded sends a notice, or sets the time at which one is due, or does neither.
// It notes what it did in c, for the caller to record.
func (rd *render) sendNoticeIfNeeded(ctx context.Context, view item.Item, c *records.Card) error {
	sound := rd.rec.SoundOfEdit(rd.circumstances())
	if !sound.Due.IsZero() {
		c.NoticeDue = sound.Due
		return nil
	}
	if sound.Now {
		chat := rd.reconciler.telegram.Chat(c.Chat, max(rd.priority(), telegram.PriorityNormal))
		content := card.Card{Text: card.Notice(view, rd.policy, rd.now)}
		notice := outgoing{content: content, replyTo: c.ID, rejected: rd.rejected}
		sent, err := notice.send(ctx, chat, c.Topic)
		if err != nil {
			return err
		}
		c.Notice = sent.ID
		c.NoticeHeadline = view.HeadlineDigest(rd.now)
		c.Sounded = rd.now
	}
	rd.markSounded(c)
	return nil
}

// markSounded notes that the news so far needs no further sound. A silent item that
// owes its first sound goes on owing it, in case it stops being silent.
func (rd *render) markSounded(c *records.Card) {
	need := rd.rec.Need(rd.now)
	c.SeenAtSound = need.Seen()
	rd.rec.Told = rd.rec.ToldAfterEdit(rd.circumstances())
	if !need.Silent {
		c.OwesSound = false
	}
}

// refreshNotice edits the card's notice if what it repeats may no longer be on GitHub.
// It notes that in c, for the caller to record.
func (rd *render) refreshNotice(ctx context.Context, view item.Item, c *records.Card) error {
	if c.Notice == 0 || c.NoticeHeadline == "" || view.HeadlineStands(c.NoticeHeadline) {
		return nil
	}
	notice := outgoing{content: card.Card{Text: card.Notice(view, rd.policy, rd.now)}, rejected: rd.rejected}
	if err := notice.edit(ctx, rd.chat(c.Chat), c.Notice); err != nil && !isOutOfReach(err) {
		return err
	}
	c.NoticeHeadline = view.HeadlineDigest(rd.now)
	return nil
}

// retireNotice leaves the item's notice for the cleanup to delete.
func retireNotice(c *records.Card) {
	if c.Notice != 0 && c.ID != 0 {
		c.Replaced = append(c.Replaced, records.Message{Chat: c.Chat, Topic: c.Topic, ID: c.Notice})
	}
	c.Notice = 0
	c.NoticeHeadline = ""
}
