package fakegram

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// detectors are the things that Telegram finds in any text. A match does not
// count next to a letter, a digit, an underscore or one of its neighbours.
var detectors = []struct {
	kind       string
	pattern    *regexp.Regexp
	neighbours string
}{
	{"mention", regexp.MustCompile(`@\w{2,32}`), ""},
	{"bot_command", regexp.MustCompile(`/\w{1,64}(?:@\w{3,32})?`), "/<>"},
	{"hashtag", regexp.MustCompile(`#[\d_]*\pL[\pL\d_]*`), ""},
	{"email", regexp.MustCompile(`[\w.+-]*\w@(?:[[:alnum:]-]+\.)+[[:alpha:]]{2,}`), ""},
	{"url", regexp.MustCompile(`(?i:https?)://(?:[\pL\pN-]+\.)+\pL{2,}(?::\d+)?` +
		`(?:[/?#](?:[^\s\pZ<>"«»\x{2016}-\x{206f}]*[^\s\pZ<>"«»\x{2016}-\x{206f}.:;,('?!` + "`" + `])?)?`), ""},
}

// detect returns what Telegram finds in text. Of two finds that overlap, the
// earlier counts; one that touches code or a link does not.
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
