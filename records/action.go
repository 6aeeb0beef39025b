package records

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// SetActionWait has a card say why the action that was confirmed at a time is waiting.
// The zero reason ends the wait.
func (r *Records) SetActionWait(id item.ID, at time.Time, reason item.Reason) error {
	return r.Update(func(tx *store.Tx) error {
		return r.with(tx, id, func(rec Record) error {
			if action := rec.ActionAt(at); action == nil || action.Waiting == reason {
				return nil
			}
			rec.Item = rec.ChangeAction(at, func(a *item.Action) { a.Waiting = reason })
			return r.Save(tx, rec, PriorityPress)
		})
	})
}
