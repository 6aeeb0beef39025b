package terminal

import "testing"

func TestOutsideTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\u009bb":        "a [2J b",
		"a\r\n\tb\u2028c\u2029d": "a   b c d",
		"a\u202eb":               "a b",
		"##[error]":              "## [error]",
		"naïve 👩\u200d💻":         "naïve 👩\u200d💻",
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}
