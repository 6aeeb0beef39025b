package health

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Text returns the report for a terminal or a CI log. Nothing in the report
// can move the cursor, start a line or pose as a command to GitHub Actions.
func (r Report) Text() string {
	var b strings.Builder
	fmt.Fprintln(&b, r.verdict())
	for _, l := range r.lines() {
		fmt.Fprintf(&b, "%s: %s\n", l.label, printable(l.text))
	}
	return b.String()
}

// Markdown returns the report for a job summary. The report's words are in
// code spans, where they cannot link, mention anyone or be taken for HTML.
func (r Report) Markdown() string {
	var b strings.Builder
	mark := "❌"
	if r.OK {
		mark = "✅"
	}
	fmt.Fprintf(&b, "## %s %s\n\n", mark, r.verdict())
	for _, l := range r.lines() {
		fmt.Fprintf(&b, "- **%s:** ` %s `\n", l.label, strings.ReplaceAll(printable(l.text), "`", "'"))
	}
	return b.String()
}

func (r Report) verdict() string {
	if r.OK {
		return "pager is healthy"
	}
	return "pager is unhealthy"
}

// A line has a label of ours, and text that may come from anywhere.
type line struct{ label, text string }

func (r Report) lines() []line {
	var lines []line
	for _, problem := range r.Problems {
		lines = append(lines, line{"Problem", problem})
	}
	for _, note := range r.Notes {
		lines = append(lines, line{"Note", note})
	}
	if r.Details == nil {
		return lines
	}
	completed, failure := "none yet", "none"
	if r.Schedule != nil {
		completed = r.Schedule.Format(time.RFC3339)
	}
	if f := r.Failure; f != nil {
		failure = fmt.Sprintf("%s at %s: %s", f.At.Format(time.RFC3339), f.What, f.Error)
	}
	return append(lines,
		line{"Last complete run", completed},
		line{"Last failure", failure},
		line{"Counts", fmt.Sprintf("cards waiting %d, failed runs %d, damaged records %d", r.Backlog, r.FailedRuns, r.Damaged)},
		line{"Version", r.Version},
	)
}

// printable turns line breaks, control codes and direction overrides into
// spaces. It also breaks up "##[", which GitHub Actions obeys even mid-line.
func printable(s string) string {
	s = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
	return strings.ReplaceAll(s, "##[", "## [")
}
