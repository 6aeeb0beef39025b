package intake

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// This file keeps track of the repositories that pager cannot read. A loss of access goes
// through these stages:
//
//  1. A check fails. That may be a passing failure, so nothing shows yet.
//  2. It still fails after confirmAfter. The loss is confirmed, and goes on a Trouble card.
//  3. Someone presses Done on that card. The loss is dismissed, and the repository's items
//     are suspended: they settle, but keep their facts.
//  4. A check succeeds. The loss is forgotten, and the suspended items are resumed.

// confirmAfter is how long a part of a repository must be unreadable to be a problem.
const confirmAfter = 20 * time.Minute

// NoteAccess stores the result of checking a repository. failures has the failed call for
// each part that could not be read. hidden is set if GitHub does not show the repository at all.
func (in *Intake) NoteAccess(tx *store.Tx, repo item.Repo, hidden bool, failures map[item.RepoPart]item.CallFailure) error {
	before, err := in.Records.Unreadable(tx, repo.ID, repo.Name)
	if err != nil {
		return err
	}
	now := time.Now().UTC()
	u := records.Unreadable{ID: repo.ID, Name: repo.Name, Hidden: hidden, Losses: map[item.RepoPart]records.Loss{}}
	u.Deleted = before.Deleted && len(failures) == len(item.RepoParts())
	for part, failure := range failures {
		loss := before.Losses[part]
		loss.Failure = failure
		loss.Since = cmp.Or(loss.Since, now)
		if loss.IsUnconfirmed() && now.Sub(loss.Since) >= confirmAfter {
			loss.Confirmed = now
		}
		u.Losses[part] = loss
	}
	if reflect.DeepEqual(u, before) {
		return nil
	}
	return in.setUnreadable(tx, u)
}

// noteDeleted marks a repository as deleted, so that being unable to read it is no problem.
func (in *Intake) noteDeleted(tx *store.Tx, repo item.Repo) error {
	u := records.Unreadable{ID: repo.ID, Name: repo.Name, Hidden: true, Deleted: true, Losses: map[item.RepoPart]records.Loss{}}
	for _, part := range item.RepoParts() {
		u.Losses[part] = records.Loss{Since: time.Now().UTC(), Dismissed: true}
	}
	return in.setUnreadable(tx, u)
}

func (in *Intake) setUnreadable(tx *store.Tx, u records.Unreadable) error {
	if err := in.Records.SetUnreadable(tx, u); err != nil {
		return err
	}
	if err := in.resumeItems(tx, u); err != nil {
		return err
	}
	return in.reportLosses(tx)
}

// suspendItems settles a repository's items that are read through the given parts. It
// changes only their routing, so they can come back as they were.
func (in *Intake) suspendItems(tx *store.Tx, repo int64, parts []item.RepoPart) error {
	waiting, err := in.Records.Actionable(tx, repo)
	if err != nil {
		return err
	}
	for _, rec := range waiting {
		if spansRepos(rec) || !rec.Kind.ReadThrough(parts) {
			continue
		}
		rec.Routing.Level = item.LevelDrop
		rec.Routing.Unreadable = true
		if err := in.save(tx, rec); err != nil {
			return err
		}
	}
	return nil
}

// resumeItems undoes [Intake.suspendItems] for the items that no longer wait for access.
func (in *Intake) resumeItems(tx *store.Tx, u records.Unreadable) error {
	repo, err := in.Records.Repo(tx, u.ID)
	if err != nil {
		return err
	}
	waiting, err := in.Records.Unsettled(tx, u.ID)
	if err != nil {
		return err
	}
	policy := in.Policy()
	dismissed := u.Parts(records.Loss.IsDismissed)
	for _, rec := range waiting {
		stillWaits := !u.Deleted && rec.Kind.ReadThrough(dismissed)
		if !rec.Routing.Unreadable || stillWaits {
			continue
		}
		rec.Routing = policy.Route(rec.Item, repo.Names)
		if err := in.save(tx, rec); err != nil {
			return err
		}
	}
	return nil
}

// reportLosses brings the Trouble item about unreadable repositories up to date. It
// writes nothing if there is no change.
func (in *Intake) reportLosses(tx *store.Tx) error {
	rec, err := in.Records.Get(tx, item.LostAccess{}.Signal().ID())
	if err != nil {
		return err
	}
	var before item.LostAccess
	if rec.Trouble != nil {
		before = *rec.Trouble.Access
	}
	lost, err := in.lostAccess(tx)
	if err != nil {
		return err
	}
	unchanged := reflect.DeepEqual(lost.Repos, before.Repos) && lost.Grown.Equal(before.Grown)
	if unchanged {
		return nil
	}
	now := time.Now().UTC()
	lost.Stamp = item.Stamp{At: now, Seq: item.SeqRead(now)}
	if !now.After(before.At) { // it must replace the last one, whatever the clock has done
		lost.Stamp = item.Stamp{At: before.At, Seq: before.Seq + 1}
	}
	lost.Began = before.Began
	if before.Total() == 0 {
		lost.Began = now
	}
	return in.Apply(tx, item.SourceAccessCheck, lost.Signal())
}

// lostAccess collects the losses that need a person.
func (in *Intake) lostAccess(tx *store.Tx) (item.LostAccess, error) {
	var lost item.LostAccess
	all, err := in.Records.AllUnreadable(tx)
	if err != nil {
		return lost, err
	}
	for _, u := range all {
		if !u.Deleted && len(u.Parts(records.Loss.IsDismissed)) > 0 {
			lost.Dismissed = true
		}
		parts := u.Parts(records.Loss.IsProblem)
		if len(parts) == 0 {
			continue
		}
		repo, err := in.Records.Repo(tx, u.ID)
		if err != nil {
			return lost, err
		}
		lost.Repos = append(lost.Repos, item.UnreadableRepo{
			ID:      u.ID,
			Name:    cmp.Or(repo.Name, u.Name),
			Public:  repo.ID != 0 && !repo.Private && !u.Hidden,
			Parts:   parts,
			Failure: u.Losses[parts[0]].Failure,
		})
		for _, part := range parts {
			if confirmed := u.Losses[part].Confirmed; confirmed.After(lost.Grown) {
				lost.Grown = confirmed
			}
		}
	}
	slices.SortStableFunc(lost.Repos, func(a, b item.UnreadableRepo) int { return cmp.Compare(a.Name, b.Name) })
	return lost, nil
}

// DismissLosses accepts that the repositories cannot be read, and suspends their items.
// They are no longer a problem, until access has returned and is lost again.
func (in *Intake) DismissLosses(tx *store.Tx, repos []item.UnreadableRepo) error {
	for _, repo := range repos {
		u, err := in.Records.Unreadable(tx, repo.ID, repo.Name)
		if err != nil {
			return err
		}
		for _, part := range repo.Parts {
			if loss, stillLost := u.Losses[part]; stillLost {
				loss.Dismissed = true
				u.Losses[part] = loss
			}
		}
		if err := in.Records.SetUnreadable(tx, u); err != nil {
			return err
		}
		if err := in.suspendItems(tx, u.ID, u.Parts(records.Loss.IsDismissed)); err != nil {
			return err
		}
	}
	return in.reportLosses(tx)
}
