package records

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// unsettled lists, by repository, the items that GitHub has yet to settle. Polling checks
// on them. It is a table and not an index, because a dependency update is listed under
// each of its repositories.
var unsettled = store.NewTable[bool]("unsettled")

// waitsOnGitHub reports whether the item is open or snoozed, or will open by itself. An item
// whose repository is unwatched or unreadable counts too, since it may come back.
func (rec *Record) waitsOnGitHub(now time.Time) bool {
	if rec.Routing.Unwatched || rec.Routing.Unreadable {
		return true
	}
	opensLater := !rec.Need(now).Next.At.IsZero()
	return opensLater || rec.mayOpenUnannounced() || rec.Status(now) != item.StatusSettled
}

// mayOpenUnannounced reports whether the item is an open pull request of the team's. It
// can get a conflict, of which GitHub tells nobody.
func (rec *Record) mayOpenUnannounced() bool {
	return rec.Thread != nil && rec.Thread.IsPersonsOpenPull() && !rec.Routing.DropsAll()
}

// UpdateUnsettled keeps [Records.Unsettled] right. Call it whenever an item's facts or
// routing have changed.
func (r *Records) UpdateUnsettled(tx *store.Tx, rec Record) error {
	waits := rec.waitsOnGitHub(time.Now())
	for _, key := range rec.unsettledKeys() {
		listed, err := Lookup(r, tx, unsettled, key)
		if err != nil {
			return err
		}
		switch {
		case waits && !listed:
			err = unsettled.Put(tx, key, true)
		case !waits && listed:
			err = unsettled.Delete(tx, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unsettledKeys returns the item's key in each repository that it is in. One that has an
// owner is listed nowhere.
func (rec *Record) unsettledKeys() (keys []string) {
	if rec.IsOwned() {
		return nil
	}
	for _, repo := range rec.Repos() {
		keys = append(keys, store.IntKey(repo.ID)+string(rec.ID))
	}
	return keys
}

// Actionable returns [Records.Unsettled], and the repository's quiet threads whose cards still
// have buttons. Those are all the items to change when pager loses the repository.
func (r *Records) Actionable(tx *store.Tx, repo int64) ([]Record, error) {
	actionable, err := r.Unsettled(tx, repo)
	if err != nil {
		return nil, err
	}
	ids, err := Keys[item.ID](byRepo.Range(tx, store.Prefix(store.IntKey(repo))), All)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	for _, id := range ids {
		rec, err := r.Get(tx, id)
		if err != nil {
			return nil, err
		}
		if rec.hasThreadButtons() && !rec.IsOwned() && !rec.waitsOnGitHub(now) {
			actionable = append(actionable, rec)
		}
	}
	return actionable, nil
}

// Unsettled returns a repository's items that GitHub has yet to settle, those
// that are done or ignored included.
func (r *Records) Unsettled(tx *store.Tx, repo int64) ([]Record, error) {
	prefix := store.IntKey(repo)
	keys, err := Keys[string](asEntries(unsettled.Range(tx, store.Prefix(prefix))), All)
	if err != nil {
		return nil, err
	}
	var ids []item.ID
	for _, key := range keys {
		ids = append(ids, item.ID(strings.TrimPrefix(key, prefix)))
	}
	recs, err := r.getAll(tx, ids)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	return slices.DeleteFunc(recs, func(rec Record) bool { return !rec.waitsOnGitHub(now) }), nil
}
