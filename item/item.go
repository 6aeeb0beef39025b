package item

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// An ID is "i" and 15 hex digits. It is derived from what the item is about and
// reveals nothing of it, so it may be logged.
type ID string

// newID hashes a kind and the key of a subject. Ids are in the store and in buttons
// that have been sent, so neither this function nor any kind's key may ever change.
func newID(kind Kind, key string) ID {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", kind, key))
	return ID("i" + hex.EncodeToString(sum[:8])[:15])
}

// An Item is one thing that may need a person. Its methods never change the
// receiver or anything it points to.
type Item struct {
	Subject
	Routing  Routing  `json:"routing,omitzero"`
	Triage   Triage   `json:"triage,omitzero"`
	Dialogue Dialogue `json:"dialogue,omitzero"`
	// Escalation is the newest one, which may be over.
	Escalation *Escalation `json:"escalation,omitempty"`
}

// A Subject is what an item is about. Only signals change it. Its facts merge, so
// the same signals give the same facts in any order and any number of times.
type Subject struct {
	ID   ID   `json:"id"`
	Kind Kind `json:"kind"`
	Repo Repo `json:"repo,omitzero"` // zero for an item of pager's own
	// Owner is set for an item from a repository that pager does not watch: see owner.go.
	Owner Owner `json:"owner,omitzero"`
	Facts
	// PreviousHead is set when a read of a pull request has found a new head commit
	// before any webhook or poll told of the push. The poller compares with it, so
	// that it still reports that push.
	PreviousHead PullRefs `json:"previous_head,omitzero"`
}

// A Dialogue is the exchange on an item's card that leads to a change on GitHub.
// A prompt asks, an action runs, and an outcome says how it ended.
type Dialogue struct {
	Prompt  *Prompt  `json:"prompt,omitempty"`
	Action  *Action  `json:"action,omitempty"`
	Outcome *Outcome `json:"outcome,omitempty"`
	// AutoMerge is the action of MergeWhenGreen. It may wait for a day, so it is kept apart
	// from Action, and the card's other buttons go on working.
	AutoMerge *Action `json:"auto_merge,omitempty"`
	// Unposted is the last comment that was sent and is not known to have arrived.
	Unposted *Unposted `json:"unposted,omitempty"`
	// MergePressed is when the last Merge that succeeded was confirmed. It is kept after the
	// outcome is gone, because a merge queue may drop the pull request much later.
	MergePressed time.Time `json:"merge_pressed,omitzero"`
}

// URL returns the item's page on GitHub, or "" if it has none.
func (s Subject) URL() string {
	url := s.kindFacts().url(s.Repo)
	if s.Dependency != nil {
		return url // each of an update's pull requests has its own repository
	}
	return s.Repo.Link(url)
}

// SeveralRepos is the [Subject.RepoName] of an update that spans repositories.
const SeveralRepos = "*"

// RepoName returns the item's repository as owner/name, or [SeveralRepos].
func (s Subject) RepoName() string {
	if s.Dependency == nil {
		return s.Repo.Name
	}
	pulls := s.Dependency.All()
	if pulls[0].Repo.ID != pulls[len(pulls)-1].Repo.ID {
		return SeveralRepos
	}
	return pulls[0].Repo.Name
}
