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
// A notice names its item's repository and whoever wrote. So the record remembers every
// notice that is still in the chat, and they are all deleted if the card is blanked.

// keptNotices is how many of an item's notices stay in the chat besides its last one.
const keptNotices = 20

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

// archiveNotice moves the card's last notice to the earlier ones. If those are now too
// many, the oldest is left for the cleanup to delete.
func archiveNotice(c *records.Card) {
	if c.Notice != 0 && c.ID != 0 {
		c.EarlierNotices = append(c.EarlierNotices, records.Message{Chat: c.Chat, Topic: c.Topic, ID: c.Notice})
	}
	c.Notice = 0
	if len(c.EarlierNotices) > keptNotices {
		c.Replaced = append(c.Replaced, c.EarlierNotices[0])
		c.EarlierNotices = c.EarlierNotices[1:]
	}
}

// retireNotices leaves all of the item's notices for the cleanup to delete.
func retireNotices(c *records.Card) {
	archiveNotice(c)
	c.Replaced = append(c.Replaced, c.EarlierNotices...)
	c.EarlierNotices = nil
}
