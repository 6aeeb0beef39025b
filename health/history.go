package health

import (
	"slices"
	"time"
)

// KeptProblems is how many problems a report's history holds.
const KeptProblems = 20

// A history holds the problems that go on, and the latest that have ended.
type history struct {
	Open  []fault `json:"open,omitempty"`
	Ended []fault `json:"ended,omitempty"` // the newest first
}

// next returns the history once the given problems, and no others, are seen at now.
func (h history) next(problems []fault, now time.Time) history {
	now = now.UTC()
	next := history{Ended: h.Ended}
	for _, p := range problems {
		next.Open = append(next.Open, h.continued(p, now))
	}
	for _, p := range h.Open {
		if !slices.ContainsFunc(problems, p.sameAs) {
			p.End = now
			next.Ended = append([]fault{p}, next.Ended...)
		}
	}
	next.Ended = next.Ended[:min(len(next.Ended), KeptProblems)]
	return next
}

// continued returns what the history keeps of a problem that is seen at now. That is its
// first sighting, unless it now covers more repositories than it ever has.
func (h history) continued(p fault, now time.Time) fault {
	i := slices.IndexFunc(h.Open, p.sameAs)
	switch {
	case i >= 0 && p.Count <= h.Open[i].Count:
		return h.Open[i]
	case i >= 0:
		p.Start = h.Open[i].Start
	case p.Start.IsZero():
		p.Start = now
	}
	return p
}

func (h history) isOpen(c code) bool {
	return slices.ContainsFunc(h.Open, func(p fault) bool { return p.Code == c })
}

// report lists the problems that go on, and then those that have ended.
func (h history) report(now time.Time) []Problem {
	all := slices.Concat(h.Open, h.Ended)
	listed := []Problem{}
	for _, p := range all[:min(len(all), KeptProblems)] {
		asOf := p.End
		if asOf.IsZero() {
			asOf = now
		}
		cause, _ := p.describe(asOf)
		listed = append(listed, Problem{Start: wholeSeconds(p.Start), End: optionalTime(p.End), Cause: cause})
	}
	return listed
}
