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
	"slices"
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
	Verdict Verdict `json:"verdict,omitzero"`

	Aside   *Aside   `json:"aside,omitempty"`
	Ack     *Mark    `json:"ack,omitempty"`
	Prompt  *Prompt  `json:"prompt,omitempty"`
	Action  *Action  `json:"action,omitempty"`
	Outcome *Outcome `json:"outcome,omitempty"`
}

// A Repo is a repository as it was at one time. Only its ID is lasting.
type Repo struct {
	Stamp
	ID      int64  `json:"id"`
	Name    string `json:"name"` // owner/name
	URL     string `json:"url"`
	Private bool   `json:"private,omitempty"`
}

// Merge returns the newer of two sightings of a repository.
func (r Repo) Merge(other Repo) Repo { return latest(r, other) }

// A Summary is the little that lists and topic names say of an item.
type Summary struct {
	Ref   string // its number or the like, as in "#12"; may be empty
	Title string
	URL   string
}

// Summary names the item.
func (it Item) Summary() Summary { return it.subject().summary(it.Repo) }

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

// Confidential reports whether the item must stay out of a public chat.
func (it Item) Confidential() bool {
	switch {
	case it.Dependency != nil:
		return slices.ContainsFunc(it.Dependency.All(), func(b Bump) bool { return b.Repo.Private })
	case it.Storm != nil: // see [Storm.Public] for one that is so in part
		return len(it.Storm.Piles) > 0 && len(it.Storm.Public().Piles) == 0
	default:
		return it.Repo.Private || it.Kind == KindAlerts || it.Kind == KindAdvisory
	}
}

// Status is where an item stands, once people's presses are taken into account.
type Status string

// The statuses.
const (
	StatusOpen    Status = "open"
	StatusLater   Status = "later"
	StatusDone    Status = "done"
	StatusIgnored Status = "ignored"
	StatusSettled Status = "settled" // also what never needed anyone
)

// Status says where the item stands at now.
func (it Item) Status(now time.Time) Status {
	need := it.Need(now)
	aside := it.Aside.holds(need, now)
	switch {
	case aside && it.Aside.Button == Ignore && !need.Over:
		return StatusIgnored
	case !need.Open:
		return StatusSettled
	case !aside:
		return StatusOpen
	case it.Aside.Button == Later:
		return StatusLater
	default:
		return StatusDone
	}
}

// Returning reports whether the item is open again after it was put aside or left
// to a job that never answered, so that it is owed a new card.
func (it Item) Returning(now time.Time) bool {
	return (it.Aside != nil || it.hasJob() && it.Working(now) == nil) && it.Status(now) == StatusOpen
}

// Returned returns the item once a new card has shown it as it was in shown.
// What was pressed in the meantime stands.
func (it Item) Returned(shown Item, now time.Time) Item {
	if it.Aside != nil && shown.Aside != nil && it.Aside.At.Equal(shown.Aside.At) && shown.Status(now) == StatusOpen {
		it.Aside = nil
	}
	return it.lapsed(now)
}

// A Wake is a time at which an item changes with no signal and no press.
type Wake struct {
	At   time.Time `json:"at"`
	Step string    `json:"step"` // the step of the schedule that attends to it
}

// The steps that a [Wake] can name.
const (
	StepLater   = "later"
	StepJobs    = "jobs"
	StepReports = "reports"
	StepTokens  = "tokens"
)

// Wake returns the first such time after now, or the zero Wake.
func (it Item) Wake(now time.Time) Wake {
	next := it.Need(now).Next
	if it.Status(now) == StatusLater {
		next = next.Or(Wake{it.Aside.Until, StepLater})
	}
	if action := it.Working(now); action != nil && action.Button.IsJob() {
		next = next.Or(Wake{action.Until, StepJobs})
	} else if action != nil {
		next = next.Or(Wake{action.Until, StepLater})
	}
	return next
}

// Or returns the earlier of two wakes, of which either may be zero.
func (w Wake) Or(other Wake) Wake {
	if w.At.IsZero() || !other.At.IsZero() && other.At.Before(w.At) {
		return other
	}
	return w
}
