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

// confirmAfter is how long a part of a repository must be unreadable to be a problem.
const confirmAfter = 20 * time.Minute

// NoteAccess takes in a check of a repository: the answer for each part that could
// not be read. Items that Done has settled come back with the parts that could.
func (in *Intake) NoteAccess(tx *store.Tx, repo item.Repo, hidden bool, answers map[item.RepoPart]string) error {
	before, err := in.Records.Unreadable(tx, repo.ID, repo.Name)
	if err != nil {
		return err
	}
	now := time.Now().UTC()
	u := records.Unreadable{ID: repo.ID, Name: repo.Name, Hidden: hidden, Losses: map[item.RepoPart]records.Loss{}}
	u.Deleted = before.Deleted && len(answers) == len(item.RepoParts())
	for part, answer := range answers {
		loss := before.Losses[part]
		loss.Why = answer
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

// noteDeleted keeps a repository whose deletion GitHub has told of from being a problem.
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
	if err := in.bringBack(tx, u); err != nil {
		return err
	}
	return in.reportLosses(tx)
}

// setAside settles a repository's items that are read through the given parts. It
// changes only their verdicts, so they can come back as they were.
func (in *Intake) setAside(tx *store.Tx, repo int64, parts []item.RepoPart) error {
	waiting, err := in.Records.Unsettled(tx, repo)
	if err != nil {
		return err
	}
	t := in.taking(tx, "")
	for _, rec := range waiting {
		spansRepos := rec.RepoName() != rec.Repo.Name
		if spansRepos || !rec.Kind.ReadThrough(parts) {
			continue
		}
		rec.Routing.Level = item.LevelDrop
		rec.Routing.Unreadable = true
		if err := t.save(rec); err != nil {
			return err
		}
	}
	return nil
}

// bringBack undoes [Intake.setAside] for the items that no longer wait for access.
func (in *Intake) bringBack(tx *store.Tx, u records.Unreadable) error {
	repo, err := in.Records.Repo(tx, u.ID)
	if err != nil {
		return err
	}
	waiting, err := in.Records.Unsettled(tx, u.ID)
	if err != nil {
		return err
	}
	t, dismissed := in.taking(tx, ""), u.Parts(records.Loss.IsDismissed)
	for _, rec := range waiting {
		stillWaits := !u.Deleted && rec.Kind.ReadThrough(dismissed)
		if !rec.Routing.Unreadable || stillWaits {
			continue
		}
		rec.Routing = t.policy.Route(rec.Item, repo.Names)
		if err := t.save(rec); err != nil {
			return err
		}
	}
	return nil
}

// reportLosses brings the trouble about unreadable repositories up to date with
// the records. It writes nothing if it is so already.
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

// DismissLosses accepts that the repositories cannot be read, and settles their
// items. They are no longer a problem, until access has returned and is
// lost again.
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
		if err := in.setAside(tx, u.ID, u.Parts(records.Loss.IsDismissed)); err != nil {
			return err
		}
	}
	return in.reportLosses(tx)
}
