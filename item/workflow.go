package item

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A Workflow is one GitHub Actions workflow on one branch.
type Workflow struct {
	ID     int64  `json:"id"`
	Branch string `json:"branch"`

	Newest Run       `json:"newest"` // whatever its result
	Green  Run       `json:"green,omitzero"`
	Red    Run       `json:"red,omitzero"`
	Streak []Failure `json:"streak,omitempty"` // the failures since Green, oldest first
	Jobs   Jobs      `json:"jobs,omitzero"`
}

// A Run is one attempt of a workflow run.
type Run struct {
	ID      int64     `json:"id"`
	Number  int64     `json:"number"`
	Attempt int       `json:"attempt"`
	Result  Result    `json:"result"`
	At      time.Time `json:"at"`
	Name    string    `json:"name"` // the workflow's
	URL     string    `json:"url"`
	Default bool      `json:"default,omitempty"` // it is on the default branch
	Commit  string    `json:"commit"`
	Message string    `json:"message,omitempty"` // the commit's first line
	Author  string    `json:"author,omitempty"`  // the commit's
	Actor   Actor     `json:"actor,omitzero"`
}

// A Result is how far a run has come.
type Result string

// The results.
const (
	Running     Result = "is running"
	Passed      Result = "passed"
	Failed      Result = "failed"
	TimedOut    Result = "timed out"
	Unstartable Result = "could not start"
	Undecided   Result = "ended" // cancelled or skipped: neither red nor green
)

func (r Run) rank() Rank { return Rank{r.Number, r.ID, int64(r.Attempt)} }

// newerRun orders by run, attempt and status, and only then by time.
func newerRun(a, b Run) Run {
	ended := func(r Run) int {
		if r.Result == Running {
			return 0
		}
		return 1
	}
	switch cmp.Or(a.rank().compare(b.rank()), cmp.Compare(ended(a), ended(b)), a.At.Compare(b.At)) {
	case 1:
		return a
	case -1:
		return b
	default:
		return latest(a, b)
	}
}

// A Failure is one red attempt in a streak.
type Failure struct {
	Run Rank      `json:"run"`
	At  time.Time `json:"at"`
}

// KeptFailures bounds [Workflow.Streak]; the newest are kept.
const KeptFailures = 100

// Jobs are the failed jobs of one attempt.
type Jobs struct {
	Of     Rank  `json:"of"`
	Failed []Job `json:"failed"` // the first few
	Count  int   `json:"count"`  // all that failed
}

// A Job is a failed job.
type Job struct {
	Name string `json:"name"`
	Step string `json:"step,omitempty"`
	URL  string `json:"url,omitempty"`
}

// JobsOf keeps as many of a run's failed jobs as a card can show.
func JobsOf(run Run, failed []Job) Jobs {
	return Jobs{Of: run.rank(), Failed: failed[:min(len(failed), 5)], Count: len(failed)}
}

func (j Jobs) rank() Rank { return j.Of }

// WorkflowAfter returns what one run says about its workflow.
func WorkflowAfter(id int64, branch string, run Run) *Workflow {
	w := &Workflow{ID: id, Branch: branch, Newest: run}
	switch run.Result {
	case Passed:
		w.Green = run
	case Failed, TimedOut, Unstartable:
		w.Red, w.Streak = run, []Failure{{run.rank(), run.At}}
	}
	return w
}

func (w Workflow) key(repo Repo) string { return fmt.Sprintf("%d/%d/%s", repo.ID, w.ID, w.Branch) }

func (w Workflow) merge(o Workflow) Workflow {
	w.Newest, w.Green, w.Red = newerRun(w.Newest, o.Newest), newerRun(w.Green, o.Green), newerRun(w.Red, o.Red)
	w.Jobs = latest(w.Jobs, o.Jobs)

	order := func(a, b Failure) int { return cmp.Or(a.Run.compare(b.Run), a.At.Compare(b.At)) }
	streak := slices.DeleteFunc(slices.Concat(w.Streak, o.Streak), func(f Failure) bool {
		return order(f, Failure{w.Green.rank(), w.Green.At}) <= 0
	})
	slices.SortFunc(streak, func(a, b Failure) int { return cmp.Or(a.Run.compare(b.Run), b.At.Compare(a.At)) })
	w.Streak = last(slices.CompactFunc(streak, func(a, b Failure) bool { return a.Run == b.Run }), KeptFailures)
	return w
}

// IsRed reports whether a failure is newer than the newest pass.
func (w Workflow) IsRed() bool { return len(w.Streak) > 0 }

// FailedJobs returns the jobs of the newest failure, or nil if they are not known.
func (w Workflow) FailedJobs() *Jobs {
	if w.Jobs.Of != w.Red.rank() {
		return nil
	}
	return &w.Jobs
}

// Failing returns the newest attempt of the run that failed last.
func (w Workflow) Failing() Run {
	if w.Newest.ID == w.Red.ID {
		return w.Newest
	}
	return w.Red
}

func (w Workflow) summary(Repo) Summary {
	run := w.Newest
	if w.IsRed() {
		run = w.Red
	}
	return Summary{Title: w.Newest.Name + " on " + w.Branch, URL: run.URL}
}

func (w Workflow) traits() Traits {
	return Traits{Author: w.Red.Actor.Login, Bot: w.Red.Actor.Bot, Branch: w.Branch, Workflow: w.Newest.Name}
}

func (w Workflow) need(it Item, now time.Time) Need {
	switch {
	case !w.IsRed():
		return Need{Over: true, Reason: "it is not red"}
	case !w.Red.Default && !it.Verdict.Named:
		return Need{Over: true, Reason: "it is not on the default branch"}
	}
	if due := w.Streak[0].At.Add(it.Verdict.Grace); it.Verdict.Grace > 0 && due.After(now) {
		return Need{Reason: "it may still pass on a rerun", Next: Wake{due, StepLater}}
	}
	return Need{
		Open: true, Urgent: true, Reason: "its newest run " + string(w.Red.Result),
		newest: w.Red.rank(), newestNews: Repeat, allClear: w.Green.rank(),
	}
}

func (w Workflow) deeds(Item) []Offer {
	if run := w.Failing(); run.Result != Running {
		return []Offer{{Button: Rerun, pin: fmt.Sprint(run.rank())}}
	}
	return nil
}
