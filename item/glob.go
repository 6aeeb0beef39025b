package item

import (
	"slices"
	"strings"
	"unicode"
)

// Matches reports whether there are no patterns, or one matches one of the values.
// An empty value matches no pattern.
func Matches(patterns []string, values ...string) bool {
	if len(patterns) == 0 {
		return true
	}
	for _, value := range values {
		matches := func(pattern string) bool { return Glob(pattern, value) }
		if value != "" && slices.ContainsFunc(patterns, matches) {
			return true
		}
	}
	return false
}

// Glob matches in any letter case. A star stands for any text, slashes included,
// and nothing else is special: "dependabot[bot]" means what it says.
func Glob(pattern, value string) bool {
	pattern = strings.ToLower(NormalizeSpaces(pattern))
	value = strings.ToLower(NormalizeSpaces(value))
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return pattern == value
	}
	rest, found := strings.CutPrefix(value, pieces[0])
	if !found {
		return false
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		_, rest, found = strings.Cut(rest, piece)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// NormalizeSpaces returns text as a reader takes it: no-break and other Unicode spaces
// become plain ones, and characters without width are left out. Both come along
// unnoticed when text is copied from a web page or a chat.
func NormalizeSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		return r
	}, text)
}
