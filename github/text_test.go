package github

import (
	"strings"
	"testing"
)

func TestOnlyWhatGitHubWouldNotifyIsAMention(t *testing.T) {
	for body, want := range map[string]string{
		"@One, (@two-2) and @one":        "one two-2",
		"cc @acme/Core-team.":            "acme/core-team",
		"me@example.test, a/@b, @@c":     "",
		"`@code`\n```\n@block\n```\n@in": "in",
		"> @quoted\n@answered":           "answered",
		"<!-- @template -->":             "",
		"```\n@never closed":             "",
	} {
		if got := strings.Join(mentions(body), " "); got != want {
			t.Errorf("%q mentions %q, want %q", body, got, want)
		}
	}
}
