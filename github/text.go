package github

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pager/pager/internal/markdown"
)

// maxTitle is the longest title that GitHub takes.
const maxTitle = 256

// excerpt returns what is stored of a body.
func excerpt(body string) string { return markdown.ParseComment(body).Excerpt() }

var (
	// thanks matches the words of a comment that adds nothing, with any names that follow them.
	thanks = regexp.MustCompile(`(?i)\+1\b|\b(?:many )?(?:thanks?|thx|ty|cheers)(?: you)?(?: a lot| (?:so|very) much| again)?\b` +
		`(?:[ ,]+@[\w-]+)*`)
	// command matches a line such as "/retest", "@dependabot rebase" or "bors r+".
	command = regexp.MustCompile(`(?i)^(?:/[a-z][\w-]*(?:\s.*)?|` +
		`@(?:dependabot|renovate|mergifyio|bors|rustbot|[\w-]+-(?:ro)?bot)\s.*|bors (?:r[+-]|try|merge))$`)
)

// isOnlyThanks reports whether a body says nothing but thanks, "+1" or an emoji.
func isOnlyThanks(body markdown.Document) bool {
	const maxLength = 200
	text := body.UnquotedText()
	if len(text) > maxLength {
		return false
	}
	rest := thanks.ReplaceAllString(text, "")
	saysMore := strings.ContainsFunc(rest, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '?' })
	hasEmoji := strings.ContainsFunc(rest, func(r rune) bool { return unicode.Is(unicode.So, r) })
	return !saysMore && (rest != text || hasEmoji)
}

// isOnlyCommands reports whether each line of a body is a command to a bot.
func isOnlyCommands(body markdown.Document) bool {
	isWords := func(line markdown.Line) bool { return line.Kind != markdown.Prose || !command.MatchString(line.Text()) }
	return len(body) > 0 && !slices.ContainsFunc(body, isWords)
}
