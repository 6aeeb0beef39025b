package item

import (
	"fmt"
	"slices"
	"time"
)

// Pull is the part of a [Thread] that only pull requests have. Each piece has
// its own stamp, because no message from GitHub carries them all.
type Pull struct {
	Code   Code              `json:"code,omitzero"`
	Size   Size              `json:"size,omitzero"`
	Checks Checks            `json:"checks,omitzero"`
	Runs   map[int64]ForkRun `json:"runs,omitempty"` // by run id

	Review   Word  `json:"review,omitzero"`   // a maintainer's newest approval or objection, or its dismissal
	Dequeued Stamp `json:"dequeued,omitzero"` // when the merge queue last dropped it
}

// Code is what a pull request would merge, and where.
type Code struct {
	Stamp
	Head string `json:"head"` // a commit
	Base string `json:"base"` // a branch
	Fork bool   `json:"fork,omitempty"`
}

// Size is how much a pull request changes.
type Size struct {
	Stamp
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// A ForkRun is a workflow run of a pull request from a fork.
type ForkRun struct {
	Stamp
	Attempt int    `json:"attempt"`
	Head    string `json:"head"`
	Held    bool   `json:"held,omitempty"` // it waits for a maintainer's approval
}

func (r ForkRun) rank() Rank {
	at := r.Stamp.rank()
	return Rank{int64(r.Attempt), at[0], at[1]}
}

// keptForkRuns bounds [Pull.Runs]; the newest are kept.
const keptForkRuns = 100

func (p Pull) merge(o Pull) Pull {
	return Pull{
		Code: latest(p.Code, o.Code), Size: latest(p.Size, o.Size), Checks: latest(p.Checks, o.Checks),
		Runs:   keepNewest(mergeMaps(p.Runs, o.Runs, latest), keptForkRuns),
		Review: latest(p.Review, o.Review), Dequeued: latest(p.Dequeued, o.Dequeued),
	}
}

// HeadChecks returns the checks, if they are known for the present head.
func (p Pull) HeadChecks() (Checks, bool) {
	return p.Checks, p.Checks.Head != "" && p.Checks.Head == p.Code.Head
}

// HeldRuns returns the ids of the present head's runs that wait for approval.
func (t Thread) HeldRuns() []int64 {
	var held []int64
	for id, run := range t.Runs {
		if run.Held && run.Head == t.Code.Head && t.Page.Ended == "" {
			held = append(held, id)
		}
	}
	slices.Sort(held)
	return held
}

// IsRelease reports whether the thread is an open release pull request.
func (t Thread) IsRelease() bool {
	return t.Code.Head != "" && t.Page.Ended == "" && Matches([]string{"autorelease: pending"}, t.Page.Labels...)
}

// ReadyToMerge reports whether a maintainer has approved since the last push,
// which leaves Merge to be pressed.
func (t Thread) ReadyToMerge() bool {
	return t.Review.Verb == Approved && t.Review.after(t.Offered.Stamp) && t.Page.Ended == "" && !t.Page.Draft
}

// DroppedFromQueue reports whether the last press of Merge put the pull request
// in a merge queue that has since thrown it out.
func (it Item) DroppedFromQueue() bool {
	return !it.Queued.IsZero() && it.Thread.Page.Ended == "" && !it.Thread.Dequeued.At.Before(it.Queued.Truncate(time.Second))
}

func (t Thread) pullDeeds() []Offer {
	var offers []Offer
	pin := t.Code.Head + " " + t.Code.Base
	if t.Code.Head != "" && !t.Page.Draft {
		offers = append(offers, Offer{Button: Approve, pin: pin})
		if checks, known := t.HeadChecks(); !known || !checks.Conflicts {
			offers = append(offers, Offer{Button: Merge, pin: pin})
		}
	}
	if held := t.HeldRuns(); len(held) > 0 {
		offers = append(offers, Offer{Button: Allow, pin: fmt.Sprint(pin, held)})
	}
	return offers
}
