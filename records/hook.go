package records

import (
	"time"

	"github.com/pager/pager/records/store"
)

// A Hook is a webhook that delivers to this pager.
type Hook struct {
	ID   int64  `json:"id"`
	Repo int64  `json:"repo,omitempty"` // its repository, or else
	Org  string `json:"org,omitempty"`  // its organisation; the App's has neither

	Known time.Time `json:"known"` // since when

	// Checked is the time up to which its deliveries have been looked through.
	// A look that takes several runs began at Began and goes on at Cursor.
	Checked time.Time `json:"checked,omitzero"`
	Began   time.Time `json:"began,omitzero"`
	Cursor  string    `json:"cursor,omitempty"`

	Refusal string    `json:"refusal,omitempty"` // why its deliveries cannot be listed
	Broken  string    `json:"broken,omitempty"`  // what happens to them, until one arrives
	Tried   time.Time `json:"tried,omitzero"`    // when it was last seen to be broken, or asked to show otherwise
}

var hooks = store.NewTable[Hook]("hooks")

// Hook returns a hook, which is zero if pager does not know it.
func (r *Records) Hook(tx *store.Tx, id int64) (Hook, error) {
	return Lookup(r, tx, hooks, store.IntKey(id))
}

// Hooks returns every hook.
func (r *Records) Hooks() ([]Hook, error) {
	return Read(r, func(tx *store.Tx) ([]Hook, error) { return values(r, hooks.Range(tx, store.Span{}), All) })
}

// ChangeHook stores what change makes of a hook, which is zero if it is new. A
// hook whose ID is zero afterwards is forgotten.
func (r *Records) ChangeHook(tx *store.Tx, id int64, change func(*Hook)) error {
	before, err := r.Hook(tx, id)
	if err != nil {
		return err
	}
	after := before
	switch change(&after); {
	case after == before:
		return nil
	case after.ID == 0:
		return hooks.Delete(tx, store.IntKey(id))
	default:
		return hooks.Put(tx, store.IntKey(id), after)
	}
}
