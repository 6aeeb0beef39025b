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

// prefixesOf returns, for each typed word, how the words that match it begin. A number must
// match whole, so that #12 does not find #120.
func prefixesOf(text string) []string {
	prefixes := wordsOf(text)
	for i, w := range prefixes {
		if isNumber := strings.Trim(w, "0123456789") == ""; isNumber {
			prefixes[i] += endOfName
		}
	}
	return prefixes
}

// hasWords reports whether the entry has a word for each of the prefixes.
func (e entry) hasWords(prefixes []string) bool {
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(e.Words, func(w string) bool { return strings.HasPrefix(w+endOfName, prefix) }) {
			return false
		}
	}
	return true
}
