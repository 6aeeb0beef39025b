package records

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Lag says that an item is ahead of its card.
type Lag struct {
	Rank  Rank      `json:"rank"`
	Since time.Time `json:"since"`
	// Failed is set once the live path has failed to show the item, so that the
	// schedule tries too. Parked leaves it to the schedule alone.
	Failed bool `json:"failed,omitempty"`
	Parked bool `json:"parked,omitempty"`
	// Why is the text of the last failure, such as Telegram's answer.
	Why string `json:"why,omitempty"`
	// Withheld is set if that failure was that the chat is public and the item is not.
	Withheld bool `json:"withheld,omitempty"`
}

// A Rank says what goes first when a chat cannot take everything at once.
type Rank uint8

// The ranks, in the order in which they are served.
const (
	RankUrgent  Rank = iota // a new card for an urgent item
	RankPressed             // someone is waiting to see what their press did
	RankBack                // a new card for an item that has had one
	RankNew                 // a first card
	RankSilent              // a first card that makes no sound
	RankEdit                // an edit, or a new card that replaces one and makes no sound
	RankTidy                // old cards to delete and topics to rename
)

// Folds reports whether a storm may put items of this rank into its summary.
func (r Rank) Folds() bool { return r == RankNew || r == RankSilent }

// lag puts the record in line, unless the chat has nothing to show of it.
func (rec *Record) lag(rank Rank, muted bool, now time.Time) {
	if rec.NeedsCard(now) {
		rank = min(rank, rec.newCardRank(muted, now))
	} else if rec.Card.ID == 0 && len(rec.Card.Old) == 0 {
		rec.Lag = nil
		return
	}
	lag := Lag{Rank: rank, Since: now}
	if old := rec.Lag; old != nil && old.Rank != RankTidy {
		lag.Since, lag.Failed = old.Since, old.Failed
		lag.Why, lag.Withheld = old.Why, old.Withheld
		if old.Rank <= RankPressed {
			lag.Rank = min(rank, old.Rank)
		}
	}
	rec.Lag = &lag
}

// newCardRank puts every card that makes no sound behind every card that does.
func (rec *Record) newCardRank(muted bool, now time.Time) Rank {
	silent := muted || rec.Need(now).Silent || rec.SoundedRecently(now)
	switch {
	case rec.Listing.Urgent:
		return RankUrgent
	case rec.Kind == item.KindStorm:
		return RankPressed // it speaks for all that waits behind it
	case silent && rec.Card.ID == 0:
		return RankSilent
	case silent:
		return RankEdit
	case rec.Card.ID != 0 || rec.Repo.ID == 0:
		return RankBack
	default:
		return RankNew
	}
}

// A Lane is the lagging items of one rank in one chat, zero being the main chat.
type Lane struct {
	Rank Rank
	Chat int64
}

func (l Lane) key() string { return string([]byte{byte(l.Rank)}) + store.IntKey(l.Chat) }

var (
	byLag = store.NewIndex("lag", func(rec Record) (string, bool) {
		if rec.Lag == nil || rec.Lag.Parked {
			return "", false
		}
		return Lane{rec.Lag.Rank, rec.Verdict.Chat}.key() + store.TimeKey(rec.Lag.Since), true
	})
	byFailure = store.NewIndex("failed", func(rec Record) (string, bool) {
		if rec.Lag == nil || !rec.Lag.Failed {
			return "", false
		}
		return string([]byte{byte(rec.Lag.Rank)}) + store.TimeKey(rec.Lag.Since), true
	})
)

// Lagging delivers after a commit in which an item began to lag.
func (r *Records) Lagging() <-chan struct{} { return r.lagging }

// Nudge makes [Records.Lagging] deliver. It never blocks.
func (r *Records) Nudge() {
	select {
	case r.lagging <- struct{}{}:
	default:
	}
}

// NextLagging returns the first item in line that take accepts, from the lanes
// that are open. It returns "" if there is none.
func (r *Records) NextLagging(open func(Lane) bool, take func(item.ID) bool) (lane Lane, id item.ID, err error) {
	err = r.View(func(tx *store.Tx) error {
		for span, more := (store.Span{}), true; more; {
			more = false
			for entry, err := range byLag.Range(tx, span) {
				if err != nil {
					return err
				}
				if lane = (Lane{Rank(entry.Sort[0]), store.KeyInt(entry.Sort[1:])}); !open(lane) {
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
	return Keys[item.ID](byLag.Range(tx, store.Prefix(lane.key())), limit)
}

// Failed returns the items that the live path failed to show, or to tidy up after.
func (r *Records) Failed(tidying bool) ([]string, error) {
	span := store.Span{To: string([]byte{byte(RankTidy)})}
	if tidying {
		span = store.Span{From: span.To}
	}
	return Read(r, func(tx *store.Tx) ([]string, error) { return Keys[string](byFailure.Range(tx, span), All) })
}

// Backlog counts the items whose cards are behind, up to 1,000.
func (r *Records) Backlog() (int, error) {
	return Read(r, func(tx *store.Tx) (int, error) {
		waiting := map[string]bool{}
		for _, index := range []*store.Index[Record]{byLag, byFailure} {
			ids, err := Keys[string](index.Range(tx, store.Span{To: string([]byte{byte(RankTidy)})}), 1000-len(waiting))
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
