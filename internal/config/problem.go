package config

import (
	"cmp"
	"slices"
	"strings"
)

// A Problem is one thing wrong with the settings.
type Problem struct {
	Where string `json:"where,omitempty"` // "pager.toml:12" or a variable; empty if the key is missing
	Key   string `json:"key,omitempty"`
	Text  string `json:"text"` // what is wrong, and the fix

	line int
}

func (p Problem) String() string {
	parts := []string{p.Where, p.Key, p.Text}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": ")
}

// Problems is the error for settings that cannot be used. Its text has a line
// for each problem, those in the file first.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// sort orders the problems by line, and puts those that have no line last.
func (ps Problems) sort() {
	const last = maxFileBytes + 1 // later than any line
	slices.SortStableFunc(ps, func(a, b Problem) int { return cmp.Or(a.line, last) - cmp.Or(b.line, last) })
}
