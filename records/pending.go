package records

import (
	"math"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A PendingRender says that an item is ahead of its card.
type PendingRender struct {
	Priority Priority  `json:"priority"`
	Since    time.Time `json:"since"`
	// Failed is set once the live path has failed to show the item, so that the
	// schedule tries too. Parked leaves it to the schedule alone.
	Failed         bool `json:"failed,omitempty"`
	LeftToSchedule bool `json:"left_to_schedule,omitempty"`
	// Error is the text of the last failure, such as Telegram's answer.
	Error string `json:"error,omitempty"`
	// Withheld is set if that failure was that the chat is public and the item is not.
	Withheld bool `json:"withheld,omitempty"`
}

// A Priority says what goes first when a chat cannot take everything at once.
type Priority uint8

// The ranks, in the order in which they are served.
const (
	PriorityUrgent  Priority = iota // a new card for an urgent item
	PriorityPress                   // someone is waiting to see what their press did
	PriorityReturn                  // a new card for an item that has had one
	PriorityNew                     // a first card
	PrioritySilent                  // a first card that makes no sound
	PriorityEdit                    // an edit, or a new card that replaces one and makes no sound
	PriorityCleanup                 // old cards to delete and topics to rename

	// NoRender saves something that the card does not show. The record's pending
	// render, revision and due time stay as they are.
	NoRender Priority = math.MaxUint8
)

// CanFold reports whether a storm may put items of this rank into its summary.
func (r Priority) CanFold() bool { return r == PriorityNew || r == PrioritySilent }

// markPending puts the record in line, unless the chat has nothing to show of it.
func (rec *Record) markPending(rank Priority, muted bool, now time.Time) {
	if rec.NeedsCard(now) {
		rank = min(rank, rec.newCardPriority(muted, now))
	} else if rec.Card.ID == 0 && len(rec.Card.Replaced) == 0 {
		rec.Pending = nil
		return
	}
	lag := PendingRender{Priority: rank, Since: now}
	if old := rec.Pending; old != nil && old.Priority != PriorityCleanup {
		lag.Since, lag.Failed = old.Since, old.Failed
		lag.Error, lag.Withheld = old.Error, old.Withheld
		if old.Priority <= PriorityPress {
			lag.Priority = min(rank, old.Priority)
		}
	}
	rec.Pending = &lag
}

// A Lane is the lagging items of one rank in one chat, zero being the main chat.
type Lane struct {
	Priority Priority
	Chat     int64
}

func (l Lane) key() string { return string([]byte{byte(l.Priority)}) + store.IntKey(l.Chat) }

var (
	byPending = store.NewIndex("lag", func(rec Record) (string, bool) {
		if rec.Pending == nil || rec.Pending.LeftToSchedule {
			return "", false
		}
		return Lane{rec.Pending.Priority, rec.Routing.Chat}.key() + store.TimeKey(rec.Pending.Since), true
	})
	byFailure = store.NewIndex("failed", func(rec Record) (string, bool) {
		if rec.Pending == nil || !rec.Pending.Failed {
			return "", false
		}
		return string([]byte{byte(rec.Pending.Priority)}) + store.TimeKey(rec.Pending.Since), true
	})
)

// PendingAdded delivers after a commit in which an item began to lag.
func (r *Records) PendingAdded() <-chan struct{} { return r.pendingAdded }

// NotifyPending makes [Records.PendingAdded] deliver. It never blocks.
func (r *Records) NotifyPending() {
	select {
	case r.pendingAdded <- struct{}{}:
	default:
	}
}

// NextPending returns the first item in line that take accepts, from the lanes
// that are open. It returns "" if there is none.
func (r *Records) NextPending(open func(Lane) bool, take func(item.ID) bool) (lane Lane, id item.ID, err error) {
	err = r.View(func(tx *store.Tx) error {
		for span, more := (store.Span{}), true; more; {
			more = false
			for entry, err := range byPending.Range(tx, span) {
				if err != nil {
					return err
				}
				if lane = (Lane{Priority(entry.Sort[0]), store.KeyInt(entry.Sort[1:])}); !open(lane) {
					span.From, more = store.Prefix(lane.key()).To, true
					break
				}
				if take(item.ID(entry.Key)) {
					id = item.ID(entry.Key)
					break
				}
			}
		}
		return nil
	})
	return lane, id, err
}

// InLane returns up to limit of a lane's items, the oldest first.
func (r *Records) InLane(tx *store.Tx, lane Lane, limit int) ([]item.ID, error) {
	return Keys[item.ID](byPending.Range(tx, store.Prefix(lane.key())), limit)
}

// FailedRenders returns the items that the live path failed to show, or to tidy up after.
func (r *Records) FailedRenders(tidying bool) ([]string, error) {
	span := store.Span{To: string([]byte{byte(PriorityCleanup)})}
	if tidying {
		span = store.Span{From: span.To}
	}
	return Read(r, func(tx *store.Tx) ([]string, error) { return Keys[string](byFailure.Range(tx, span), All) })
}

// Backlog counts the items whose cards are behind, up to 1,000.
func (r *Records) Backlog() (int, error) {
	return Read(r, func(tx *store.Tx) (int, error) {
		waiting := map[string]bool{}
		for _, index := range []*store.Index[Record]{byPending, byFailure} {
			ids, err := Keys[string](index.Range(tx, store.Span{To: string([]byte{byte(PriorityCleanup)})}), 1000-len(waiting))
			if err != nil {
				return 0, err
			}
			for _, id := range ids {
				waiting[id] = true
			}
		}
		return len(waiting), nil
	})
}
