package github

import (
	"regexp"
	"slices"
	"strings"
)

// keptText is how much of a body is stored: more than a card shows, since links
// and markup take room without showing.
const keptText = 1500

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?(-->|$)`)
	// GitHub notifies nobody for a name in code, and a quoted mention is not a new one.
	unspoken = regexp.MustCompile("(?sm)```.*?(```|\\z)|`[^`\n]*`|^ *>[^\n]*")
	mention  = regexp.MustCompile(`(?:^|[^\w@/])@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)`)
)

// excerpt returns the start of a body, without its template's comments.
func excerpt(body string) string { return cut(strings.TrimSpace(uncommented(body)), keptText) }

func uncommented(body string) string {
	if !strings.Contains(body, "<!--") {
		return body
	}
	return htmlComment.ReplaceAllString(body, "")
}

// mentions returns the logins and org/slug teams that a body mentions.
func mentions(body string) []string {
	if !strings.Contains(body, "@") {
		return nil
	}
	var names []string
	for _, match := range mention.FindAllStringSubmatch(unspoken.ReplaceAllString(uncommented(body), " "), 200) {
		names = append(names, strings.ToLower(match[1]))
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
