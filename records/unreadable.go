package records

import (
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// An Unreadable is a watched repository of which pager cannot read some part.
type Unreadable struct {
	ID   int64  `json:"id,omitempty"` // zero for a name in the settings that GitHub has never shown
	Name string `json:"name"`
	// Hidden is set if GitHub does not show the repository at all. That is no
	// evidence of its deletion: only a webhook sets Deleted.
	Hidden  bool                   `json:"hidden,omitempty"`
	Deleted bool                   `json:"deleted,omitempty"`
	Losses  map[item.RepoPart]Loss `json:"losses"`
}

// A Loss is a part of a repository that cannot be read.
type Loss struct {
	Since   time.Time        `json:"since"`            // when that was first seen
	Failure item.CallFailure `json:"failure,omitzero"` // of the last check
	// Confirmed is when it had lasted long enough to be a problem, or zero.
	Confirmed time.Time `json:"confirmed,omitzero"`
	// Dismissed is set once a person has pressed Done for it.
	Dismissed bool `json:"dismissed,omitempty"`
}

// IsProblem reports whether the loss needs a person.
func (l Loss) IsProblem() bool { return !l.Confirmed.IsZero() && !l.Dismissed }

// IsUnconfirmed reports whether the loss may yet turn out to be a passing failure.
func (l Loss) IsUnconfirmed() bool { return l.Confirmed.IsZero() && !l.Dismissed }

// IsDismissed reports whether Done has been pressed for the loss.
func (l Loss) IsDismissed() bool { return l.Dismissed }

// Parts returns the parts whose loss passes a test, in their usual order.
func (u Unreadable) Parts(wanted func(Loss) bool) []item.RepoPart {
	var parts []item.RepoPart
	for _, part := range item.RepoParts() {
		if loss, lost := u.Losses[part]; lost && wanted(loss) {
			parts = append(parts, part)
		}
	}
	return parts
}

var unreadable = store.NewTable[Unreadable]("unreadable")

func unreadableKey(id int64, name string) string {
	if id == 0 {
		return "name " + strings.ToLower(name)
	}
	return store.IntKey(id)
}

// Unreadable returns what cannot be read in a repository. It has no losses if all
// can be read. The name is used as the key only if the id is zero.
func (r *Records) Unreadable(tx *store.Tx, id int64, name string) (Unreadable, error) {
	u, err := Lookup(r, tx, unreadable, unreadableKey(id, name))
	u.ID = id
	u.Name = name
	return u, err
}

// AllUnreadable returns every repository that has a loss.
func (r *Records) AllUnreadable(tx *store.Tx) ([]Unreadable, error) {
	return values(r, unreadable.Range(tx, store.Span{}), All)
}

// SetUnreadable stores u, or forgets it if it has no losses.
func (r *Records) SetUnreadable(tx *store.Tx, u Unreadable) error {
	if len(u.Losses) == 0 {
		return unreadable.Delete(tx, unreadableKey(u.ID, u.Name))
	}
	return unreadable.Put(tx, unreadableKey(u.ID, u.Name), u)
}
