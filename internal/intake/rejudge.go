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

// FollowRepoSettings follows a change in which repositories are watched: what waits in one
// that the settings no longer name settles, and comes back once they do again.
func (in *Intake) FollowRepoSettings() error {
	repos, err := in.Records.Repos(records.All)
	policy := in.Policy()
	for _, repo := range repos {
		if repo.Left == repo.Watched(policy) {
			err = errors.Join(err, in.Records.Update(func(tx *store.Tx) error { return in.taking(tx, "").rejudge(repo) }))
		}
	}
	return err
}

// routingValue names the digest of the settings that last decided where items go.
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
	if err := in.Records.UpdateListed(in.reroute); err != nil {
		return err
	}
	return in.Records.Update(func(tx *store.Tx) error { return in.Records.SetValue(tx, routingValue, digest) })
}

// reroute judges an item again if the rules now send it to another chat.
func (in *Intake) reroute(tx *store.Tx, rec records.Record) error {
	repo, err := in.Records.Repo(tx, rec.Repo.ID)
	if err != nil {
		return err
	}
	t := in.taking(tx, "")
	verdict := t.policy.Route(rec.Item, repo.Names)
	if verdict.Chat == rec.Routing.Chat || rec.Routing.Unreadable {
		return nil
	}
	rec.Routing = verdict
	return t.save(rec)
}

// rejudge changes only verdicts, so no fact is lost to a mistyped setting. But an
// update that spans repositories loses the pull requests whose end would never be heard.
func (t taking) rejudge(repo records.Repo) error {
	left := !repo.Watched(t.policy)
	waiting, err := t.Records.Unsettled(t.tx, repo.ID)
	for _, rec := range waiting {
		if rec.RepoName() == rec.Repo.Name {
			rec.Routing = t.policy.Route(rec.Item, repo.Names)
		} else if left {
			rec.Item = rec.Apply(rec.GoneSignal(repo.Repo, item.Deleted, time.Now()), nil)
		}
		err = errors.Join(err, t.save(rec))
	}
	return errors.Join(err, t.Records.ChangeRepo(t.tx, repo.ID, func(r *records.Repo) { r.Left = left }))
}
