package config

import (
	"fmt"
	"strings"

	"github.com/pager/pager/item"
)

// Trim takes spaces of any kind, and characters without width, off a value's ends.
func Trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return strings.TrimSpace(item.AsSeen(string(r))) == "" })
}

// hiddenIn describes the first character in s that is not what it looks like, or returns "".
func hiddenIn(s string) string {
	for _, r := range s {
		switch item.AsSeen(string(r)) {
		case string(r):
		case "":
			return fmt.Sprintf("an invisible character (%U)", r)
		default:
			return fmt.Sprintf("a no-break or other special space (%U)", r)
		}
	}
	return ""
}
