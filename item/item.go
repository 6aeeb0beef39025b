// Package item says what needs a person. It holds pure functions from an item
// and a signal from GitHub, or a press in the chat, to the next item.
//
// An item has two halves. Its [Facts] are what GitHub has said; they only ever
// merge, so the same signals in any order, any number of times, give the same
// facts. The rest is what people did about it. Whether it needs someone is
// never stored: [Item.Need] and [Item.Status] work it out from both halves.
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

func newID(kind Kind, key string) ID {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s", kind, key))
	return ID("i" + hex.EncodeToString(sum[:8])[:15])
}

// An Item is one thing that may need a person. Its methods never change the
// receiver or anything it points to.
type Item struct {
	ID   ID   `json:"id"`
	Kind Kind `json:"kind"`
	Repo Repo `json:"repo,omitzero"`
	Facts
	Routing Routing `json:"verdict,omitzero"`

	Snooze  *Snooze  `json:"aside,omitempty"`
	Ack     *Mark    `json:"ack,omitempty"`
	Prompt  *Prompt  `json:"prompt,omitempty"`
	Action  *Action  `json:"action,omitempty"`
	Outcome *Outcome `json:"outcome,omitempty"`
	// Unposted is the last comment that went out and is not known to have arrived.
	Unposted *Unposted `json:"unposted,omitempty"`
	// MergePressed is when Merge was last pressed with success. It outlasts the outcome,
	// since a merge queue may drop the pull request after other presses.
	MergePressed time.Time `json:"queued,omitzero"`
	// PreviousHead is a pull request's code from before a push that so far only an
	// answer of GitHub's has shown, and no webhook or poll.
	PreviousHead PullRefs `json:"overtaken,omitzero"`
}

// A Summary is the little that lists and topic names say of an item.
type Summary struct {
	Ref   string // its number or the like, as in "#12"; may be empty
	Title string
	URL   string
}

// Summary names the item.
func (it Item) Summary() Summary {
	summary := it.subject().summary(it.Repo)
	if it.Dependency == nil { // each of an update's pull requests has its own repository
		summary.URL = it.Repo.Link(summary.URL)
	}
	return summary
}

// Where names the item's repository, or says that it spans several.
func (it Item) Where() string {
	if it.Dependency == nil {
		return it.Repo.Name
	}
	all := it.Dependency.All()
	if all[0].Repo.ID != all[len(all)-1].Repo.ID {
		return "several repositories"
	}
	return all[0].Repo.Name
}
