package records

import (
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// ErrDamaged is for a caller to return if it cannot do without an item whose record
// is [Record.Damaged].
var ErrDamaged = errors.New("the item's record is damaged")

// maxDamaged bounds how many damaged rows are logged and counted.
const maxDamaged = 10_000

// DamagedCount returns how many damaged rows this process has come across.
func (r *Records) DamagedCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.damaged)
}

// noteDamage reports whether err tells of a damaged row. It logs each such row once.
func (r *Records) noteDamage(err error) bool {
	damage, ok := errors.AsType[*store.DamagedError](err)
	if !ok {
		return false
	}
	name := fmt.Sprintf("%s %q", damage.Table, damage.Key)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.damaged[name] && len(r.damaged) < maxDamaged {
		r.damaged[name] = true
		r.log.Error("A record is damaged", "record", name, "error", damage.Err)
	}
	return true
}

// quarantine takes a damaged record out of the indexes, so that it holds nothing up.
// It also puts it on a Trouble card, since its item may have needed someone. The record
// itself stays, in case it can be salvaged.
func (r *Records) quarantine(tx *store.Tx, id item.ID) error {
	if _, err := items.Unindex(tx, string(id)); err != nil {
		return err
	}
	if err := noteListingChange(tx, id); err != nil {
		return err
	}
	now := time.Now()
	failure := item.RunFailure{Stamp: item.Stamp{At: now.UTC(), Seq: item.SeqRead(now)}, Run: string(id)}
	signal := item.TroubleSignal("", failure) // a trouble without a flow is about damaged records
	rec, err := Lookup(r, tx, items, string(signal.ID()))
	if err != nil {
		return err
	}
	if rec.Trouble != nil {
		if _, reported := rec.Trouble.Runs[failure.Run]; reported {
			return nil
		}
	}
	rec.Item = rec.Apply(signal, nil)
	return r.Save(tx, rec, PriorityEdit)
}
