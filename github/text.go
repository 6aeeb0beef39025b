package github

import (
	"regexp"
	"slices"
	"strings"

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
