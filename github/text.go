package github

import (
	"regexp"
	"slices"
	"strings"
)

// maxExcerpt is how much of a body is stored: more than a card shows, since links
// and markup take room without showing.
const maxExcerpt = 1500

// maxTitle is the longest title that GitHub takes.
const maxTitle = 256

// Patterns for the parts of a body. Of two that overlap, the one that begins first holds.
const (
	codeSpan    = "```[^\n]*?```|``[^\n]*?``|`[^`\n]*`"
	lineStart   = `^[ \t]*(?:[-*+] +|\d+\. +)?`
	codeBlock   = lineStart + "```[^`\n]*$.*?(?:```|\\z)|" + lineStart + `~~~.*?(?:~~~|\z)`
	htmlComment = `<!--.*?(?:-->|\z)`
)

var (
	codeOrComment = regexp.MustCompile("(?sm)" + codeBlock + "|" + codeSpan + "|" + htmlComment)
	// GitHub notifies nobody for a name in code, and a quoted mention is not a new one.
	unnotified = regexp.MustCompile("(?sm)" + codeBlock + "|" + codeSpan + `|<pre>.*?(?:</pre>|\z)|<code>[^<]*</code>|^ *>[^\n]*`)
	mention    = regexp.MustCompile(`(?:^|[^\w@/])_*@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)`)
)

// excerpt returns the start of a body, without its template's comments.
func excerpt(body string) string {
	return cut(strings.TrimSpace(withoutHTMLComments(body)), maxExcerpt)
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

// cut returns at most limit characters of s.
func cut(s string, limit int) string {
	for i := range s {
		if limit == 0 {
			return strings.Clone(s[:i])
		}
		limit--
	}
	return s
}
