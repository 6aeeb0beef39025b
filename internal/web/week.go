package web

import (
	"fmt"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/schedule"
)

const (
	weekLength = 7 * day
	// minMarkWidth, in percent, keeps a problem of a minute visible on a phone.
	minMarkWidth = 0.7
)

// A week is the strip that shows the last seven days. Its places and widths are in percent.
type week struct {
	start, end time.Time

	Ran, Failed, Problems []mark
	Days                  []mark // each at the midnight that begins it
	FailedRuns            int
	// MayLackProblems is set if the report's history is full, and does not reach back a week.
	MayLackProblems bool
}

// Summary says in words what the strip shows.
func (w week) Summary() string {
	problems := count(len(w.Problems), "problem", "problems")
	if w.MayLackProblems {
		problems = "The last " + problems
	}
	return problems + " and " + count(w.FailedRuns, "failed run", "failed runs") + " of the schedule"
}

// A mark is a part of the strip.
type mark struct {
	X, Width float64
	Text     string
}

// newWeek draws the week that ends at now, in now's time zone.
func newWeek(problems []health.Problem, stretches []schedule.Stretch, now time.Time) week {
	w := week{start: now.Add(-weekLength), end: now}
	for _, problem := range problems {
		end := now
		if problem.End != nil {
			end = *problem.End
		}
		w.Problems = w.withMark(w.Problems, problem.Start, end, problem.Cause)
	}
	w.MayLackProblems = len(w.Problems) == health.KeptProblems
	for _, s := range stretches {
		if !s.Failed {
			w.Ran = w.withMark(w.Ran, s.From, s.Until, count(s.Runs, "complete run", "complete runs"))
		} else if !s.Until.Before(w.start) {
			w.Failed = w.withMark(w.Failed, s.From, s.Until, count(s.Runs, "failed run", "failed runs"))
			w.FailedRuns += s.Runs
		}
	}
	for back := 6; back >= 0; back-- {
		midnight := time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location())
		w.Days = append(w.Days, mark{X: w.place(midnight), Text: midnight.Format("Mon")})
	}
	return w
}

// withMark adds the mark for a stretch of time, unless that ended before the week.
func (w week) withMark(marks []mark, from, until time.Time, what string) []mark {
	if until.Before(w.start) {
		return marks
	}
	const layout = "Mon 15:04"
	zone := w.end.Location()
	width := max(minMarkWidth, w.place(until)-w.place(from))
	return append(marks, mark{
		X:     min(w.place(from), 100-width),
		Width: width,
		Text:  fmt.Sprintf("%s to %s: %s", from.In(zone).Format(layout), until.In(zone).Format(layout), what),
	})
}

// place returns how far along the strip a time is.
func (w week) place(t time.Time) float64 {
	return min(100, max(0, 100*t.Sub(w.start).Seconds()/weekLength.Seconds()))
}
