package item

import (
	"strings"
	"unicode"
)

// AsSeen returns text as a reader takes it: no-break and other Unicode spaces
// become plain ones, and characters without width are left out. Both come along
// unnoticed when text is copied from a web page or a chat.
func AsSeen(text string) string {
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
