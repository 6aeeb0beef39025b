package item

import "time"

// Evidence is what a card shows beyond an item's state: why a job failed, which workflow
// files a fork changes, and what a deployment would ship. It is slow to read, and no need
// depends on it. So it is read last, and apart from the item's details.

// A LogExcerpt is the part of a failed job's log that names the cause. Its stamp is the time
// at which GitHub was asked.
type LogExcerpt struct {
	Stamp
	Of    Attempt  `json:"of"`
	Job   string   `json:"job,omitempty"`   // the attempt's first job to fail
	Lines []string `json:"lines,omitempty"` // none if the log could not be read, or named no cause
}

// WorkflowChanges are the workflow files that a pull request changes. Its stamp is the time
// at which GitHub was asked.
type WorkflowChanges struct {
	Stamp
	Head    string   `json:"head"`
	Base    string   `json:"base"`
	Paths   []string `json:"paths,omitempty"`   // the first few
	Count   int      `json:"count,omitempty"`   // of all
	Partial bool     `json:"partial,omitempty"` // GitHub did not list every changed file
}

// Shipment is how a deployment's commit differs from the one that was last deployed to its
// environment. Its stamp is the time at which GitHub was asked.
type Shipment struct {
	Stamp
	Previous string   `json:"previous,omitempty"` // the commit; empty if it is not known
	Commits  []Commit `json:"commits,omitempty"`  // the newest few that it adds, the newest first
	Added    int      `json:"added,omitempty"`
	Removed  int      `json:"removed,omitempty"` // commits that are deployed now, and that it lacks
}

// A Commit is a commit, as a card lists it.
type Commit struct {
	SHA     string `json:"sha"`
	Message string `json:"message"` // its first line
	Author  string `json:"author,omitempty"`
}

// FailedAttempt returns the attempt whose log the item's card would quote, or zero.
func (f Facts) FailedAttempt() Attempt {
	switch {
	case f.Workflow != nil:
		red, jobs := f.Workflow.Red, f.Workflow.FailedJobs()
		if f.Workflow.IsRed() && jobs != nil && jobs.haveRun() && !red.Dynamic {
			return Attempt{Run: red.ID, Number: red.Attempt}
		}
	case f.Thread != nil:
		if checks, known := f.Thread.HeadChecks(); known && f.Thread.Header.Ended == "" {
			return checks.FirstFailure
		}
	}
	return Attempt{}
}

// FailureLog returns the excerpt of [Facts.FailedAttempt], and whether GitHub has been asked for it.
func (f Facts) FailureLog() (LogExcerpt, bool) {
	var log LogExcerpt
	switch {
	case f.Workflow != nil:
		log = f.Workflow.Log
	case f.Thread != nil:
		log = f.Thread.Log
	}
	if log.Of == (Attempt{}) || log.Of != f.FailedAttempt() {
		return LogExcerpt{}, false
	}
	return log, true
}

// HeadWorkflows returns the changes to workflow files, if GitHub has been asked about the
// present head and base.
func (p Pull) HeadWorkflows() (WorkflowChanges, bool) {
	w := p.Workflows
	return w, w.Head != "" && w.Head == p.Refs.Head && w.Base == p.Refs.Base
}

// WantsEvidence reports whether the item's card would show evidence that GitHub has not been asked for.
func (it Item) WantsEvidence(now time.Time) bool {
	_, hasLog := it.FailureLog()
	lacks := !hasLog && it.FailedAttempt() != Attempt{}
	switch {
	case it.Deployment != nil:
		lacks = it.Deployment.Shipment.At.IsZero()
	case it.Thread != nil && len(it.Thread.HeldRuns()) > 0:
		_, hasWorkflows := it.Thread.HeadWorkflows()
		lacks = lacks || !hasWorkflows
	}
	if !lacks || it.Routing.DropsAll() {
		return false
	}
	need := it.Need(now)
	inGracePeriod := it.Workflow != nil && !need.Next.At.IsZero()
	return need.Open || inGracePeriod
}

// IsFlaky reports whether the run that failed last has passed when it was run again.
func (w Workflow) IsFlaky() bool {
	jobs := w.FailedJobs()
	passedOnRerun := w.Green.Result == Passed && w.Green.ID == w.Red.ID && w.Green.Attempt > w.Red.Attempt
	return passedOnRerun && w.Red.Result != Cancelled && jobs != nil && jobs.haveRun()
}

// FlakyJob returns the name of a job that failed at the present head, and whose run passed
// when it was run again. It returns "" if no such job is known.
func (p Pull) FlakyJob() string {
	checks, known := p.HeadChecks()
	for _, passed := range checks.PassedReruns {
		if known && passed.Run == p.Log.Of.Run && passed.Number > p.Log.Of.Number {
			return p.Log.Job
		}
	}
	return ""
}
