package health

import (
	"fmt"
	"strings"
	"time"

	"github.com/pager/pager/internal/terminal"
)

// Text returns the report for a terminal or a CI log. Nothing in the report
// can move the cursor, start a line or pose as a command to GitHub Actions.
func (r Report) Text() string {
	var b strings.Builder
	fmt.Fprintln(&b, r.headline())
	for _, l := range r.lines() {
		fmt.Fprintf(&b, "%s: %s\n", l.label, terminal.Printable(l.text))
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
	fmt.Fprintf(&b, "## %s %s\n\n", mark, r.headline())
	for _, l := range r.lines() {
		fmt.Fprintf(&b, "- **%s:** ` %s `\n", l.label, strings.ReplaceAll(terminal.Printable(l.text), "`", "'"))
	}
	return b.String()
}

// Summary returns whether pager is healthy, and the state of each service.
// It names nothing else, so anyone may see it.
func (r Report) Summary() string {
	summary := []string{r.headline()}
	for _, l := range r.services() {
		summary = append(summary, l.label+": "+l.text)
	}
	return strings.Join(summary, "\n")
}

func (r Report) headline() string {
	switch {
	case r.Unknown:
		return "pager's health is not known"
	case r.OK:
		return "pager is healthy"
	default:
		return "pager is unhealthy"
	}
}

// Words returns the state for a person to read.
func (s Service) Words() string {
	switch {
	case s.OK:
		return "OK"
	case s.State == StateUnknown:
		return "not known yet"
	default:
		return "failing"
	}
}

func (r Report) services() []line {
	if r.Details == nil {
		return nil
	}
	return []line{{label: "Telegram", text: r.Telegram.Words()}, {label: "GitHub", text: r.GitHub.Words()}}
}

// A line has a label of ours, and text that may come from anywhere.
type line struct{ label, text string }

func (r Report) lines() []line {
	lines := r.services()
	for _, problem := range r.Problems {
		lines = append(lines, line{label: "Problem", text: problem})
	}
	for _, note := range r.Notes {
		lines = append(lines, line{label: "Note", text: note})
	}
	if r.Details == nil {
		return lines
	}
	completed := "none yet"
	if r.Schedule != nil {
		completed = r.Schedule.Format(time.RFC3339)
	}
	failure := "none"
	if f := r.Failure; f != nil {
		failure = fmt.Sprintf("%s at %s: %s", f.At.Format(time.RFC3339), f.What, f.Error)
	}
	counts := fmt.Sprintf("cards waiting %d, failed runs %d, damaged records %d", r.Backlog, r.FailedRuns, r.Damaged)
	lines = append(lines,
		line{label: "Last complete run", text: completed},
		line{label: "Last failure", text: failure},
		line{label: "Counts", text: counts},
		line{label: "Version", text: r.Version},
	)
	for _, problem := range r.History {
		lines = append(lines, problem.line())
	}
	return lines
}

func (p Problem) line() line {
	start := p.Start.Format(time.RFC3339)
	if p.End == nil {
		return line{label: "Ongoing", text: fmt.Sprintf("since %s: %s", start, p.Cause)}
	}
	return line{label: "Past problem", text: fmt.Sprintf("%s to %s: %s", start, p.End.Format(time.RFC3339), p.Cause)}
}
