package github

import (
	"testing"

	"github.com/pager/pager/internal/markdown"
)

func TestWhichCommentsAreOnlyThanksOrOnlyCommands(t *testing.T) {
	const thanks, commands, words = "thanks", "commands", "words"
	for want, bodies := range map[string][]string{
		thanks: {
			"+1", "Thanks!", "thank you so much, @ann 🎉", "👍🏽", ":+1:", "thx :tada:", "Thanks\n\n<!-- pager a -->",
			"> It crashes\n\n+1", "Thanks!\n\nOn 4 Jan, Ann ***@***.***> wrote:\n> Fixed",
		},
		commands: {"/retest", "/label bug\r\n\r\n/assign @ann", "@dependabot rebase", "bors r+"},
		words: {
			"", "?", "...", "-1", "+100 users", "@ann", "👀 @ann", "Thanks, merging tomorrow", "thanks?", "谢谢，还是不行",
			"/usr/bin/env is missing", "/close\nThis is a duplicate", "@talbot look", "👍 ![](https://example.com/a.png)",
		},
	} {
		for _, body := range bodies {
			parsed := markdown.ParseComment(body)
			if isOnlyThanks(parsed) != (want == thanks) || isOnlyCommands(parsed) != (want == commands) {
				t.Errorf("%q is not taken for %s", body, want)
			}
		}
	}
}
