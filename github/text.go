package github

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pager/pager/internal/truncate"
)

// maxExcerpt is how much of a body is stored: more than a card shows, since links
// and markup take room without showing.
const maxExcerpt = 1500

// maxTitle is the longest title that GitHub takes.
const maxTitle = 256

// Patterns for the parts of a Markdown body. If two overlap, the one that begins first wins.
const (
	codeSpan    = "```[^\n]*?```|``[^\n]*?``|`[^`\n]*`"
	lineStart   = `^[ \t]*(?:[-*+] +|\d+\. +)?`
	codeBlock   = lineStart + "```[^`\n]*$.*?(?:```|\\z)|" + lineStart + `~~~.*?(?:~~~|\z)`
	htmlComment = `<!--.*?(?:-->|\z)`
)

var (
	codeOrComment = regexp.MustCompile("(?sm)" + codeBlock + "|" + codeSpan + "|" + htmlComment)
	// unnotified matches code and quotes. GitHub notifies nobody for a name in code, and
	// a quoted mention is not a new one.
	unnotified = regexp.MustCompile("(?sm)" + codeBlock + "|" + codeSpan + `|<pre>.*?(?:</pre>|\z)|<code>[^<]*</code>|^ *>[^\n]*`)
	mention    = regexp.MustCompile(`(?:^|[^\w@/])_*@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)`)
)

// excerpt returns the start of a body, without the HTML comments that templates leave in it.
func excerpt(body string) string {
	return truncate.Runes(strings.TrimSpace(withoutHTMLComments(body)), maxExcerpt)
}

func withoutHTMLComments(body string) string {
	if !strings.Contains(body, "<!--") {
		return body
	}
	return codeOrComment.ReplaceAllStringFunc(body, func(part string) string {
		if strings.HasPrefix(part, "<!--") {
			return ""
		}
		return part
	})
}

// mentions returns the logins and org/slug teams that a body mentions.
func mentions(body string) []string {
	if !strings.Contains(body, "@") {
		return nil
	}
	var names []string
	for _, match := range mention.FindAllStringSubmatch(unnotified.ReplaceAllString(withoutHTMLComments(body), " "), 200) {
		names = append(names, strings.ToLower(strings.TrimRight(match[1], "_"))) // it may end an emphasis
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	// thanks matches the words of a comment that adds nothing, with any names that follow them.
	thanks = regexp.MustCompile(`(?i)\+1\b|\b(?:many )?(?:thanks?|thx|ty|cheers)(?: you)?(?: a lot| (?:so|very) much| again)?\b` +
		`(?:[ ,]+@[\w-]+)*`)
	emojiCode = regexp.MustCompile(`:(?:\+1|[a-z][a-z_]+):`)
	// command matches a line such as "/retest", "@dependabot rebase" or "bors r+".
	command = regexp.MustCompile(`(?i)^(?:/[a-z][\w-]*(?:\s.*)?|` +
		`@(?:dependabot|renovate|mergifyio|bors|rustbot|[\w-]+-(?:ro)?bot)\s.*|bors (?:r[+-]|try|merge))$`)
)

// isOnlyThanks reports whether a body says nothing but thanks, "+1" or an emoji.
func isOnlyThanks(body string) bool {
	const maxLength = 200
	text := strings.TrimSpace(withoutHTMLComments(body))
	if len(text) > maxLength {
		return false
	}
	rest := thanks.ReplaceAllString(emojiCode.ReplaceAllString(text, ""), "")
	saysMore := strings.ContainsFunc(rest, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '?' })
	hasEmoji := strings.ContainsFunc(rest, func(r rune) bool { return unicode.Is(unicode.So, r) })
	return !saysMore && (rest != text || hasEmoji)
}

// isOnlyCommands reports whether each line of a body is a command to a bot.
func isOnlyCommands(body string) bool {
	found := false
	for line := range strings.Lines(withoutHTMLComments(body)) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if !command.MatchString(line) {
			return false
		}
		found = true
	}
	return found
}
