package item

import (
	"cmp"
	"slices"
)

// An Inquiry is an ended run that cannot be judged until GitHub has been asked about it:
//
//   - A cancelled run may have passed its time limit, or been stopped on purpose.
//   - A failed run may only have had its deployment rejected.
//   - A run on another branch may really be for a tag.
type Inquiry struct {
	Run      Run  `json:"run"` // with its true result, once it is answered
	Answered bool `json:"answered,omitempty"`
}

// keptInquiries bounds [Workflow.Inquiries]; those that ended last are kept.
const keptInquiries = 10

// Asking returns the facts of a run that must not count before GitHub has been asked.
func (w Workflow) Asking(run Run) *Workflow {
	facts := w.identity()
	facts.Newest = run
	facts.Inquiries = []Inquiry{{Run: run}}
	return facts
}

// Answer returns the facts of a run about which GitHub has told all that it will. If the
// reason for a cancellation is still unknown, a newer run is taken to be the reason.
func (w Workflow) Answer(run Run) *Workflow {
	if run.Result == Cancelled && w.Newest.Number > run.Number {
		run.Result = Stopped
	}
	facts := w.counting(run)
	facts.Inquiries = []Inquiry{{Run: run, Answered: true}}
	return facts
}

// Assume is [Workflow.Answer] for when GitHub cannot be read. A failure counts at once, so
// that it does not wait for GitHub. Its inquiry stays open, so a later read can excuse it.
func (w Workflow) Assume(run Run) *Workflow {
	facts := w.Answer(run)
	facts.Inquiries[0].Answered = !facts.IsRed()
	return facts
}

// Unanswered returns the runs of the open inquiries that could lead to a card.
func (w Workflow) Unanswered(routing Routing) []Run {
	var runs []Run
	for _, inquiry := range w.Inquiries {
		run := inquiry.Run
		mayPage := routing.Explicit || run.Level() != LevelDrop || run.MayBeForTag()
		if mayPage && !inquiry.Answered {
			runs = append(runs, run)
		}
	}
	return runs
}

// IsExcused reports whether an inquiry has shown that an attempt did not really fail.
func (w Workflow) IsExcused(run Run) bool { return w.excuses(run.version()) }

func (w Workflow) excuses(attempt Version) bool {
	return slices.ContainsFunc(w.Inquiries, func(inquiry Inquiry) bool {
		return inquiry.Run.version() == attempt && inquiry.Run.Result.IsDeliberate()
	})
}

// inquiriesSince returns one inquiry for each attempt that is not older than a green run.
func inquiriesSince(green Run, inquiries []Inquiry) []Inquiry {
	var merged []Inquiry
	for _, inquiry := range inquiries {
		if green.version().after(inquiry.Run.version()) {
			continue
		}
		i := slices.IndexFunc(merged, func(other Inquiry) bool { return other.Run.version() == inquiry.Run.version() })
		if i < 0 {
			merged = append(merged, inquiry)
			continue
		}
		merged[i].Run = newerRun(merged[i].Run, inquiry.Run)
		merged[i].Answered = merged[i].Answered || inquiry.Answered
	}
	slices.SortFunc(merged, func(a, b Inquiry) int {
		return cmp.Or(a.Run.At.Compare(b.Run.At), a.Run.version().compare(b.Run.version()))
	})
	return last(merged, keptInquiries)
}
