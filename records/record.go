package records

import (
	"time"

	"github.com/pager/pager/item"
)

// A Record is an item with what the chat shows of it.
type Record struct {
	item.Item
	Card    Card                `json:"card,omitzero"`
	Told    Told                `json:"told,omitzero"`
	History []item.HistoryEntry `json:"history,omitempty"` // what arrived and what was sent, the oldest first
	// DroppedHistory counts the entries that History has lost to its limit.
	DroppedHistory int `json:"dropped_history,omitempty"`

	// These are worked out whenever the record is saved. The indexes are made from them.
	Revision int64          `json:"revision"` // grows with each change that a card might show
	Pending  *PendingRender `json:"pending,omitempty"`
	Due      item.Wake      `json:"due,omitzero"`
	Listing  *Listing       `json:"listing,omitempty"`
	Expires  time.Time      `json:"expires,omitzero"` // when it is deleted; zero while it must be kept

	// Escalating is when the escalation began that has a run, until that is answered. See [Escalator].
	Escalating time.Time `json:"escalating,omitzero"`

	// Damaged is set if the record could not be read. All other fields are then zero.
	Damaged bool `json:"-"`

	// derive sets these for put. See [ListingChange].
	listingChanged bool // the item is listed, or was until then
	titleChanged   bool // it was listed under another title
}

// A Card is an item's one message with live buttons.
type Card struct {
	Message   `json:"message,omitzero"`
	Nonce     string    `json:"nonce,omitempty"`      // a random value in its buttons, which tells them from any other card's
	Digest    string    `json:"digest,omitempty"`     // of its text and buttons, to skip edits that change nothing
	Settled   bool      `json:"settled,omitempty"`    // it shows the item as settled
	Blank     bool      `json:"blank,omitempty"`      // it shows nothing, as its chat is public and the item is not
	Seen      item.Seen `json:"seen,omitzero"`        // what it shows as waiting
	RuleTopic int64     `json:"rule_topic,omitempty"` // the topic that a rule wanted for it

	SeenAtSound item.Seen `json:"seen_at_sound,omitzero"` // what was waiting at the last sound
	OwesSound   bool      `json:"owes_sound,omitempty"`   // it came silently, and must sound once its item is no longer silent
	Sounded     time.Time `json:"sounded,omitzero"`       // when the item last made a sound
	Notice      int64     `json:"notice,omitempty"`       // the message of the last notice
	NoticeDue   time.Time `json:"notice_due,omitzero"`    // when a notice that had to wait may go out

	// NoticeHeadline is the [item.Item.HeadlineDigest] of what the last notice repeats.
	NoticeHeadline string `json:"notice_headline,omitempty"`

	Replaced  []Message `json:"replaced,omitempty"`  // earlier cards and notices that are still to be deleted
	Requested bool      `json:"requested,omitempty"` // someone asked for a new card
	Fold      *Fold     `json:"fold,omitempty"`      // set if the item is in a storm summary instead
}

// A Message is a place in a chat. Its ID is zero if there is none.
type Message struct {
	Chat  int64 `json:"chat"`
	Topic int64 `json:"topic,omitempty"`
	ID    int64 `json:"id"`
}

const (
	keptHistory = 12                  // entries for each item
	keptItems   = 30 * 24 * time.Hour // after an item is over
	// keptOpenThreads is how long the buttons of a quiet thread's card go on working.
	keptOpenThreads = 365 * 24 * time.Hour
)

// AddHistory adds an entry to the item's history, with the given time.
func (rec *Record) AddHistory(now time.Time, entry item.HistoryEntry) {
	entry.At = now.UTC().Truncate(time.Millisecond) // fine enough to sort it among the presses
	rec.History = append(rec.History, entry)
	dropped := max(0, len(rec.History)-keptHistory)
	rec.History = rec.History[dropped:]
	rec.DroppedHistory += dropped
}

// CountAsSounded keeps an open card from sounding for what has been added to its item since
// before. It does nothing if a sound was already owed.
func (rec *Record) CountAsSounded(before item.Item, now time.Time) {
	hasOpenCard := rec.Card.ID != 0 && before.Status(now) == item.StatusOpen
	if hasOpenCard && before.Need(now).NewsSince(rec.Card.SeenAtSound) == item.NewsNone {
		rec.Card.SeenAtSound = rec.Need(now).Seen()
	}
}

// derive works out the record's due time, listing and expiry as of now.
func (rec *Record) derive(now time.Time) {
	rec.deriveEscalation(now)
	need, status := rec.Need(now), rec.Status(now)
	if status == item.StatusSettled {
		rec.Triage = rec.Triage.Settled()
		rec.Card.Requested = false
	}
	rec.Due = rec.Wake(now)
	if rec.Card.NoticeDue.After(now) {
		rec.Due = rec.Due.Earlier(item.Wake{At: rec.Card.NoticeDue, Step: item.StepLater})
	}
	listing := rec.listingFor(need, status, now)
	if listing != nil || rec.Listing != nil {
		rec.listingChanged = true
	}
	if rec.Listing != nil && rec.Listing.TitleSum != rec.titleSum() {
		rec.titleChanged = true
	}
	rec.Listing = listing
	rec.Expires = time.Time{}
	if rec.Due.At.IsZero() && rec.isOver(need, status) {
		rec.Expires = now.Add(rec.keptFor())
	}
}

// keptFor returns how long the record is kept once it is over.
func (rec *Record) keptFor() time.Duration {
	if rec.hasThreadButtons() {
		return keptOpenThreads
	}
	return keptItems
}

// hasThreadButtons reports whether the item has a card that keeps Reply when it is nobody's turn.
func (rec *Record) hasThreadButtons() bool { return rec.Card.ID != 0 && rec.IsOpenThread() }

// listingFor returns the listing that the record should have, or nil.
func (rec *Record) listingFor(need item.Need, status item.Status, now time.Time) *Listing {
	if status != item.StatusOpen && status != item.StatusLater {
		return nil
	}
	listing := Listing{Urgent: need.Urgent, Since: now, People: rec.WhoseTurn(now), TitleSum: rec.titleSum()}
	if rec.Listing != nil {
		listing.Since = rec.Listing.Since
	}
	if status == item.StatusLater {
		listing.Until = rec.Snoozed(now).Until
	}
	return &listing
}

// isOver reports whether the record can be forgotten without paging anyone a second time.
func (rec *Record) isOver(need item.Need, status item.Status) bool {
	switch status {
	case item.StatusOpen, item.StatusLater:
		return false
	case item.StatusDone, item.StatusIgnored:
		// The snooze is kept until GitHub settles the item. That never happens to pager's own,
		// nor to a notification.
		return rec.Repo.ID == 0 || rec.Notification != nil
	default:
		// A rule that names a thread would page for its opening again, if the answer were forgotten.
		namedByRule := rec.Thread != nil && rec.Routing.Explicit && !need.Ended
		return !namedByRule && !rec.mayOpenUnannounced()
	}
}
