package item

import (
	"cmp"
	"time"
)

// A Run is one attempt of a workflow run.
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
	Inconclusive   RunResult = "inconclusive" // cancelled or skipped: neither red nor green
)

func (r Run) version() Version { return Version{r.Number, r.ID, int64(r.Attempt)} }

// newerRun orders by run, attempt and status, and only then by time.
func newerRun(a, b Run) Run {
	ended := func(r Run) int {
		if r.Result == Running {
			return 0
		}
		return 1
	}
	switch cmp.Or(a.version().compare(b.version()), cmp.Compare(ended(a), ended(b)), a.At.Compare(b.At)) {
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

func (j Jobs) version() Version { return j.Of }
