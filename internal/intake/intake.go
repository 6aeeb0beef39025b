// Package intake takes signals into the records: it applies the settings to
// each, and notes on the item why it did or did not page.
package intake

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An Intake turns signals into changed records.
type Intake struct {
	Records *records.Records
	Policy  func() item.Policy
	// SharedLogin returns the login of the shared credential, or "".
	SharedLogin func() string
	// RequestDetails arranges, in the same write, for GitHub to be asked about an item.
	RequestDetails func(*store.Tx, item.ID) error
	// Recheck is called, in the same write, with an item that has news while the
	// outcome of its last action is unknown.
	Recheck func(*store.Tx, item.ID) error
}

// Apply applies signals in the caller's transaction. The source says where they
// came from, for the item's trail. Taking a signal again changes nothing.
func (in *Intake) Apply(tx *store.Tx, source item.Source, signals ...item.Signal) error {
	return in.taking(tx, source).all(signals)
}

func (in *Intake) taking(tx *store.Tx, source item.Source) taking {
	return taking{Intake: in, tx: tx, policy: in.Policy(), source: source}
}

// ApplyBacklog is [Intake.Apply] for what was waiting before pager first looked. The
// items that it opens go into their chat's summary, unless they are urgent.
func (in *Intake) ApplyBacklog(tx *store.Tx, source item.Source, signals ...item.Signal) error {
	t := in.taking(tx, source)
	t.listed = map[item.ID]bool{}
	if err := t.all(signals); err != nil {
		return err
	}
	maps.DeleteFunc(t.listed, func(_ item.ID, already bool) bool { return already })
	return in.Records.Fold(tx, slices.Collect(maps.Keys(t.listed))...)
}

// Posted reports whether the comment in which pager hid a key has been seen on GitHub.
func (in *Intake) Posted(tx *store.Tx, key string) (bool, error) {
	return in.Records.WasSeen(tx, commentReceipt(key))
}

func commentReceipt(key string) string { return "comment " + key }

// SettleDeletedRepo settles all that waits in a repository which no longer exists.
func (in *Intake) SettleDeletedRepo(tx *store.Tx, source item.Source, id int64) error {
	repo, err := in.Records.Repo(tx, id)
	if err != nil {
		return err
	}
	if err := in.noteDeleted(tx, repo.Repo); err != nil {
		return err
	}
	waiting, err := in.Records.Unsettled(tx, id)
	for _, rec := range waiting {
		err = errors.Join(err, in.taking(tx, source).apply(rec.ID, rec.GoneSignal(repo.Repo, item.Deleted, time.Now()), repo.Names))
	}
	return err
}
