// Package intake takes signals into the records: it applies the settings to
// each, and notes on the item why it did or did not page.
package intake

import (
	"errors"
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
	// App returns the login of pager's own GitHub App, or "".
	App func() string
	// Ask arranges, in the same write, for GitHub to be asked about an item.
	Ask func(*store.Tx, item.ID) error
}

// Take applies signals in the caller's transaction. The source says where they
// came from, for the item's trail. Taking a signal again changes nothing.
func (in *Intake) Take(tx *store.Tx, source string, signals ...item.Signal) error {
	t := taking{Intake: in, tx: tx, policy: in.Policy(), source: source}
	return t.all(signals)
}

// TakeOld is [Intake.Take] for what was waiting before pager first looked. The
// items that it opens go into their chat's summary, unless they are urgent.
func (in *Intake) TakeOld(tx *store.Tx, source string, signals ...item.Signal) error {
	t := taking{Intake: in, tx: tx, policy: in.Policy(), source: source, listed: map[item.ID]bool{}}
	err := t.all(signals)
	for id, already := range t.listed {
		if err == nil && !already {
			err = in.Records.Fold(tx, id)
		}
	}
	return err
}

// Bury settles all that waits in a repository of which no more will be heard.
func (in *Intake) Bury(tx *store.Tx, source string, id int64, how item.Verb) error {
	repo, err := in.Records.Repo(tx, id)
	if err != nil {
		return err
	}
	waiting, err := in.Records.Unsettled(tx, id)
	t := taking{Intake: in, tx: tx, policy: in.Policy(), source: source, names: repo.Names}
	for _, rec := range waiting {
		t.signal = rec.Gone(repo.Repo, how, time.Now())
		err = errors.Join(err, t.apply(rec.ID))
	}
	return err
}

// LeaveUnwatched settles what waits in the repositories that the settings no longer name.
func (in *Intake) LeaveUnwatched() error {
	repos, err := in.Records.Repos(records.All)
	policy := in.Policy()
	for _, repo := range slices.DeleteFunc(repos, func(r records.Repo) bool { return r.Watched(policy) }) {
		err = errors.Join(err, in.Records.Update(func(tx *store.Tx) error { return in.Bury(tx, "the settings", repo.ID, item.Left) }))
	}
	return err
}
