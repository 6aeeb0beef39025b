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

func TestWhichCommentsAreOnlyThanksOrOnlyCommands(t *testing.T) {
	const thanks, commands, words = "thanks", "commands", "words"
	for want, bodies := range map[string][]string{
		thanks:   {"+1", "Thanks!", "thank you so much, @ann 🎉", "👍🏽", ":+1:", "thx :tada:", "Thanks\n\n<!-- pager a -->"},
		commands: {"/retest", "/label bug\r\n\r\n/assign @ann", "@dependabot rebase", "bors r+"},
		words: {
			"", "?", "...", "-1", "+100 users", "@ann", "👀 @ann", "Thanks, merging tomorrow", "thanks?", "谢谢，还是不行",
			"/usr/bin/env is missing", "/close\nThis is a duplicate", "@talbot look",
		},
	} {
		for _, body := range bodies {
			if isOnlyThanks(body) != (want == thanks) || isOnlyCommands(body) != (want == commands) {
				t.Errorf("%q is not taken for %s", body, want)
			}
		}
	}
}
