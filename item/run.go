package item

import (
	"cmp"
	"slices"
	"time"
)

// A Run is one attempt of a workflow run. In an item of [KindStatus] it is one report of
// an outside check or of a deployment, and its Number only puts the reports in order.
type Run struct {
	ID      int64     `json:"id"`
	Number  int64     `json:"number"`
	Attempt int       `json:"attempt"`
	Result  RunResult `json:"result"`
	At      time.Time `json:"at"`
	Name    string    `json:"name"` // the workflow's
	URL     string    `json:"url"`
	Default bool      `json:"default,omitempty"` // it is on the default branch
	Commit  string    `json:"commit"`
	Message string    `json:"message,omitempty"` // the commit's first line
	Author  string    `json:"author,omitempty"`  // the commit's
	Actor   Actor     `json:"actor,omitzero"`

	Created time.Time `json:"created,omitzero"`  // when its first attempt began
	Dynamic bool      `json:"dynamic,omitempty"` // it is one of Dependabot's own update jobs

	Event  string `json:"event,omitempty"`  // what started it: one of [RunEvents]
	Tag    string `json:"tag,omitempty"`    // set once it is known to be for a tag
	Update string `json:"update,omitempty"` // what a job of Dependabot's updates, as in "npm_and_yarn in /web"
	Person string `json:"person,omitempty"` // the lower-case login of its actor, if that is one of the team

	// PullAuthor is the lower-case login of whoever opened the pull request that its commit
	// came from. It is read only for a failure.
	PullAuthor string `json:"pull_author,omitempty"`

	Stage      Stage `json:"stage,omitempty"`       // set only for a deployment
	ActionsRun int64 `json:"actions_run,omitempty"` // the id of the workflow run that made the deployment, if one did
}

// GitHub's limits on running a run again.
const (
	rerunWindow = 30 * 24 * time.Hour
	maxReruns   = 50
)

// CanRerun reports whether GitHub may accept a request to run it again.
func (r Run) CanRerun(now time.Time) bool {
	switch {
	case r.Result == Running, r.Result == StartupFailure, r.Dynamic:
		return false
	default:
		return r.Attempt <= maxReruns && !now.After(r.RerunDeadline())
	}
}

// RerunDeadline returns when the run becomes too old to run again. If its
// creation was not recorded, the days are counted from its last change.
func (r Run) RerunDeadline() time.Time {
	return cmp.Or(r.Created, r.At).Add(rerunWindow)
}

// A RunResult is how far a run has come.
type RunResult string

// The results.
const (
	Running        RunResult = "running"
	Passed         RunResult = "passed"
	Failed         RunResult = "failed"
	TimedOut       RunResult = "timed_out"
	StartupFailure RunResult = "startup_failure"
	Cancelled      RunResult = "cancelled"    // for a reason that is not known
	Stopped        RunResult = "stopped"      // cancelled by a person, or by a newer run
	Rejected       RunResult = "rejected"     // it failed only because a person rejected its deployment
	Inconclusive   RunResult = "inconclusive" // skipped, for example: neither red nor green
)

func (r RunResult) isFailure() bool {
	return r == Failed || r == TimedOut || r == StartupFailure || r == Cancelled
}

// IsDeliberate reports whether somebody meant the run to end without passing.
func (r RunResult) IsDeliberate() bool { return r == Stopped || r == Rejected }

// certainty orders the results that one attempt can be reported with, the vaguest first.
func (r RunResult) certainty() int {
	switch r {
	case Running:
		return 0
	case Cancelled:
		return 1
	case Stopped, Rejected:
		return 3
	default:
		return 2
	}
}

func (r Run) version() Version { return Version{r.Number, r.ID, int64(r.Attempt)} }

// newerRun orders by run, attempt and status, and only then by time.
func newerRun(a, b Run) Run {
	switch cmp.Or(a.version().compare(b.version()), cmp.Compare(a.Result.certainty(), b.Result.certainty()), a.At.Compare(b.At)) {
	case 1:
		return a
	case -1:
		return b
	default:
		return latest(a, b)
	}
}

// Jobs are the failed jobs of one attempt.
type Jobs struct {
	Of     Version `json:"of"`             // the attempt
	Failed []Job   `json:"failed"`         // the first few
	Count  int     `json:"count"`          // all that failed
	None   bool    `json:"none,omitempty"` // the attempt had no jobs at all
}

// A Job is a failed job.
type Job struct {
	Name string `json:"name"`
	Step string `json:"step,omitempty"`
	URL  string `json:"url,omitempty"`
}

// JobsOf keeps as many of a run's failed jobs as a card can show.
func JobsOf(run Run, failed []Job) Jobs {
	return Jobs{Of: run.version(), Failed: failed[:min(len(failed), 5)], Count: len(failed)}
}

// haveRun reports whether a job failed in one of its steps, and so has a log.
func (j Jobs) haveRun() bool {
	return slices.ContainsFunc(j.Failed, func(job Job) bool { return job.Step != "" })
}

func (j Jobs) version() Version { return j.Of }
