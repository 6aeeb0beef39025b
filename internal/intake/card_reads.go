package intake

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// RequestCardReads arranges, in the caller's write, for GitHub to be asked for the evidence
// and the updates' checks that an item's card lacks.
func (in *Intake) RequestCardReads(tx *store.Tx, it item.Item, now time.Time) error {
	for _, pull := range it.UpdatesToCheck(now) {
		if err := in.RequestUpdateChecks(tx, pull); err != nil {
			return err
		}
	}
	return in.requestEvidence(tx, it, now)
}

func (in *Intake) requestEvidence(tx *store.Tx, it item.Item, now time.Time) error {
	if !it.WantsEvidence(now) {
		return nil
	}
	return in.RequestEvidence(tx, it.ID)
}

// requestCardReads is [Intake.RequestCardReads] for an item that a signal has been applied to.
func (b batch) requestCardReads(it item.Item, s item.Signal, now time.Time) error {
	switch {
	case b.isBacklog() && !it.Need(now).Urgent:
		return nil // it is folded, and has no card until somebody asks for one
	case s.FromAPI: // one read of checks must not lead to another, but a read may find a failure
		return b.intake.requestEvidence(b.tx, it, now)
	default:
		return b.intake.RequestCardReads(b.tx, it, now)
	}
}
