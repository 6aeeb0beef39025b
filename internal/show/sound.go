package show

import (
	"context"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// circumstances gathers what the decision to sound depends on. The decision itself
// is in package records.
func (sh *render) circumstances() records.Circumstances {
	return records.Circumstances{
		Now:        sh.now,
		Muted:      sh.repo.MutedUntil.After(sh.now),
		QuietHours: sh.Quiet(sh.now),
		OnePerson:  len(sh.policy.Team) == 1,
		OtherChat:  sh.rec.Card.ID != 0 && sh.rec.Card.Chat != sh.home,
		CardIsLive: sh.live,
	}
}

// markSounded notes that nothing on the card is owed a sound.
func (sh *render) markSounded(c *records.Card) {
	need := sh.rec.Need(sh.now)
	c.SeenAtSound = need.Seen()
	c.OwesSound = c.OwesSound && need.Silent
}

// notify sends a notice if an edit of the card needs one, since an edit makes no sound.
func (sh *render) notify(ctx context.Context, view item.Item, c *records.Card) error {
	sound := sh.rec.SoundOfEdit(sh.circumstances())
	if !sound.Due.IsZero() {
		c.NoticeDue = sound.Due
		return nil
	}
	if !sound.Now {
		sh.markSounded(c)
		return nil
	}
	notice := telegram.Message{Text: card.Notice(view, sh.policy, sh.now), Topic: c.Topic, ReplyTo: c.ID}
	return sh.once(write{verb: "notice", chat: c.Chat, target: c.ID}, func() error {
		sent, err := sh.Telegram.Chat(c.Chat, max(sh.priority(), telegram.Normal)).Send(ctx, notice)
		if err != nil {
			return err
		}
		c.Notice = sent.ID
		c.Sounded = sh.now
		sh.markSounded(c)
		return nil
	})
}
