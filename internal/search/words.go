package search

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxWords     = 128 // of one text; a title on GitHub has 256 characters at most
	maxWordRunes = 32
)

// word matches a run of letters and digits. Chinese, Japanese and Thai have no spaces between
// their words, so there it matches each character by itself.
var word = regexp.MustCompile(`[` + unspaced + `]|[^` + unspaced + `\pZ\pP\pS\pC]+`)

const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}`

// wordsOf returns the different words of a text, in lower case and sorted.
func wordsOf(text string) []string {
	found := word.FindAllString(strings.ToLower(text), maxWords)
	for i, w := range found {
		if runes := []rune(w); len(runes) > maxWordRunes {
			found[i] = string(runes[:maxWordRunes])
		}
	}
	return sortedSet(found)
}

// hasWords reports whether each of the typed words begins one of the entry's.
func (e entry) hasWords(typed []string) bool {
	for _, start := range typed {
		if !slices.ContainsFunc(e.Words, func(w string) bool { return strings.HasPrefix(w, start) }) {
			return false
		}
	}
	return true
}
