package records

import (
	"time"

	"github.com/pager/pager/item"
)

// A Record is an item with what the chat shows of it.
type Record struct {
	item.Item
	Card    Card                `json:"card,omitzero"`
	History []item.HistoryEntry `json:"history,omitempty"` // what arrived and what was sent, the oldest first

	// The rest is worked out whenever the record is saved, for the indexes.
	Revision int64          `json:"revision"`
	Pending  *PendingRender `json:"pending,omitempty"`
	Due      item.Wake      `json:"due,omitzero"`
	Listing  *Listing       `json:"listing,omitempty"`
	Expires  time.Time      `json:"expires,omitzero"`

	// Damaged is set, and nothing else, in place of a record that could not be read.
	Damaged bool `json:"-"`
}

// A Card is an item's one message with live buttons.
type Card struct {
	Message   `json:"message,omitzero"`
	Nonce     string    `json:"nonce,omitempty"`      // in its buttons, and in no other card's
	Digest    string    `json:"digest,omitempty"`     // of what it shows
	Settled   bool      `json:"settled,omitempty"`    // it shows the item as settled
	Blank     bool      `json:"blank,omitempty"`      // it shows nothing, as its chat is public and the item is not
	Seen      item.Seen `json:"seen,omitzero"`        // what it shows as waiting
	RuleTopic int64     `json:"rule_topic,omitempty"` // the topic that a rule wanted for it

	SeenAtSound item.Seen `json:"seen_at_sound,omitzero"` // what was waiting at the last sound
	OwesSound   bool      `json:"owes_sound,omitempty"`   // it came without the sound that its item is owed once it is not silent
	Sounded     time.Time `json:"sounded,omitzero"`
	Notice      int64     `json:"notice,omitempty"`    // the message of the last notice
	NoticeDue   time.Time `json:"notice_due,omitzero"` // when one that had to wait may go out

	// EarlierNotices are the item's other notices that are still in the chat, the oldest
	// first. They name the item, so they must be deleted if its card is blanked.
	EarlierNotices []Message `json:"earlier_notices,omitempty"`

	Replaced  []Message `json:"replaced,omitempty"`  // earlier cards and notices that are still to be deleted
	Requested bool      `json:"requested,omitempty"` // someone asked for a new card
	Fold      *Fold     `json:"fold,omitempty"`      // the item waits in a storm's summary instead
}

// A Message is a place in a chat. Its ID is zero if there is none.
type Message struct {
	Chat  int64 `json:"chat"`
	Topic int64 `json:"topic,omitempty"`
	ID    int64 `json:"id"`
}

// A Listing is the place of an item that is open, or put off until later.
type Listing struct {
	Urgent bool      `json:"urgent,omitempty"`
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until,omitzero"` // set while it is put off
}

const (
	keptHistory = 12
	keptItems   = 30 * 24 * time.Hour
)

// AddHistory adds an entry to the item's history, with the given time.
func (rec *Record) AddHistory(now time.Time, entry item.HistoryEntry) {
	entry.At = now.UTC().Truncate(time.Second)
	rec.History = append(rec.History, entry)
	rec.History = rec.History[max(0, len(rec.History)-keptHistory):]
}

// derive works out the record's wake time, listing and expiry as of now.
func (rec *Record) derive(now time.Time) {
	need, status := rec.Need(now), rec.Status(now)
	if status == item.StatusSettled { // wishes and claims do not outlive the need
		rec.Card.Requested, rec.Triage.Ack = false, nil
		if rec.Triage.Snooze != nil && rec.Triage.Snooze.Button == item.Later {
			rec.Triage.Snooze = nil
		}
	}
	rec.Due = rec.Wake(now)
	if rec.Card.NoticeDue.After(now) {
		rec.Due = rec.Due.Earlier(item.Wake{At: rec.Card.NoticeDue, Step: item.StepLater})
	}

	listed := rec.Listing
	rec.Listing = nil
	if status == item.StatusOpen || status == item.StatusLater {
		rec.Listing = &Listing{Urgent: need.Urgent, Since: now}
		if status == item.StatusLater {
			rec.Listing.Until = rec.Triage.Snooze.Until
		}
		if listed != nil {
			rec.Listing.Since = listed.Since
		}
	}

	// Done and Ignore are remembered for as long as GitHub has the matter open.
	// So is the answer in a thread that a rule names, which would otherwise page anew.
	// pager's own items have no GitHub to settle them.
	named := rec.Thread != nil && rec.Routing.Explicit && !need.Ended
	over := status == item.StatusSettled && !named || rec.Listing == nil && rec.Repo.ID == 0
	rec.Expires = time.Time{}
	if over && rec.Due.At.IsZero() {
		rec.Expires = now.Add(keptItems)
	}
}
