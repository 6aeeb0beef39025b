// Package intake is where signals change the records, whether they come from a webhook,
// a poll or pager itself. Start at [Intake.Apply]. For each signal it:
//
//  1. stores what the signal says of its repository, and stops if that is not watched;
//  2. merges the signal into its item, and routes the item by the rules;
//  3. adds a history entry that says why the item pages or not;
//  4. saves the record, which leaves a pending render for package show.
//
// It also routes items again when the settings change (settings.go), keeps track of the
// repositories that pager cannot read (access.go), and tells private members from
// outsiders (outsider.go). It never uses the network.
//
// This package promises no stable API.
package intake

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An Intake turns signals into changed records.
type Intake struct {
	Records *records.Records
	Policy  func() item.Policy // returns the present settings
	// SharedLogin returns the login of the shared credential, or "".
	SharedLogin func() string
	// RequestDetails arranges, in the same write, for GitHub to be asked about an item.
	RequestDetails func(*store.Tx, item.ID) error
	// RequestEvidence does the same for an item's evidence, and RequestUpdateChecks for the
	// checks of a pull request that is in a dependency update.
	RequestEvidence, RequestUpdateChecks func(*store.Tx, item.ID) error
	// Recheck wakes the run of an item's action, which then asks GitHub again. It is called, in
	// the same write, for a signal that may tell an unknown outcome, or that Merge when green waits for.
	Recheck func(*store.Tx, item.ID) error
}

// Apply applies signals in the caller's transaction. The source says where they came
// from, for the items' history. Applying a signal again changes nothing.
func (in *Intake) Apply(tx *store.Tx, source item.Source, signals ...item.Signal) error {
	return in.newBatch(tx, source).applyAll(signals)
}

// ApplyBacklog is [Intake.Apply] for what was already waiting when pager first polled. The
// items that it opens are folded into their chat's storm summary, unless they are urgent.
func (in *Intake) ApplyBacklog(tx *store.Tx, source item.Source, signals ...item.Signal) error {
	b := in.newBatch(tx, source)
	b.mayFold = map[item.ID]bool{}
	if err := b.applyAll(signals); err != nil {
		return err
	}
	var ids []item.ID
	for id, mayFold := range b.mayFold {
		if mayFold {
			ids = append(ids, id)
		}
	}
	return in.Records.Fold(tx, ids...)
}

// save stores an item whose facts or routing have changed.
func (in *Intake) save(tx *store.Tx, rec records.Record) error {
	if err := in.Records.UpdateUnsettled(tx, rec); err != nil {
		return err
	}
	return in.Records.Save(tx, rec, records.PriorityEdit)
}

// SettleDeletedRepo settles all that waits in a repository which no longer exists.
func (in *Intake) SettleDeletedRepo(tx *store.Tx, source item.Source, id int64) error {
	repo, err := in.Records.Repo(tx, id)
	if err != nil {
		return err
	}
	if err := in.noteDeleted(tx, repo.Repo); err != nil {
		return err
	}
	waiting, err := in.Records.Actionable(tx, id)
	if err != nil {
		return err
	}
	b := in.newBatch(tx, source)
	for _, rec := range waiting {
		gone := rec.GoneSignal(repo.Repo, item.Deleted, time.Now())
		if err := b.applyToItem(rec.ID, gone, repo.Names); err != nil {
			return err
		}
	}
	return nil
}
