package item

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Pull is the part of a [Thread] that only pull requests have. Each piece has
// its own stamp, because no message from GitHub carries them all.
type Pull struct {
	Refs   PullRefs          `json:"refs,omitzero"`
	Size   Size              `json:"size,omitzero"`
	Checks Checks            `json:"checks,omitzero"`
	Runs   map[int64]ForkRun `json:"runs,omitempty"` // by run id

	Reviewers Reviewers       `json:"reviewers,omitzero"`
	Resolved  ResolvedThreads `json:"resolved,omitzero"`

	Log       LogExcerpt      `json:"log,omitzero"`
	Workflows WorkflowChanges `json:"workflows,omitzero"`
}

// Reviewers is GitHub's list of those whose review is requested.
type Reviewers struct {
	Stamp
	Names []string `json:"names,omitempty"` // logins, and teams' slugs with a "/" before them
}

// has reports whether the list has a login, or a team that is given as org/slug.
func (r Reviewers) has(name string) bool {
	if _, slug, isTeam := strings.Cut(name, "/"); isTeam {
		name = "/" + slug
	}
	return containsFold(r.Names, name)
}

// ResolvedThreads are the review threads that were resolved when GitHub was asked.
type ResolvedThreads struct {
	Stamp
	Roots []int64 `json:"roots,omitempty"` // see [Activity.Root]
}

// PullRefs is what a pull request would merge, and where.
type PullRefs struct {
	Stamp
	Head string `json:"head"` // a commit
	Base string `json:"base"` // a branch
	Fork bool   `json:"fork,omitempty"`
}

func (r PullRefs) differs(other PullRefs) bool { return r.Head != other.Head || r.Base != other.Base }

// pin is that of a button that acts on this commit and base. Its spelling must never change: see [Offer].
func (r PullRefs) pin() string { return r.Head + " " + r.Base }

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

func (r ForkRun) version() Version {
	at := r.Stamp.version()
	return Version{int64(r.Attempt), at[0], at[1]}
}

// keptForkRuns bounds [Pull.Runs]; the newest are kept.
const keptForkRuns = 100

func (p Pull) merge(o Pull) Pull {
	return Pull{
		Refs:      latest(p.Refs, o.Refs),
		Size:      latest(p.Size, o.Size),
		Checks:    p.Checks.merge(o.Checks),
		Runs:      keepNewest(mergeMaps(p.Runs, o.Runs, latest), keptForkRuns),
		Reviewers: latest(p.Reviewers, o.Reviewers),
		Resolved:  latest(p.Resolved, o.Resolved),
		Log:       latest(p.Log, o.Log),
		Workflows: latest(p.Workflows, o.Workflows),
	}
}

// HeadChecks returns the checks, if they are known for the present head.
func (p Pull) HeadChecks() (Checks, bool) {
	return p.Checks, p.Checks.Head != "" && p.Checks.Head == p.Refs.Head
}

// HeldRuns returns the ids of the present head's runs that wait for approval.
func (t Thread) HeldRuns() []int64 {
	var held []int64
	for id, run := range t.Runs {
		if run.Held && run.Head == t.Refs.Head && t.Header.Ended == "" {
			held = append(held, id)
		}
	}
	slices.Sort(held)
	return held
}

// FailedRuns returns the runs that Rerun would run again: the failed ones of the head of
// a person's pull request.
func (t Thread) FailedRuns() []Attempt {
	checks, known := t.HeadChecks()
	if !known || !t.IsPersonsOpenPull() {
		return nil
	}
	return checks.FailedRuns
}

// IsRelease reports whether the thread is an open release pull request.
func (t Thread) IsRelease() bool {
	return t.Refs.Head != "" && t.Header.Ended == "" && Matches([]string{"autorelease: pending"}, t.Header.Labels...)
}

// ReadyToMerge reports whether a maintainer has approved since the last push,
// which leaves Merge to be pressed.
func (t Thread) ReadyToMerge() bool {
	verdict := t.lastVerdict()
	approvedSincePush := verdict.Verb == Approved && verdict.after(t.lastOutsiderChange().Stamp)
	return approvedSincePush && t.Header.Ended == "" && !t.Header.Draft
}

// lastVerdict returns a maintainer's newest approval or objection, or its dismissal.
func (t Thread) lastVerdict() Entry {
	return t.Timeline.newest(func(e Entry) bool { return e.isVerdict() && e.By.isHumanMaintainer() })
}

func (t Thread) lastOutsiderChange() Entry {
	return t.Timeline.newest(func(e Entry) bool { return e.isChange() && e.isByOutsider() })
}

// droppedFromQueue returns the pull request's last removal from a merge queue. It is the
// zero Entry if it has been pushed to or queued again since.
func (t Thread) droppedFromQueue() Entry {
	dropped := t.Timeline.newest(func(e Entry) bool { return e.Verb == Dequeued })
	// A push takes a pull request out of the queue, so it may be dated a moment earlier.
	pushed := t.Timeline.newest(func(e Entry) bool { return e.Verb == Pushed })
	wasPushedTo := !pushed.At.Add(time.Second).Before(dropped.At)
	if wasPushedTo || t.Timeline.hasAfter(dropped.Stamp, func(e Entry) bool { return e.Verb == Enqueued }) {
		return Entry{}
	}
	return dropped
}

// DroppedFromQueue reports whether the last press of Merge put the pull request
// in a merge queue that has since thrown it out.
func (it Item) DroppedFromQueue() bool {
	pressed := it.Dialogue.MergePressed
	if pressed.IsZero() || it.Thread.Header.Ended != "" {
		return false
	}
	return !it.Thread.droppedFromQueue().At.Before(pressed.Truncate(time.Second)) // GitHub counts whole seconds
}

// pullButtons pins each button to the head commit and the base branch. The spelling of
// the pins must never change: see [Offer].
func (t Thread) pullButtons() []Offer {
	var offers []Offer
	pin := t.Refs.pin()
	if t.Refs.Head != "" {
		offers = append(offers, Offer{Button: Diff, pin: pin})
	}
	if t.Refs.Head != "" && !t.Header.Draft {
		offers = append(offers, Offer{Button: Approve, pin: pin})
		checks, known := t.HeadChecks()
		if !known || !checks.Conflicts {
			offers = append(offers, Offer{Button: Merge, pin: pin})
		}
		if t.mayTurnGreen() {
			offers = append(offers, Offer{Button: MergeWhenGreen, pin: pin})
		}
	}
	if t.Refs.Head != "" {
		offers = append(offers, Offer{Button: RequestChanges}) // its Post is pinned
	}
	if runs := t.FailedRuns(); len(runs) > 0 {
		offers = append(offers, Offer{Button: Rerun, pin: fmt.Sprint(runs)})
	}
	if held := t.HeldRuns(); len(held) > 0 {
		offers = append(offers, Offer{Button: Allow, pin: fmt.Sprint(pin, held)})
	}
	return offers
}
