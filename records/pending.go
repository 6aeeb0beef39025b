package records

import (
	"math"
	"time"

	"github.com/pager/pager/records/store"
)

// A PendingRender says that the chat does not yet match an item's record.
type PendingRender struct {
	Priority Priority  `json:"priority"`
	Since    time.Time `json:"since"`
	// Failed is set once a render has failed. The schedule then tries it too.
	Failed bool `json:"failed,omitempty"`
	// LeftToSchedule is set if only the schedule is to try again. [Records.NextPending]
	// skips the item until it is next saved.
	LeftToSchedule bool `json:"left_to_schedule,omitempty"`
	// Error is the text of the last failure, such as Telegram's answer.
	Error string `json:"error,omitempty"`
	// Withheld is set if that failure was that the chat is public and the item is not.
	Withheld bool `json:"withheld,omitempty"`
}

// A Priority says which render goes first when a chat cannot take all at once. The
// lower number goes first. The numbers are stored.
type Priority uint8

// The priorities.
const (
	PriorityUrgent  Priority = iota // a new card for an urgent item
	PriorityPress                   // someone is waiting to see what their press did
	PriorityReturn                  // a new card that sounds and cannot be folded, as when an item has had one
	PriorityNew                     // a first card
	PrioritySilent                  // a first card that makes no sound
	PriorityEdit                    // an edit, or a new card that replaces one and makes no sound
	PriorityCleanup                 // old cards to delete and topics to rename

	// NoRender saves something that the card does not show. The record's pending
	// render, revision and due time stay as they are.
	NoRender Priority = math.MaxUint8
)

// CanFold reports whether items that wait with this priority may go into a storm summary.
func (p Priority) CanFold() bool { return p == PriorityNew || p == PrioritySilent }

func (p Priority) key() string { return string([]byte{byte(p)}) }

// A Lane is the pending renders of one priority in one chat. Zero is the main chat.
type Lane struct {
	Priority Priority
	Chat     int64
}

func (l Lane) key() string { return l.Priority.key() + store.IntKey(l.Chat) }

// laneOf reads the lane that a sort key of [byPending] begins with.
func laneOf(sortKey string) Lane {
	return Lane{Priority: Priority(sortKey[0]), Chat: store.KeyInt(sortKey[1:])}
}

var (
	// byPending lists the pending renders by lane, the oldest first. Its name is stored data.
	byPending = store.NewIndex("lag", func(rec Record) (string, bool) {
		if rec.Pending == nil || rec.Pending.LeftToSchedule {
			return "", false
		}
		lane := Lane{Priority: rec.Pending.Priority, Chat: rec.Routing.Chat}
		return lane.key() + store.TimeKey(rec.Pending.Since), true
	})
	byFailure = store.NewIndex("failed", func(rec Record) (string, bool) {
		if rec.Pending == nil || !rec.Pending.Failed {
			return "", false
		}
		return rec.Pending.Priority.key() + store.TimeKey(rec.Pending.Since), true
	})
)

// markPending gives a changed record its pending render, unless there is nothing in the
// chat to send, edit or delete.
func (r *Records) markPending(tx *store.Tx, rec *Record, priority Priority, now time.Time) error {
	hasMessages := rec.Card.ID != 0 || len(rec.Card.Replaced) > 0 || rec.Told.hasMessages()
	if rec.NeedsCard(now) {
		muted, err := r.IsMuted(tx, rec.Item, now)
		if err != nil {
			return err
		}
		priority = min(priority, rec.newCardPriority(muted, now))
	} else if !hasMessages {
		rec.Pending = nil
		return nil
	}
	rec.Pending = renewed(rec.Pending, priority, now)
	return nil
}

// renewed returns the pending render that follows old, which may be nil. An item that is
// already waiting keeps its time, so that changing often does not send it to the back.
func renewed(old *PendingRender, priority Priority, now time.Time) *PendingRender {
	if old == nil || old.Priority == PriorityCleanup {
		return &PendingRender{Priority: priority, Since: now}
	}
	pending := *old
	pending.LeftToSchedule = false // the change may have removed the cause of the failure
	pending.Priority = priority
	if old.Priority <= PriorityPress { // someone is still waiting for it
		pending.Priority = min(priority, old.Priority)
	}
	return &pending
}

// MarkRendered notes that the chat has been made to match shown, which was read at the
// given time. update gets the record as it is now, to note the card in. It reports whether
// there are still old cards to delete or a topic to rename.
//
// The pending render is cleared, unless the item has changed since shown was read or
// there is such cleanup left. It also stays after a new card that private notices must link to.
func (r *Records) MarkRendered(tx *store.Tx, shown Record, at time.Time, update func(*Record) (needsCleanup bool)) error {
	return r.ifFound(tx, shown.ID, func(rec Record) error {
		needsCleanup := update(&rec)
		hasNewCard := rec.Card.Nonce != shown.Card.Nonce
		if hasNewCard && (rec.owesNotice(at) || rec.Told.hasMessages()) {
			return r.Save(tx, rec, PriorityReturn)
		}
		changedMeanwhile := rec.Revision != shown.Revision
		onlyInSummary := rec.Card.Fold != nil && rec.Card.ID == 0 // only Save keeps the summary's count right
		if changedMeanwhile || onlyInSummary {
			return r.Save(tx, rec, PriorityEdit)
		}
		rec.derive(at)
		rec.Pending = nil
		if needsCleanup {
			rec.Pending = &PendingRender{Priority: PriorityCleanup, Since: at}
		}
		return r.put(tx, rec)
	})
}
