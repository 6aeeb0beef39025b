package intake

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// FollowRepoSettings follows a change in which repositories are watched. What waits in one
// that the settings no longer name settles, and comes back once they name it again.
// A repository that fails does not stop the others.
func (in *Intake) FollowRepoSettings() error {
	repos, err := in.Records.Repos(records.All)
	if err != nil {
		return err
	}
	policy := in.Policy()
	var errs []error
	for _, repo := range repos {
		wasWatched := !repo.Left
		if repo.Watched(policy) == wasWatched {
			continue
		}
		err := in.Records.Update(func(tx *store.Tx) error { return in.rerouteRepo(tx, policy, repo) })
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// rerouteRepo routes a repository's items again, when it has become watched or unwatched.
//
// It changes only their routing, so no fact is lost to a mistyped setting. The exception is a
// dependency update that spans repositories. It loses its pull requests in an unwatched one,
// since pager would never hear of their end.
func (in *Intake) rerouteRepo(tx *store.Tx, policy item.Policy, repo records.Repo) error {
	watched := repo.Watched(policy)
	waiting, err := in.Records.Actionable(tx, repo.ID)
	if err != nil {
		return err
	}
	for _, rec := range waiting {
		if !spansRepos(rec) {
			rec.Routing = policy.Route(rec.Item, repo.Names)
			if repo.IsForeign(policy) {
				rec.Routing = item.Routing{Level: item.LevelDrop, Unwatched: true}
			}
		} else if !watched {
			rec.Item = rec.Apply(rec.GoneSignal(repo.Repo, item.Deleted, time.Now()), nil)
		}
		if err := in.save(tx, rec); err != nil {
			return err
		}
	}
	return in.Records.ChangeRepo(tx, repo.ID, func(r *records.Repo) { r.Left = !watched })
}

// spansRepos reports whether the item is a dependency update with pull requests outside its own Repo.
func spansRepos(rec records.Record) bool { return rec.RepoName() != rec.Repo.Name }

// routingValue is the name under which the digest of the main chat and the rules is stored.
const routingValue = "routing"

// FollowChatSettings follows a change of the main chat or of the rules. Open items get cards
// where they now belong, and the cards in chats that pager has left lose their buttons.
func (in *Intake) FollowChatSettings() error {
	policy := in.Policy()
	rules, err := json.Marshal(policy.Rules)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%d %x", policy.Chat, sha256.Sum256(rules))
	last, err := records.Read(in.Records, func(tx *store.Tx) (string, error) { return in.Records.Value(tx, routingValue) })
	if err != nil || last == digest {
		return err
	}
	// Cards go first, so that an item which loses its card counts as new in its next chat.
	if err := in.Records.LeaveOtherChats(policy); err != nil {
		return err
	}
	err = in.Records.UpdateListed(func(tx *store.Tx, rec records.Record) error { return in.rerouteIfMoved(tx, policy, rec) })
	if err != nil {
		return err
	}
	return in.Records.Update(func(tx *store.Tx) error { return in.Records.SetValue(tx, routingValue, digest) })
}

// rerouteIfMoved routes an item again if the rules now send it to another chat.
func (in *Intake) rerouteIfMoved(tx *store.Tx, policy item.Policy, rec records.Record) error {
	repo, err := in.Records.Repo(tx, rec.Repo.ID)
	if err != nil {
		return err
	}
	routing := policy.Route(rec.Item, repo.Names)
	if routing.Chat == rec.Routing.Chat || rec.Routing.Unreadable {
		return nil
	}
	rec.Routing = routing
	return in.save(tx, rec)
}
