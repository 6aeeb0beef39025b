package records

import (
	"time"

	"github.com/pager/pager/item"
)

// This file decides when an item gets a new card, and when the chat makes a sound.
// It is pure: it reads a record and the circumstances, and changes nothing.
//
// Telegram sounds for a new message and never for an edit. So there are two ways to
// page: a new card, or a short notice in reply to the card that was edited.

const (
	// SoundGap is the least time between two sounds for one item. Only a new card
	// that is urgent, or that returns from Later, may sound sooner.
	SoundGap = 10 * time.Minute

	// webhookBurst is how far apart the webhooks of one act on GitHub may come, such as
	// those of a new pull request and of the reviews that it asks for. They sound once.
	webhookBurst = 30 * time.Second
	// oneAct is how far apart GitHub's own times for one act may be, as when a script
	// opens an issue and attaches its log in a comment.
	oneAct = 2 * time.Second
)

// Circumstances are what a sound depends on, besides the record.
type Circumstances struct {
	Now        time.Time
	Muted      bool // the item's repository is muted
	QuietHours bool
	OnePerson  bool // pager works for one person only
	// OtherChat is set if the item has a card, and a new one would go to another chat.
	OtherChat bool
	// CardIsLive is set if the old card's chat is still in the settings.
	CardIsLive bool
}

// A Sound is a decision to page. The zero Sound is silence for lack of news.
type Sound struct {
	Now bool
	// Due is set instead if the sound must wait for the [SoundGap] to pass.
	Due time.Time
	// Silence says why there is news and no sound now.
	Silence item.ReasonCode
}

// NeedsCard reports whether the item needs a new card, rather than an edit.
func (rec *Record) NeedsCard(now time.Time) bool {
	if rec.Status(now) != item.StatusOpen || rec.Card.Fold != nil {
		return false
	}
	return rec.Card.ID == 0 || rec.Card.Requested || rec.HasNewNeed(now)
}

// HasNewNeed reports whether an open item waits for something that its card was not
// about: it was reopened, has returned from a snooze, or has a new alarm.
func (rec *Record) HasNewNeed(now time.Time) bool {
	reopened := rec.Card.Settled && rec.Status(now) == item.StatusOpen
	newAlarm := rec.Need(now).NewsSince(rec.Card.Seen) == item.NewsAlarm
	return reopened || newAlarm || rec.Returning(now)
}

// SoundOfNewCard says whether a new card for the item sounds.
func (rec *Record) SoundOfNewCard(c Circumstances) Sound {
	if !rec.newCardIsNews(c) {
		return Sound{}
	}
	if silence := rec.silence(c); silence != "" {
		return Sound{Silence: silence}
	}
	if !c.OtherChat && rec.soundedRecently(c.Now) {
		return rec.delayedSound()
	}
	return Sound{Now: true}
}

// SoundOfEdit says whether a notice follows an edit of the open item's card.
func (rec *Record) SoundOfEdit(c Circumstances) Sound {
	if !rec.hasUnsoundedNews(c) {
		return Sound{}
	}
	if silence := rec.silence(c); silence != "" {
		return Sound{Silence: silence}
	}
	if c.Now.Sub(rec.Card.Sounded) < SoundGap {
		return rec.delayedSound()
	}
	return Sound{Now: true}
}

func (rec *Record) delayedSound() Sound {
	return Sound{Due: rec.Card.Sounded.Add(SoundGap), Silence: item.ReasonJustSounded}
}

// silence returns why the settings let the item make no sound, or "".
func (rec *Record) silence(c Circumstances) item.ReasonCode {
	need := rec.Need(c.Now)
	switch {
	case need.Urgent:
		return ""
	case need.Silent:
		return item.ReasonSilentItem
	case c.Muted:
		return item.ReasonMuted
	case c.QuietHours:
		return item.ReasonQuietHours
	default:
		return ""
	}
}

// soundedRecently reports whether a new card must wait for the [SoundGap] to pass.
func (rec *Record) soundedRecently(now time.Time) bool {
	if rec.BackFromLater(now) || rec.Need(now).Urgent {
		return false
	}
	return now.Sub(rec.Card.Sounded) < SoundGap
}

// newCardIsNews reports whether a new card tells people something. One that only
// stands in for a deleted card, or that somebody asked for, does not.
func (rec *Record) newCardIsNews(c Circumstances) bool {
	need := rec.Need(c.Now)
	firstCard := rec.Card.Nonce == ""
	movedByRule := c.OtherChat && c.CardIsLive
	switch {
	case rec.Status(c.Now) != item.StatusOpen, rec.Card.Requested:
		return false
	case rec.Returning(c.Now):
		return true
	case need.OnlyMergeLeft:
		return false
	case firstCard, movedByRule:
		return true
	default:
		return need.NewsSince(rec.Card.Seen) != item.NewsNone || rec.hasUnsoundedNews(c)
	}
}

// hasUnsoundedNews reports whether someone has asked for something since the item last sounded.
func (rec *Record) hasUnsoundedNews(c Circumstances) bool {
	need := rec.Need(c.Now)
	if rec.Card.OwesSound {
		return !need.Silent
	}
	news := need.NewsSince(rec.Card.SeenAtSound)
	if rec.Thread != nil {
		if _, unanswered := rec.Thread.ForMaintainers(rec.Routing); !unanswered {
			news = need.PartsSince(rec.Card.SeenAtSound) // a comment that has its answer is no news
		}
	}
	return news >= item.NewsRequest && !rec.inSameBurst(c)
}

// inSameBurst reports whether the news comes from the same act on GitHub as the last sound.
func (rec *Record) inSameBurst(c Circumstances) bool {
	justSounded := c.Now.Sub(rec.Card.Sounded) < webhookBurst
	samePeople := c.OnePerson || !rec.Need(c.Now).AddressesSomeoneNew(rec.Card.SeenAtSound)
	return justSounded && samePeople && !rec.hasSeparateAct()
}

// hasSeparateAct reports whether a thread has an unanswered comment or reopening that
// came clearly after what last sounded. A comment on a line does not count: it may be
// one of many in a review.
func (rec *Record) hasSeparateAct() bool {
	if rec.Thread == nil {
		return false
	}
	newest, unanswered := rec.Thread.ForMaintainers(rec.Routing)
	inConversation := newest.Verb == item.Commented && newest.Root == 0
	standsAlone := inConversation || newest.Verb == item.Reopened
	lastSounded := time.Unix(rec.Card.SeenAtSound.Newest[0], 0) // a thread's versions begin with the time
	return unanswered && standsAlone && newest.At.Sub(lastSounded) > oneAct
}

// newCardPriority puts every card that makes no sound behind every card that does.
// Only the first card of a foldable kind gets a priority that a storm may fold.
func (rec *Record) newCardPriority(muted bool, now time.Time) Priority {
	need := rec.Need(now)
	silent := muted || need.Silent || rec.soundedRecently(now)
	mayFold := rec.Card.ID == 0 && rec.Kind.IsFoldable()
	switch {
	case need.Urgent:
		return PriorityUrgent
	case rec.Kind == item.KindStorm:
		return PriorityPress // it stands for all the items that are folded into it
	case silent && mayFold:
		return PrioritySilent
	case silent:
		return PriorityEdit
	case mayFold:
		return PriorityNew
	default:
		return PriorityReturn
	}
}
