package fakegram

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// detectors find the entities that Telegram recognises in any text. A match does
// not count if it is next to a letter, a digit, an underscore or one of neighbours.
var detectors = []struct {
	kind       string
	pattern    *regexp.Regexp
	neighbours string
}{
	{kind: "mention", pattern: regexp.MustCompile(`@\w{2,32}`)},
	{kind: "bot_command", pattern: regexp.MustCompile(`/\w{1,64}(?:@\w{3,32})?`), neighbours: "/<>"},
	{kind: "hashtag", pattern: regexp.MustCompile(`#[\d_]*\pL[\pL\d_]*`)},
	{kind: "email", pattern: regexp.MustCompile(`[\w.+-]*\w@(?:[[:alnum:]-]+\.)+[[:alpha:]]{2,}`)},
	{kind: "url", pattern: regexp.MustCompile(`(?i:https?)://(?:[\pL\pN-]+\.)+\pL{2,}(?::\d+)?` +
		`(?:[/?#](?:[^\s\pZ<>"«»\x{2016}-\x{206f}]*[^\s\pZ<>"«»\x{2016}-\x{206f}.:;,('?!` + "`" + `])?)?`)},
}

// detect returns the entities that Telegram recognises in text. Of two that overlap,
// only the earlier counts. One that overlaps code or a link does not count.
func detect(text string, formatting []span) []span {
	var found []span
	for _, d := range detectors {
		for _, m := range d.pattern.FindAllStringIndex(text, -1) {
			before, _ := utf8.DecodeLastRuneInString(text[:m[0]])
			after, _ := utf8.DecodeRuneInString(text[m[1]:])
			if !continuesWord(before, d.neighbours) && !continuesWord(after, d.neighbours) {
				found = append(found, span{kind: d.kind, from: m[0], to: m[1]})
			}
		}
	}
	slices.SortStableFunc(found, byPosition)
	var kept []span
	end := 0
	for _, s := range found {
		if s.from < end {
			continue
		}
		end = s.to
		if !slices.ContainsFunc(formatting, func(f span) bool { return f.isCodeOrLink() && f.from < s.to && s.from < f.to }) {
			kept = append(kept, s)
		}
	}
	return kept
}

func continuesWord(r rune, neighbours string) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune(neighbours, r)
}
