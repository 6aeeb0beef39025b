package show

import (
	"context"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// sameDeed is how far apart the webhooks of one deed may come, such as a pull
// request and the reviews that it asks for.
const sameDeed = 30 * time.Second

// silence returns why the settings let the item make no sound now, or "".
func (sh *render) silence() string {
	switch need := sh.rec.Need(sh.now); {
	case need.Urgent:
		return ""
	case need.Silent:
		return "its item is a silent one"
	case sh.repo.MutedUntil.After(sh.now):
		return "its repository is muted"
	case sh.Quiet(sh.now):
		return "it came in quiet hours"
	default:
		return ""
	}
}

// A cardSound is whether a new card makes a sound.
type cardSound struct {
	now    bool
	later  bool   // it is owed one when [records.SoundGap] is over
	reason string // why not now, if it tells of something
}

func (sh *render) newCardSound() cardSound {
	if !sh.isNews() {
		return cardSound{}
	}
	if reason := sh.silence(); reason != "" {
		return cardSound{reason: reason}
	}
	samePeople := sh.rec.Card.ID == 0 || sh.rec.Card.Chat == sh.home
	if samePeople && sh.rec.SoundedRecently(sh.now) {
		return cardSound{later: true, reason: "the item had just made a sound"}
	}
	return cardSound{now: true}
}

// note is the line for the item's trail.
func (s cardSound) note() string {
	switch {
	case s.now:
		return "a card was sent"
	case s.reason != "":
		return "a card was sent silently, as " + s.reason
	default:
		return "a card was sent silently"
	}
}

// isNews reports whether a new card tells of something, rather than standing in
// for a deleted card or answering someone's own wish or doing.
func (sh *render) isNews() bool {
	c, need := sh.rec.Card, sh.rec.Need(sh.now)
	switch {
	case sh.rec.Status(sh.now) != item.StatusOpen || c.Requested:
		return false
	case sh.rec.Returning(sh.now):
		return true
	case need.OnlyMergeLeft:
		return false
	case c.Nonce == "", sh.rerouted() && c.Chat != sh.home:
		return true
	default:
		return need.NewsSince(c.Seen) != item.NewsNone || sh.owesNotice(c)
	}
}

// owesNotice reports whether something waits on the card that has made no sound.
func (sh *render) owesNotice(c records.Card) bool {
	need := sh.rec.Need(sh.now)
	if c.OwesSound {
		return !need.Silent
	}
	news, ownDeed := need.NewsSince(c.SeenAtSound), false
	if thread := sh.rec.Thread; thread != nil {
		word, waits := thread.ForMaintainers(sh.rec.Routing)
		if !waits {
			news = need.PartsSince(c.SeenAtSound)
		}
		// A comment in the conversation, or a reopening, is a deed of its own unless it
		// has the same second as what was heard.
		standsAlone := word.Verb == item.Commented && word.Root == 0 || word.Verb == item.Reopened
		ownDeed = waits && standsAlone && word.At.Unix() > c.SeenAtSound.Newest[0]
	}
	samePeople := len(sh.policy.Team) == 1 || !need.AddressesSomeoneNew(c.SeenAtSound)
	justCalled := sh.now.Sub(c.Sounded) < sameDeed && samePeople && !ownDeed
	return news >= item.NewsRequest && !justCalled
}

// markHeard notes that nothing on the card is owed a sound.
func (sh *render) markHeard(c *records.Card) {
	need := sh.rec.Need(sh.now)
	c.SeenAtSound = need.Seen()
	c.OwesSound = c.OwesSound && need.Silent
}

// notify sounds a notice for news on a card, since an edit makes no sound. News
// that comes within [records.SoundGap] of the last sound waits until that is over.
func (sh *render) notify(ctx context.Context, view item.Item, c *records.Card) error {
	if !sh.owesNotice(*c) || sh.silence() != "" {
		sh.markHeard(c)
		return nil
	}
	if due := c.Sounded.Add(records.SoundGap); due.After(sh.now) {
		c.NoticeDue = due
		return nil
	}
	notice := telegram.Message{Text: card.Notice(view, sh.policy, sh.now), Topic: c.Topic, ReplyTo: c.ID}
	return sh.once(write{verb: "notice", chat: c.Chat, target: c.ID}, func() error {
		sent, err := sh.Telegram.Chat(c.Chat, max(sh.priority(), telegram.Normal)).Send(ctx, notice)
		if err != nil {
			return err
		}
		c.Notice, c.Sounded = sent.ID, sh.now
		sh.markHeard(c)
		return nil
	})
}
