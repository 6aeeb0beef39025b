package item

// A Refusal is why a press, a comment or a proposal is turned down. It is a code:
// package card has the words for people.
type Refusal string

func (r Refusal) Error() string { return "refused: " + string(r) }

// The refusals.
const (
	ErrNotOffered    Refusal = "not_offered" // the card no longer has that button
	ErrChanged       Refusal = "changed"     // the item has changed since the card was drawn
	ErrDoubleTap     Refusal = "double_tap"
	ErrBusy          Refusal = "busy"      // an action is under way
	ErrNotYours      Refusal = "not_yours" // only its author can post a comment
	ErrOthersComment Refusal = "others_comment"
	ErrNoComments    Refusal = "no_comments" // the item is not a thread
	ErrTooLong       Refusal = "too_long"
	ErrReadOnly      Refusal = "read_only"
	ErrNotProposable Refusal = "not_proposable"
	ErrNotWaiting    Refusal = "not_waiting"
	ErrNoSuchItem    Refusal = "no_such_item"
	ErrNoCard        Refusal = "no_card"
)
