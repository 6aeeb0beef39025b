package item

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Workflow is something that runs again and again, and is red from a failure until the
// next pass. In an item of [KindWorkflow] it is a GitHub Actions workflow, on one branch or
// on all tags. In an item of [KindStatus] it is an outside check on the default branch,
// or the deployments to one environment.
type Workflow struct {
	ID          int64  `json:"id"`                    // zero unless it is a workflow of Actions
	Branch      string `json:"branch"`                // or [AllTags]; empty for deployments
	Check       string `json:"check,omitempty"`       // the name of an outside check
	Environment string `json:"environment,omitempty"` // of deployments

	Newest Run          `json:"newest"`           // whatever its result
	Green  Run          `json:"green,omitzero"`   // the newest that passed
	Red    Run          `json:"red,omitzero"`     // the newest that failed, and is not excused
	Streak []RedAttempt `json:"streak,omitempty"` // the failures since Green, oldest first
	Jobs   Jobs         `json:"jobs,omitzero"`
	Log    LogExcerpt   `json:"log,omitzero"`

	// OtherFailures are the newest few besides Red. One takes its place if it is excused.
	OtherFailures []Run `json:"other_failures,omitempty"`

	Inquiries []Inquiry          `json:"inquiries,omitempty"`
	Updated   map[string]Version `json:"updated,omitempty"` // the newest pass of each [Run.Update]
}

// AllTags is the [Workflow.Branch] of the runs for tags. No branch can have this name.
const AllTags = "refs/tags/*"

// WorkflowAfter returns what one run says about its workflow.
func WorkflowAfter(id int64, branch string, run Run) *Workflow {
	return Workflow{ID: id, Branch: branch}.After(run)
}

// After returns what one run says about w, without what w knows already.
func (w Workflow) After(run Run) *Workflow {
	if run.Result == Cancelled || (run.Result == Failed && run.ActionsRun != 0) {
		return w.Asking(run)
	}
	facts := w.counting(run)
	if run.Result.isFailure() && run.MayBeForTag() {
		facts.Inquiries = []Inquiry{{Run: run}}
	}
	return facts
}

// counting returns the facts of a run whose result is taken as it stands.
func (w Workflow) counting(run Run) *Workflow {
	facts := w.identity()
	facts.Newest = run
	switch {
	case run.Result == Passed:
		facts.Green = run
		if run.Update != "" {
			facts.Updated = map[string]Version{run.Update: run.version()}
		}
	case run.Result.isFailure():
		facts.Red = run
		facts.Streak = []RedAttempt{redAttempt(run)}
	}
	return facts
}

// identity returns facts that say which item they are about, and nothing else.
func (w Workflow) identity() *Workflow {
	return &Workflow{ID: w.ID, Branch: w.Branch, Check: w.Check, Environment: w.Environment}
}

// WithLog returns facts that hold only an excerpt of a log.
func (w Workflow) WithLog(log LogExcerpt) *Workflow {
	facts := w.identity()
	facts.Log = log
	return facts
}

// Signal returns the signal that carries these facts.
func (w *Workflow) Signal(repo Repo) Signal {
	kind := KindWorkflow
	if w.Check != "" || w.Environment != "" {
		kind = KindStatus
	}
	return Signal{Kind: kind, Repo: repo, Facts: Facts{Workflow: w}}
}

// key is hashed into the item's id, so its spelling must never change.
func (w Workflow) key(repo Repo) string {
	switch {
	case w.Check != "":
		return fmt.Sprintf("%d/check/%s", repo.ID, w.Check)
	case w.Environment != "":
		return fmt.Sprintf("%d/environment/%s", repo.ID, strings.ToLower(w.Environment))
	default:
		return fmt.Sprintf("%d/%d/%s", repo.ID, w.ID, w.Branch)
	}
}

func (w Workflow) merge(o Workflow) Workflow {
	w.Branch = max(w.Branch, o.Branch)
	w.Environment = max(w.Environment, o.Environment)
	w.Newest = newerRun(w.Newest, o.Newest)
	w.Green = newerRun(w.Green, o.Green)
	w.Jobs = latest(w.Jobs, o.Jobs)
	w.Log = latest(w.Log, o.Log)
	w.Updated = mergeUpdated(w.Updated, o.Updated)
	w.Inquiries = inquiriesSince(w.Green, slices.Concat(w.Inquiries, o.Inquiries))
	w.Streak = w.streakOf(slices.Concat(w.Streak, o.Streak))
	w.Red, w.OtherFailures = w.splitFailures(slices.Concat([]Run{w.Red, o.Red}, w.OtherFailures, o.OtherFailures))
	return w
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

func (w Workflow) lookupKey(repo Repo) string {
	if w.ID == 0 {
		return ""
	}
	return RunLookupKey(repo.ID, w.shown().ID)
}

func (Workflow) contradicts(Facts) bool { return false }

func (w Workflow) wantsDetails(_ Kind, need Need) bool {
	inGracePeriod := !need.Next.At.IsZero()
	lacksJobs := (need.Open || inGracePeriod) && w.FailedJobs() == nil
	return lacksJobs || need.inquires
}

// gone ends the streak. It stores an inconclusive run as Green, just after the last failure.
func (w Workflow) gone(_ Repo, _ Verb, now time.Time) Facts {
	facts := w.identity()
	facts.Green = w.Red
	if w.Green.version().after(w.Red.version()) { // another of Dependabot's updates has passed since
		facts.Green = w.Green
	}
	facts.Green.Result = Inconclusive
	facts.Green.At = laterTime(facts.Green.At.Add(time.Second), now.UTC())
	return Facts{Workflow: facts}
}

// traits are those of the newest failure, or of a run that may turn out to be the first.
func (w Workflow) traits() Traits {
	run := w.Red
	if !w.IsRed() && len(w.Inquiries) > 0 {
		run = w.Inquiries[len(w.Inquiries)-1].Run
	}
	traits := Traits{
		Author: run.Actor.Login, Bot: run.Actor.Bot, Event: run.Event,
		Branch: w.Branch, Workflow: w.Newest.Name, Environment: w.Environment,
	}
	if w.Branch == AllTags {
		traits.Branch = run.Tag
	}
	return traits
}

func (w Workflow) need(it Item, now time.Time) Need {
	need := w.needOfStreak(it.Routing, now)
	need.inquires = len(w.Unanswered(it.Routing)) > 0
	return need
}

// needOfStreak builds the keys of parts, whose spelling must never change: see [part].
func (w Workflow) needOfStreak(routing Routing, now time.Time) Need {
	level := w.level()
	switch {
	case !w.IsRed():
		return Need{Ended: true, Reason: w.whyNotRed()}
	case level == LevelDrop && !routing.Explicit:
		return Need{Ended: true, Reason: Because(ReasonOtherBranch)}
	}
	first := w.Streak[0]
	due := first.At.Add(routing.Grace)
	if routing.Grace > 0 && due.After(now) {
		return Need{Reason: Because(ReasonGracePeriod), Next: Wake{At: due, Step: StepLater}}
	}
	need := Need{
		Open:       true,
		Urgent:     level == LevelUrgent,
		Silent:     level == LevelSilent,
		Reason:     w.whyRed(),
		Turns:      w.turns(),
		newest:     w.Red.version(),
		newestNews: NewsMinor,
	}
	if !w.Green.version().after(first.Run) { // or else it is a pass of another of Dependabot's updates
		need.allClear = w.Green.version()
	}
	if need.Urgent && first.Mild {
		need.addPart("grave failure", NewsAlarm)
	}
	return need
}

// turns gives a turn to whoever broke it, beside anyone's.
func (w Workflow) turns() []Turn {
	first := w.FirstBreak()
	if first.Culprit() == "" {
		return nil
	}
	return []Turn{
		{Person: Anyone, Reason: TurnOther, Since: first.At, Key: string(TurnOther)},
		{Person: first.Culprit(), Reason: TurnBroke, Since: first.At, Key: fmt.Sprint(first.Culprit(), " broke", first.Run)},
	}
}

func (w Workflow) whyNotRed() Reason {
	switch w.Newest.Result {
	case Rejected:
		return Because(ReasonRunRejected)
	case Stopped:
		return Because(ReasonRunStopped)
	default:
		return Because(ReasonNotRed)
	}
}

func (w Workflow) whyRed() Reason {
	switch w.Red.Result {
	case TimedOut:
		return Because(ReasonRunTimedOut)
	case Cancelled:
		return Because(ReasonRunCancelled)
	case StartupFailure:
		return Because(ReasonRunDidNotStart)
	default:
		return Because(ReasonRunFailed)
	}
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (w Workflow) buttons(it Item) []Offer {
	if it.Kind == KindStatus {
		return nil
	}
	if jobs := w.FailedJobs(); jobs != nil && jobs.None {
		return nil // GitHub has nothing to run again
	}
	if run := w.Failing(); run.Result != Running {
		return []Offer{{Button: Rerun, pin: fmt.Sprint(run.version())}}
	}
	return nil
}
