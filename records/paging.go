package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// This file decides when an item gets a new card, and when the chat makes a sound.
// It is pure: it reads a record and the circumstances, and changes nothing.
//
// Telegram sounds for a new message and never for an edit. So there are two ways to
// page: a new card, or a short notice in reply to the card that was edited.
//
// Both sound on every phone in the group. So if all that is new is the turn of people who
// can be reached in private, the group stays silent, and each of them gets a private notice.

const (
	// SoundGap is the least time between two sounds for one item. Only a new card
	// that is urgent, or that returns from Later, may sound sooner.
	SoundGap = 10 * time.Minute

	// noticesBeforeList is how many private notices that are not urgent a person gets
	// within a [SoundGap]. Further ones go into a [NoticeList].
	noticesBeforeList = 3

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
	// CommitHasSounded is set if the commit that turned the item red has turned another
	// red too, whose card has sounded, is still open and is no less urgent.
	CommitHasSounded bool
	// CommitIsUnanswered is set if that other item's escalation still waits for an answer.
	CommitIsUnanswered bool
	HasRotation        bool
	// Away is set if the card has only one reader, who must not be disturbed for it.
	Away bool
	// Recipients are those with a turn who can be told in private or are away, by [item.Turn.Person].
	Recipients map[string]Recipient
}

// A Recipient is someone who gets private notices.
type Recipient struct {
	Telegram   int64
	Contact    Contact
	QuietHours bool // their own
	Away       bool // so nobody tells them, here or in the group
}

// A Sound is a decision to page. The zero Sound is silence for lack of news.
type Sound struct {
	Now bool
	// Due is set instead if the sound must wait for the [SoundGap] to pass.
	Due time.Time
	// Silence says why there is news and no sound now.
	Silence item.ReasonCode
}

// Escalates reports whether the card begins an escalation, whose pages sound in its place.
func (s Sound) Escalates() bool { return s.Silence == item.ReasonEscalates }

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
	if rec.escalates(c) {
		return Sound{Silence: item.ReasonEscalates}
	}
	if rec.sharesSound(c) {
		return Sound{Silence: item.ReasonSameCommit}
	}
	isForSomeonePresent := func(turn item.Turn) bool { return !c.Recipients[turn.Person].Away }
	if !slices.ContainsFunc(rec.Turns(c.Now), isForSomeonePresent) {
		return Sound{Silence: item.ReasonAway}
	}
	goesInPrivate := func(turn item.Turn) bool { return rec.Told.goesInPrivate(turn, c) }
	if slices.ContainsFunc(rec.Turns(c.Now), goesInPrivate) && !rec.hasNewsForGroup(rec.toldBeforeNewCard(c), c) {
		return Sound{Silence: item.ReasonToldInPrivate}
	}
	if !c.OtherChat && rec.soundedRecently(c.Now) {
		return rec.delayedSound()
	}
	return Sound{Now: true}
}

// SoundOfEdit says whether a notice follows an edit of the open item's card.
func (rec *Record) SoundOfEdit(c Circumstances) Sound {
	if !rec.hasUnsoundedNews(c) || !rec.hasNewsForGroup(rec.Told, c) {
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
	case c.Away:
		return item.ReasonAway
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
	case need.OnlyMergeLeft, rec.onlyFailsAgain(c.Now):
		return false
	case firstCard, movedByRule:
		return true
	default:
		return need.NewsSince(rec.Card.Seen) != item.NewsNone || rec.hasUnsoundedNews(c)
	}
}

// onlyFailsAgain reports whether all that waits is the failing checks of a commit whose
// author has been told of them before, as when a check passes and then fails again.
func (rec *Record) onlyFailsAgain(now time.Time) bool {
	isOther := func(turn item.Turn) bool { return turn.Reason != item.TurnChecks || !rec.Told.has(turn) }
	return rec.Card.Settled && !slices.ContainsFunc(rec.Turns(now), isOther)
}

// hasUnsoundedNews reports whether someone has asked for something since the item last sounded.
func (rec *Record) hasUnsoundedNews(c Circumstances) bool {
	need := rec.Need(c.Now)
	if rec.Card.OwesSound || rec.hasLostNotice(c) {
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

// goesInPrivate reports whether a turn is told by a private notice, and not in the group.
func (t Told) goesInPrivate(turn item.Turn, c Circumstances) bool {
	_, reachable := c.Recipients[turn.Person]
	return reachable && t.stateOf(turn) != TurnFailed
}

// hasNewsForGroup reports whether a turn that only the group can be told of may be new.
// In a thread or a summary, all news is a new turn. Other items keep one turn through all their news.
func (rec *Record) hasNewsForGroup(told Told, c Circumstances) bool {
	hasLouderTurn := !rec.Need(c.Now).Silent
	keepsItsTurns := rec.Thread == nil && rec.Storm == nil
	return slices.ContainsFunc(rec.Turns(c.Now), func(turn item.Turn) bool {
		if turn.Level == item.LevelSilent && hasLouderTurn {
			return false // it must not borrow that turn's sound
		}
		mayBeNew := keepsItsTurns || !told.has(turn)
		return mayBeNew && !told.goesInPrivate(turn, c)
	})
}

// hasLostNotice reports whether a turn was left to a private notice that cannot be sent.
func (rec *Record) hasLostNotice(c Circumstances) bool {
	return slices.ContainsFunc(rec.Turns(c.Now), func(turn item.Turn) bool {
		state := rec.Told.stateOf(turn)
		return state == TurnFailed || state == TurnOwed && !rec.Told.goesInPrivate(turn, c)
	})
}

// turnsToTellAgain returns the turns that a new card makes news again, though they are not new.
func (rec *Record) turnsToTellAgain(c Circumstances) []item.Turn {
	turns := rec.Turns(c.Now)
	newAlarm := rec.Need(c.Now).NewsSince(rec.Card.Seen) == item.NewsAlarm
	hasNewTurn := slices.ContainsFunc(turns, func(turn item.Turn) bool { return !rec.Told.has(turn) })
	switch {
	case !rec.newCardIsNews(c):
		return nil
	case newAlarm, c.OtherChat:
		return turns
	case rec.BackFromLater(c.Now):
		return slices.DeleteFunc(slices.Clone(turns), func(turn item.Turn) bool { return !turn.BackFromLater })
	case rec.Returning(c.Now) && !hasNewTurn:
		return turns
	default:
		return nil
	}
}

// toldBeforeNewCard returns the record's Told without what a new card tells again. As in
// the group, what is urgent or back from Later need not wait for the [SoundGap].
func (rec *Record) toldBeforeNewCard(c Circumstances) Told {
	told := rec.Told
	for _, turn := range rec.turnsToTellAgain(c) {
		told.Set("", turn)
		recipient, reachable := c.Recipients[turn.Person]
		if reachable && (turn.BackFromLater || turn.Level == item.LevelUrgent) {
			notice := told.NoticeTo(recipient.Telegram)
			notice.Sent = time.Time{}
			notice.Sounded = time.Time{}
			told.SetNotice(notice)
		}
	}
	return told
}

// ToldAfterNewCard returns what the record's Told is once a new card has come with a sound, or without.
func (rec *Record) ToldAfterNewCard(sound Sound, c Circumstances) Told {
	told := rec.toldBeforeNewCard(c)
	if fromSummary := rec.Card.Requested && rec.Card.Nonce == ""; fromSummary {
		c.Recipients = nil // the summary has told everyone
	}
	if !sound.Due.IsZero() {
		return told
	}
	return told.afterCard(rec.Turns(c.Now), c)
}

// ToldAfterEdit returns what the record's Told is once its card has made any sound that it needs to.
func (rec *Record) ToldAfterEdit(c Circumstances) Told {
	return rec.Told.afterCard(rec.Turns(c.Now), c)
}

func (t Told) afterCard(waiting []item.Turn, c Circumstances) Told {
	for _, turn := range waiting {
		if t.has(turn) {
			continue
		}
		if t.goesInPrivate(turn, c) {
			t.Set(TurnOwed, turn)
		} else {
			t.Set(TurnTold, turn)
		}
	}
	t.forgetPast(waiting)
	return t
}

// A NoticePlan says how one person is told of their new turns. The zero plan is for no news.
type NoticePlan struct {
	Form   NoticeForm
	Turns  []item.Turn
	Sounds bool
	Urgent bool
	// CardSounds is set if the group sounds for these turns anyway.
	CardSounds bool
	// Due is set, and nothing else, if the notice must wait for a [SoundGap] to pass.
	Due time.Time
}

// A NoticeForm is the form that a private notice takes.
type NoticeForm string

// The forms.
const (
	NoticeByMessage NoticeForm = "message"
	NoticeByEdit    NoticeForm = "edit" // of the notice that has just come for the same act on GitHub
	NoticeInList    NoticeForm = "list" // see [NoticeList]
)

// PlanNotice says how a person, given by lower-case login, is told of their new turns.
// It is for an item that needs no new card, before its card is edited.
func (rec *Record) PlanNotice(login string, c Circumstances) NoticePlan {
	turns := slices.DeleteFunc(rec.TurnsOf(login, c.Now), func(turn item.Turn) bool {
		return rec.Told.has(turn) || !rec.Told.goesInPrivate(turn, c)
	})
	if len(turns) == 0 {
		return NoticePlan{}
	}
	if c.Recipients[login].Away {
		return NoticePlan{Form: NoticeByEdit, Turns: turns} // the digest tells them on their return
	}
	group := rec.SoundOfEdit(c)
	if !group.Due.IsZero() {
		return NoticePlan{Due: group.Due} // whether it must sound is known only then
	}
	hasLevel := func(level item.Level) bool {
		return slices.ContainsFunc(turns, func(turn item.Turn) bool { return turn.Level == level })
	}
	recipient := c.Recipients[login]
	plan := NoticePlan{Form: NoticeByMessage, Turns: turns, Urgent: hasLevel(item.LevelUrgent)}
	sharesSound := c.CommitHasSounded && !turns[0].BackFromLater
	plan.CardSounds = group.Now || sharesSound || rec.hasJustSoundedFor(recipient.Telegram, c.Now)
	maySound := plan.Urgent || hasLevel(item.LevelPage) && !c.Muted && !recipient.QuietHours
	plan.Sounds = maySound && !plan.CardSounds

	last := rec.Told.NoticeTo(recipient.Telegram)
	justTold := c.Now.Sub(last.Sent) < webhookBurst
	justSounded := c.Now.Sub(last.Sounded) < webhookBurst
	switch {
	case last.Message != 0 && (justSounded || justTold && !plan.Sounds):
		plan.Form = NoticeByEdit
		plan.Sounds = false
	case justSounded: // for a turn that has ended since, or by a list
		plan.Sounds = false
	case plan.Sounds && c.Now.Sub(last.Sounded) < SoundGap:
		return NoticePlan{Due: last.Sounded.Add(SoundGap)}
	}
	if plan.Form == NoticeByMessage && !plan.Urgent && recipient.Contact.needsList(c.Now) {
		plan.Form = NoticeInList
	}
	return plan
}

// needsList reports whether a person has had so many notices that the next goes into a list.
func (c Contact) needsList(now time.Time) bool {
	return c.List.isOpen(now) || len(c.Notices) == noticesBeforeList && now.Sub(c.Notices[0]) < SoundGap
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
