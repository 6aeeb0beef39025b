package records

import (
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Mute is one /mute or /unmute, by name. It applies to the repositories that pager watches,
// and to its sender's own items from others. Of those that match an item, the newest decides.
//
// A watched repository that is named in full is muted by its id instead: see [Repo.MutedUntil].
type Mute struct {
	Pattern string    `json:"pattern"` // owner/name, with * for any text
	By      int64     `json:"by"`
	Until   time.Time `json:"until,omitzero"` // zero for /unmute
}

// mutes has one row, since each render reads all of them. The newest is last.
var mutes = store.NewTable[[]Mute]("mutes")

// keptMutes bounds that row.
const keptMutes = 200

// AddMute stores a mute, which takes the place of earlier ones for the repositories that it matches.
func (r *Records) AddMute(tx *store.Tx, mute Mute) error {
	all, err := Lookup(r, tx, mutes, onlyRow)
	if err != nil {
		return err
	}
	all = append(all, mute)
	all = slices.DeleteFunc(all, func(m Mute) bool { return !m.Until.IsZero() && m.Until.Before(time.Now()) })
	for len(all) > 0 && (all[0].Until.IsZero() || len(all) > keptMutes) { // a first /unmute has nothing to undo
		all = all[1:]
	}
	if err := mutes.Put(tx, onlyRow, all); err != nil {
		return err
	}
	known, err := values(r, repos.Range(tx, store.Span{}), All)
	if err != nil {
		return err
	}
	for _, repo := range known {
		if !repo.MutedUntil.IsZero() && item.Glob(mute.Pattern, repo.Name) {
			if err := r.ChangeRepo(tx, repo.ID, func(repo *Repo) { repo.MutedUntil = time.Time{} }); err != nil {
				return err
			}
		}
	}
	return nil
}

// MutedUntil returns when the mute ends that applies to a repository's items, or the zero time.
// owner is zero unless the items are one person's own.
func (r *Records) MutedUntil(tx *store.Tx, of item.Repo, owner item.Owner, now time.Time) (time.Time, error) {
	if of.ID == 0 {
		return time.Time{}, nil
	}
	repo, err := r.Repo(tx, of.ID)
	if err != nil || repo.MutedUntil.After(now) {
		return repo.MutedUntil, err
	}
	all, err := Lookup(r, tx, mutes, onlyRow)
	for _, mute := range slices.Backward(all) {
		isAnothers := owner.Telegram != 0 && owner.Telegram != mute.By
		isOver := !mute.Until.IsZero() && !mute.Until.After(now)
		if !isAnothers && !isOver && item.Glob(mute.Pattern, of.Name) {
			return mute.Until, nil
		}
	}
	return time.Time{}, err
}

// IsMuted reports whether a mute applies to an item at now.
func (r *Records) IsMuted(tx *store.Tx, it item.Item, now time.Time) (bool, error) {
	until, err := r.MutedUntil(tx, it.Repo, it.Owner, now)
	return !until.IsZero(), err
}
