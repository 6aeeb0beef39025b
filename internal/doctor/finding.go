package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Note    Level = "note"    // pager works, but could work better
	Problem Level = "problem" // something will be missed, or will fail
)

// A Finding is the outcome of one check. It holds no secret, but may quote outside text.
type Finding struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"` // empty only for OK
}

// Findings are in the order of the checks.
type Findings []Finding

// Problems counts the findings that are problems.
func (fs Findings) Problems() int {
	return len(slices.DeleteFunc(slices.Clone(fs), func(f Finding) bool { return f.Level != Problem }))
}

func (fs *Findings) ok(format string, args ...any) {
	*fs = append(*fs, Finding{Level: OK, Text: fmt.Sprintf(format, args...)})
}

func (fs *Findings) add(level Level, text, fix string) {
	*fs = append(*fs, Finding{Level: level, Text: text, Fix: fix})
}

// addSentence adds a problem from config or health, which word theirs as
// "what is wrong; the fix". One without a semicolon gets the default fix.
func (fs *Findings) addSentence(level Level, sentence, defaultFix string) {
	if i := strings.LastIndex(sentence, "; "); i >= 0 {
		fs.add(level, sentence[:i], sentence[i+2:])
	} else {
		fs.add(level, sentence, defaultFix)
	}
}

// listSome lists the first few names, and counts the rest.
func listSome(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
