package records

import (
	"errors"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// unsettled has a key for each repository and item that waits there for something
// to happen. It is no index of the items, since an update spans repositories.
var unsettled = store.NewTable[bool]("unsettled")

// waitsOnGitHub holds for an item that is open or put aside, will be open later, or would be if
// its repository were watched.
func (rec *Record) waitsOnGitHub(now time.Time) bool {
	return rec.Status(now) != item.StatusSettled || !rec.Need(now).Next.At.IsZero() || rec.Verdict.Unwatched
}

// Track keeps [Records.Unsettled] right after a signal has changed an item.
func (r *Records) Track(tx *store.Tx, rec Record) (err error) {
	waits := rec.waitsOnGitHub(time.Now())
	if rec.Dependency == nil {
		return r.track(tx, rec.Repo.ID, rec.ID, waits)
	}
	for _, bump := range rec.Dependency.Bumps {
		err = errors.Join(err, r.track(tx, bump.Repo.ID, rec.ID, waits))
	}
	return err
}

func (r *Records) track(tx *store.Tx, repo int64, id item.ID, waits bool) error {
	key := store.IntKey(repo) + string(id)
	switch tracked, err := lookup(r, tx, unsettled, key); {
	case err != nil || repo == 0 || waits == tracked:
		return err
	case waits:
		return unsettled.Put(tx, key, true)
	default:
		return unsettled.Delete(tx, key)
	}
}

// Unsettled returns a repository's items that GitHub has yet to settle, those
// that are done or ignored included.
func (r *Records) Unsettled(tx *store.Tx, repo int64) ([]Record, error) {
	prefix := store.IntKey(repo)
	ids, err := keys[item.ID](entries(unsettled.Range(tx, store.Prefix(prefix))), All)
	if err != nil {
		return nil, err
	}
	for i := range ids {
		ids[i] = ids[i][len(prefix):]
	}
	tracked, err := r.readable(tx, ids)
	return slices.DeleteFunc(tracked, func(rec Record) bool { return !rec.waitsOnGitHub(time.Now()) }), err
}
