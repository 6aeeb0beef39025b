package config

import (
	"fmt"
	"strings"

	"github.com/pager/pager/item"
)

// Trim removes spaces of any kind, and invisible characters, from both ends of a value.
func Trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return strings.TrimSpace(item.NormalizeSpaces(string(r))) == "" })
}

// describeHiddenChar describes the first invisible character or special space
// in s. It returns "" if there is none.
func describeHiddenChar(s string) string {
	for _, r := range s {
		seen := item.NormalizeSpaces(string(r))
		if seen == "" {
			return fmt.Sprintf("an invisible character (%U)", r)
		}
		if seen != string(r) {
			return fmt.Sprintf("a no-break or other special space (%U)", r)
		}
	}
	return ""
}
