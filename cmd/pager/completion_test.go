package main

import (
	"strings"
	"testing"
)

func TestCompletionOffersWhatCanFollow(t *testing.T) {
	for line, want := range map[string]string{
		"pager se":                     "serve setup",
		"pager runs s":                 "show stop",
		"pager --config runs doctor -": "--help --config --send --json",
		"pager completion ":            "bash zsh fish",
		"pager completion --l":         "",
		"pager --config ":              "",
	} {
		var out strings.Builder
		code := run(invocation{ctx: t.Context(), stdout: &out, stderr: &out}, []string{"completion", "bash", "--line=" + line})
		if got := strings.Join(strings.Fields(out.String()), " "); got != want || code != exitOK {
			t.Errorf("%q: got %q and exit %d, want %q", line, got, code, want)
		}
	}
}
