package intake

import (
	"errors"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// Rejudge follows a change in which repositories are watched: what waits in one
// that the settings no longer name settles, and comes back once they do again.
func (in *Intake) Rejudge() error {
	repos, err := in.Records.Repos(records.All)
	policy := in.Policy()
	for _, repo := range repos {
		if repo.Left == repo.Watched(policy) {
			err = errors.Join(err, in.Records.Update(func(tx *store.Tx) error { return in.taking(tx, "").rejudge(repo) }))
		}
	}
	return err
}

// Rehome sends what waits in a chat that no rule names any more where the rules now say.
func (in *Intake) Rehome() error {
	return in.Records.Update(func(tx *store.Tx) error {
		t := in.taking(tx, "")
		stranded, err := in.Records.Stranded(tx, t.policy.Chats()[1:])
		for _, rec := range stranded {
			repo, repoErr := in.Records.Repo(tx, rec.Repo.ID)
			rec.Verdict = t.policy.Judge(rec.Item, repo.Names)
			err = errors.Join(err, repoErr, t.save(rec))
		}
		return err
	})
}

// rejudge changes only verdicts, so no fact is lost to a mistyped setting. But an
// update that spans repositories loses the pull requests whose end would never be heard.
func (t taking) rejudge(repo records.Repo) error {
	left := !repo.Watched(t.policy)
	waiting, err := t.Records.Unsettled(t.tx, repo.ID)
	for _, rec := range waiting {
		if rec.Where() == rec.Repo.Name {
			rec.Verdict = t.policy.Judge(rec.Item, repo.Names)
		} else if left {
			rec.Item = rec.Apply(rec.Gone(repo.Repo, item.Deleted, time.Now()), nil)
		}
		err = errors.Join(err, t.save(rec))
	}
	return errors.Join(err, t.Records.ChangeRepo(t.tx, repo.ID, func(r *records.Repo) { r.Left = left }))
}
