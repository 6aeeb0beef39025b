package item

import "time"

// A Turn is one person's, or anyone's, part in what an item needs.
type Turn struct {
	// Person is the lower-case GitHub login of one of the team, or [Anyone].
	Person string
	Reason TurnReason
	Since  time.Time
	// Cause is what began the turn, with its text. It is zero if nobody said or did
	// anything, as for a conflict.
	Cause Activity
	// Key tells the turn from every other turn of the item, past ones too. A turn
	// whose key has not been seen is news for its person.
	Key string
}

// Anyone is the [Turn.Person] of a turn that any maintainer may take.
const Anyone = ""

// A TurnReason says why it is somebody's turn. Rules match it as "reason", so it never changes.
type TurnReason string

// The reasons for a turn.
const (
	TurnOutsider   TurnReason = "outsider" // an outsider waits for an answer
	TurnMention    TurnReason = "mention"
	TurnAssignment TurnReason = "assignment"
	TurnReview     TurnReason = "review"  // a review is asked for
	TurnComment    TurnReason = "comment" // somebody has written in a thread of one's own
	TurnOther      TurnReason = "other"   // an item with no turns of its own is open
)

// Turns returns the turns that wait at now. An open item has at least one.
func (it Item) Turns(now time.Time) []Turn {
	if it.Status(now) != StatusOpen {
		return nil
	}
	if turns := it.Need(now).Turns; len(turns) > 0 {
		return turns
	}
	return []Turn{{Person: Anyone, Reason: TurnOther, Key: string(TurnOther)}}
}
