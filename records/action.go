package records

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// SetActionWait has an item's card say why its action is waiting. at is the action's
// [item.Action.At]. The zero reason ends the wait.
func (r *Records) SetActionWait(id item.ID, at time.Time, reason item.Reason) error {
	return r.Update(func(tx *store.Tx) error {
		return r.ifFound(tx, id, func(rec Record) error {
			if action := rec.ActionAt(at); action == nil || action.Waiting == reason {
				return nil
			}
			rec.Item = rec.ChangeAction(at, func(a *item.Action) { a.Waiting = reason })
			return r.Save(tx, rec, PriorityPress)
		})
	})
}
