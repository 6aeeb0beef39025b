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

// ReportLosses brings the trouble about unreadable repositories up to date with
// the records. It writes nothing if it is so already.
func (in *Intake) ReportLosses(tx *store.Tx) error {
	rec, err := in.Records.Find(tx, item.LostAccess{}.Signal().ID())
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
	return in.Take(tx, "a check of access", lost.Signal())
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
			ID:     u.ID,
			Name:   cmp.Or(repo.Name, u.Name),
			Public: repo.ID != 0 && !repo.Private && !u.Hidden,
			Parts:  parts,
			Why:    u.Losses[parts[0]].Why,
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

// DismissLosses accepts that the repositories cannot be read. They are no longer
// a problem, until access has returned and is lost again.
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
	}
	return in.ReportLosses(tx)
}
