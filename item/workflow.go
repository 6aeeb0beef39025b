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

	Newest Run          `json:"newest"`           // whatever its result
	Green  Run          `json:"green,omitzero"`   // the newest that passed
	Red    Run          `json:"red,omitzero"`     // the newest that failed
	Streak []RedAttempt `json:"streak,omitempty"` // the failures since Green, oldest first
	Jobs   Jobs         `json:"jobs,omitzero"`
}

// A RedAttempt is one red attempt in a streak.
type RedAttempt struct {
	Run Version   `json:"run"`
	At  time.Time `json:"at"`
}

// KeptRedAttempts bounds [Workflow.Streak]; the newest are kept.
const KeptRedAttempts = 100

// WorkflowAfter returns what one run says about its workflow.
func WorkflowAfter(id int64, branch string, run Run) *Workflow {
	w := &Workflow{ID: id, Branch: branch, Newest: run}
	switch run.Result {
	case Passed:
		w.Green = run
	case Failed, TimedOut, StartupFailure:
		w.Red = run
		w.Streak = []RedAttempt{{Run: run.version(), At: run.At}}
	}
	return w
}

// key is hashed into the item's id, so its spelling must never change.
func (w Workflow) key(repo Repo) string { return fmt.Sprintf("%d/%d/%s", repo.ID, w.ID, w.Branch) }

func (w Workflow) merge(o Workflow) Workflow {
	w.Newest = newerRun(w.Newest, o.Newest)
	w.Green = newerRun(w.Green, o.Green)
	w.Red = newerRun(w.Red, o.Red)
	w.Jobs = latest(w.Jobs, o.Jobs)
	w.Streak = streakSince(w.Green, slices.Concat(w.Streak, o.Streak))
	return w
}

// streakSince returns the attempts that are newer than a green run, each once, the oldest first.
func streakSince(green Run, attempts []RedAttempt) []RedAttempt {
	attempts = slices.DeleteFunc(attempts, func(red RedAttempt) bool {
		return cmp.Or(red.Run.compare(green.version()), red.At.Compare(green.At)) <= 0
	})
	// Of two reports of one attempt the later sorts first, and so is kept.
	slices.SortFunc(attempts, func(a, b RedAttempt) int { return cmp.Or(a.Run.compare(b.Run), b.At.Compare(a.At)) })
	attempts = slices.CompactFunc(attempts, func(a, b RedAttempt) bool { return a.Run == b.Run })
	return last(attempts, KeptRedAttempts)
}

// IsRed reports whether a failure is newer than the newest pass.
func (w Workflow) IsRed() bool { return len(w.Streak) > 0 }

// FailedJobs returns the jobs of the newest failure, or nil if they are not known.
func (w Workflow) FailedJobs() *Jobs {
	if w.Jobs.Of != w.Red.version() {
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

// shown returns the run that stands for the workflow.
func (w Workflow) shown() Run {
	if w.IsRed() {
		return w.Red
	}
	return w.Newest
}

func (w Workflow) url(Repo) string { return w.shown().URL }

func (w Workflow) lookupKey(repo Repo) string { return RunLookupKey(repo.ID, w.shown().ID) }
func (Workflow) contradicts(Facts) bool       { return false }

func (w Workflow) wantsDetails(_ Kind, need Need) bool {
	inGracePeriod := !need.Next.At.IsZero()
	return (need.Open || inGracePeriod) && w.FailedJobs() == nil
}

// gone ends the streak. It stores an inconclusive run as Green, just after the last failure.
func (w Workflow) gone(_ Repo, _ Verb, now time.Time) Facts {
	end := w.Red
	end.Result = Inconclusive
	end.At = laterTime(end.At.Add(time.Second), now.UTC())
	return Facts{Workflow: &Workflow{ID: w.ID, Branch: w.Branch, Green: end}}
}

func (w Workflow) traits() Traits {
	return Traits{Author: w.Red.Actor.Login, Bot: w.Red.Actor.Bot, Branch: w.Branch, Workflow: w.Newest.Name}
}

func (w Workflow) need(it Item, now time.Time) Need {
	switch {
	case !w.IsRed():
		return Need{Ended: true, Reason: Because(ReasonNotRed)}
	case !w.Red.Default && !it.Routing.Explicit:
		return Need{Ended: true, Reason: Because(ReasonOtherBranch)}
	}
	due := w.Streak[0].At.Add(it.Routing.Grace)
	if it.Routing.Grace > 0 && due.After(now) {
		return Need{Reason: Because(ReasonGracePeriod), Next: Wake{At: due, Step: StepLater}}
	}
	return Need{
		Open:       true,
		Urgent:     true,
		Reason:     w.whyRed(),
		newest:     w.Red.version(),
		newestNews: NewsMinor,
		allClear:   w.Green.version(),
	}
}

func (w Workflow) whyRed() Reason {
	switch w.Red.Result {
	case TimedOut:
		return Because(ReasonRunTimedOut)
	case StartupFailure:
		return Because(ReasonRunDidNotStart)
	default:
		return Because(ReasonRunFailed)
	}
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (w Workflow) buttons(Item) []Offer {
	if jobs := w.FailedJobs(); jobs != nil && jobs.None {
		return nil // GitHub has nothing to run again
	}
	if run := w.Failing(); run.Result != Running {
		return []Offer{{Button: Rerun, pin: fmt.Sprint(run.version())}}
	}
	return nil
}
