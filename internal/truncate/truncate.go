// Package truncate shortens text to a limit. It imports only the standard library, so
// any package may use it. It promises no stable API.
package truncate

import "strings"

// Runes returns the first limit characters (code points) of text, and adds nothing.
// A result that is shorter than text is a copy, so it does not keep text in memory.
func Runes(text string, limit int) string {
	count := 0
	for offset := range text {
		if count == limit {
			return strings.Clone(text[:offset])
		}
		count++
	}
	return text
}

// Bytes cuts text after limit bytes, and adds an ellipsis if that left something out.
// The result is valid UTF-8: U+FFFD replaces invalid bytes and a character cut in two.
func Bytes(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
