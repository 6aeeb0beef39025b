package health_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/pager/pager/health"
)

func ExampleReport_Text() {
	fmt.Print(health.Assess(troubled(), now).Text())
	// Output:
	// pager is unhealthy
	// Telegram: OK
	// GitHub: OK
	// Problem: the schedule has not completed for 2h10m; see the last failure, and "The schedule failed at" in pager's log
	// Note: the credential may not list deliveries
	// Last complete run: 2027-01-02T09:15:00Z
	// Last failure: 2027-01-02T11:15:02Z at later i3fa9c20e71b5d84: Bad Request: message is too long
	// Counts: cards waiting 3, failed runs 2, damaged records 1
	// Version: 1.2.3
}

func ExampleReport_Markdown() {
	fmt.Print(health.Assess(health.Facts{Version: "1.2.3"}, now).Markdown())
	// Output:
	// ## ✅ pager is healthy
	//
	// - **Telegram:** ` OK `
	// - **GitHub:** ` OK `
	// - **Last complete run:** ` none yet `
	// - **Last failure:** ` none `
	// - **Counts:** ` cards waiting 0, failed runs 0, damaged records 0 `
	// - **Version:** ` 1.2.3 `
}

func reportSaying(text string) health.Report {
	return health.Report{Problems: []string{text}, Notes: []string{text}, Details: &health.Details{
		Failure: &health.Failure{What: text, Error: text},
		History: []health.Problem{{Cause: text}},
		Version: text,
	}}
}

func TestOutsideTextStaysTextInATerminal(t *testing.T) {
	got := reportSaying("a\x1b[2J\r\n::error::b\u202e\u009b##[error]c").Text()
	if want := reportSaying("a [2J  ::error::b  ## [error]c").Text(); got != want || strings.Count(got, "\n") != 10 {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestOutsideTextStaysTextInMarkdown(t *testing.T) {
	tags := func(r health.Report) int {
		var html strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(r.Markdown()), &html); err != nil {
			t.Fatal(err)
		}
		return strings.Count(html.String(), "<")
	}
	r := reportSaying("` [link](https://example.com) <img src=x> *loud* www.example.com \\` \n\n# heading")
	if got, want := tags(r), tags(reportSaying("plain")); got != want {
		t.Errorf("%d tags, want %d, from:\n%s", got, want, r.Markdown())
	}
}
