package records

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Hook is a webhook that delivers to this pager.
type Hook struct {
	ID   int64  `json:"id"`
	Repo int64  `json:"repo,omitempty"` // its repository, or else
	Org  string `json:"org,omitempty"`  // its organisation; the App's has neither

	Known time.Time `json:"known"` // when pager first learned of it

	// Checked is the time up to which its delivery attempts have been checked. If a check
	// takes several runs of the schedule, it began at Began and resumes at Cursor.
	Checked time.Time `json:"checked,omitzero"`
	Began   time.Time `json:"began,omitzero"`
	Cursor  string    `json:"cursor,omitempty"`

	// Refusal is GitHub's answer, if it refused the last request to list the attempts.
	Refusal item.CallFailure `json:"refusal,omitzero"`
	// Broken is set from when redeliveries have failed to arrive until some delivery does.
	Broken *FailedDelivery `json:"broken,omitempty"`
	// Tried is when the hook was found broken, or last asked for a redelivery since.
	Tried time.Time `json:"tried,omitzero"`
}

// A FailedDelivery is what GitHub's log says of an attempt that did not reach pager. A
// 2xx code means that something else acknowledged it.
type FailedDelivery struct {
	Status string `json:"status"` // GitHub's text, such as "timed out"
	Code   int    `json:"code"`   // the HTTP status, or 0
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
	change(&after)
	switch {
	case after == before:
		return nil
	case after.ID == 0:
		return hooks.Delete(tx, store.IntKey(id))
	default:
		return hooks.Put(tx, store.IntKey(id), after)
	}
}
