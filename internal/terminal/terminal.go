// Package terminal makes outside text safe to print. It imports only the standard
// library, so any package may use it. It promises no stable API.
package terminal

import (
	"strings"
	"unicode"
)

// Printable turns control codes, line breaks and direction overrides into spaces, so
// that the text cannot move the cursor, start a line or reorder one. It also breaks
// up "##[", which GitHub Actions obeys as a command even in the middle of a line.
func Printable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
	return strings.ReplaceAll(text, "##[", "## [")
}
