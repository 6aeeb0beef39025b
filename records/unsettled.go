package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// unsettled has a key for each repository and item that waits there for something
// to happen. It is no index of the items, since an update spans repositories.
var unsettled = store.NewTable[bool]("unsettled")

// waitsOnGitHub holds for an item that is open or put aside, will be open later, or would be if
// its repository were watched and could be read.
func (rec *Record) waitsOnGitHub(now time.Time) bool {
	setAside := rec.Routing.Unwatched || rec.Routing.Unreadable
	return setAside || rec.Status(now) != item.StatusSettled || !rec.Need(now).Next.At.IsZero()
}

// UpdateUnsettled keeps [Records.Unsettled] right after a signal has changed an item.
func (r *Records) UpdateUnsettled(tx *store.Tx, rec Record) error {
	waits := rec.waitsOnGitHub(time.Now())
	for _, key := range rec.unsettledKeys() {
		tracked, err := Lookup(r, tx, unsettled, key)
		switch {
		case err != nil || waits == tracked:
		case waits:
			err = unsettled.Put(tx, key, true)
		default:
			err = unsettled.Delete(tx, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unsettledKeys returns the item's key in each repository that it is in.
func (rec *Record) unsettledKeys() (keys []string) {
	for _, repo := range rec.Repos() {
		keys = append(keys, store.IntKey(repo.ID)+string(rec.ID))
	}
	return keys
}

// Unsettled returns a repository's items that GitHub has yet to settle, those
// that are done or ignored included.
func (r *Records) Unsettled(tx *store.Tx, repo int64) ([]Record, error) {
	prefix := store.IntKey(repo)
	ids, err := Keys[item.ID](entries(unsettled.Range(tx, store.Prefix(prefix))), All)
	if err != nil {
		return nil, err
	}
	for i := range ids {
		ids[i] = ids[i][len(prefix):]
	}
	tracked, err := r.readable(tx, ids)
	return slices.DeleteFunc(tracked, func(rec Record) bool { return !rec.waitsOnGitHub(time.Now()) }), err
}
