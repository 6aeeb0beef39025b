package records

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An Escalator carries out escalations. Its methods are called in the write that stores
// the change, so no escalation lacks its run, and no run outlives an answer.
type Escalator interface {
	// Begin starts the run of the record's new escalation. It may change the escalation.
	Begin(*store.Tx, *Record) error
	// End stops the run of the record's escalation, which has been answered.
	End(*store.Tx, Record) error
}

// SetEscalator sets who carries out escalations. Call it before anything is written.
func (r *Records) SetEscalator(e Escalator) { r.escalator = e }

// The sections of [byEscalation].
const (
	sectionUnderWay = "0"
	sectionOver     = "1"
)

var byEscalation = store.NewIndex("escalation", func(rec Record) (string, bool) {
	switch {
	case rec.Escalation == nil:
		return "", false
	case rec.Escalation.IsUnderWay():
		return sectionUnderWay + store.TimeKey(rec.Escalation.Began), true
	default:
		return sectionOver + store.TimeKey(rec.Escalation.Began), true
	}
})

// Escalations returns up to limit items whose escalation is under way, or else over. The newest come first.
func (r *Records) Escalations(tx *store.Tx, underWay bool, limit int) ([]Record, error) {
	span := store.Prefix(sectionOver)
	if underWay {
		span = store.Prefix(sectionUnderWay)
	}
	span.Reverse = true
	ids, err := Keys[item.ID](byEscalation.Range(tx, span), limit)
	if err != nil {
		return nil, err
	}
	return r.getAll(tx, ids)
}

// deriveEscalation ends an escalation that has been answered, and begins one for a Rerun that
// has failed. If that failure brings a new card, the card begins it.
func (rec *Record) deriveEscalation(now time.Time) {
	if rec.RerunHasFailed() && !rec.NeedsCard(now) {
		rec.Item = rec.Escalated(false, now)
	}
	rec.Item = rec.WithAnswers(now)
}

// followEscalation tells the escalator if the record's escalation has begun or ended.
func (r *Records) followEscalation(tx *store.Tx, rec *Record) error {
	var unanswered time.Time
	if rec.Escalation.IsUnanswered() {
		unanswered = rec.Escalation.Began
	}
	if r.escalator == nil || unanswered.Equal(rec.Escalating) {
		return nil
	}
	rec.Escalating = unanswered
	if unanswered.IsZero() {
		return r.escalator.End(tx, *rec)
	}
	return r.escalator.Begin(tx, rec)
}

// escalates reports whether a new card that is news leaves its sound to an escalation. One
// commit that breaks several workflows needs only one answer.
func (rec *Record) escalates(c Circumstances) bool {
	onlyOwnerMayAnswer := rec.IsOwned() && !c.OnePerson
	commitIsAnswered := rec.sharesSound(c) && !c.CommitIsUnanswered
	return c.HasRotation && rec.Need(c.Now).Urgent && !onlyOwnerMayAnswer && !commitIsAnswered
}

// Escalate returns an item with the escalation that the record's new card begins.
func (rec *Record) Escalate(it item.Item, c Circumstances) item.Item {
	return it.Escalated(rec.sharesSound(c), c.Now)
}

// sharesSound reports whether another card has sounded for the commit that turned the item red.
func (rec *Record) sharesSound(c Circumstances) bool {
	return c.CommitHasSounded && !rec.Returning(c.Now)
}

// hasJustSoundedFor reports whether a person has just heard the item's card, or been paged for it.
func (rec *Record) hasJustSoundedFor(person int64, now time.Time) bool {
	if now.Sub(rec.Card.Sounded) >= webhookBurst {
		return false
	}
	if rec.Escalation == nil || rec.Escalation.Began.Before(rec.Card.Sounded) {
		return true
	}
	paged := rec.Escalation.LastStep()
	return paged.Person == person || paged.Person == 0
}

// Urgent returns up to limit of a chat's open items that are urgent, the oldest first. Zero is the main chat.
func (r *Records) Urgent(tx *store.Tx, chat int64, limit int) ([]Record, error) {
	ids, err := Keys[item.ID](byListing.Range(tx, store.Prefix(store.IntKey(chat)+sectionUrgent)), limit)
	if err != nil {
		return nil, err
	}
	return r.getAll(tx, ids)
}
