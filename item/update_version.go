package item

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An UpdateSize says how far a dependency update moves the version.
type UpdateSize string

// The sizes.
const (
	SizeUnknown UpdateSize = ""
	SizeMinor   UpdateSize = "minor" // or a patch
	SizeMajor   UpdateSize = "major"
)

// WorstSize returns the size of several updates together. It is minor only if each is known to be.
func WorstSize(sizes []UpdateSize) UpdateSize {
	switch {
	case slices.Contains(sizes, SizeMajor):
		return SizeMajor
	case len(sizes) == 0, slices.Contains(sizes, SizeUnknown):
		return SizeUnknown
	default:
		return SizeMinor
	}
}

// SizeOf compares two versions, or two constraints such as "~> 3.12". Before 1.0 any release
// but a patch may break things, so the size of 0.3 to 0.4 is unknown.
func SizeOf(from, to string) UpdateSize {
	before, after := highestVersion(from), highestVersion(to)
	switch {
	case before == nil || after == nil || slices.Compare(after, before) <= 0:
		return SizeUnknown
	case after[0] > before[0]:
		return SizeMajor
	case after[0] == 0 && (after[1] != before[1] || after[1] == 0):
		return SizeUnknown
	default:
		return SizeMinor
	}
}

// versionNumbers matches the numbers at the start of a version. It does not match a hash,
// or a date without dots.
var versionNumbers = regexp.MustCompile(`^v?(\d{1,4})(?:$|[-+]|\.(\d+)(?:\.(\d+))?|\.[x*])`)

// highestVersion returns the major, minor and patch numbers of the highest version in a
// constraint, or nil if it has none.
func highestVersion(constraint string) (highest []int) {
	isOperator := func(r rune) bool { return strings.ContainsRune(" ,|<>=~^!", r) }
	for _, word := range strings.FieldsFunc(constraint, isOperator) {
		match := versionNumbers.FindStringSubmatch(word)
		if match == nil {
			continue
		}
		var numbers []int
		for _, digits := range match[1:] {
			n, _ := strconv.Atoi(digits) // a part that is missing counts as zero
			numbers = append(numbers, n)
		}
		if slices.Compare(numbers, highest) > 0 {
			highest = numbers
		}
	}
	return highest
}
