package markdown

import (
	"slices"
	"strings"
)

// maxMentions is far more names than GitHub notifies for one comment.
const maxMentions = 200

// Mentions returns the logins and org/slug teams that the text mentions, sorted and in lower
// case. Code, links and quotations mention nobody, and neither does the name of a package.
func (d Document) Mentions() []string {
	var names []string
	for _, line := range d {
		for _, span := range line.Spans {
			if !line.Quoted && !span.Code && span.Link == "" && strings.Contains(span.Text, "@") {
				names = append(names, mentionsIn(span.Text)...)
			}
		}
	}
	names = names[:min(len(names), maxMentions)]
	slices.Sort(names)
	return slices.Compact(names)
}

func mentionsIn(text string) (names []string) {
	previousWord := ""
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		isURL := strings.Contains(word, "://")
		for at := range len(word) {
			if word[at] != '@' || isURL {
				continue
			}
			before := word[:at]
			name, after := cutName(word[at+1:])
			if isMention(before, name, after) && !isPackage(previousWord, before, name) {
				names = append(names, name)
			}
		}
		previousWord = word
	}
	return names
}

// cutName cuts text after the login or the org/slug that it begins with.
func cutName(text string) (name, after string) {
	end := 0
	hasSlash := false
	for ; end < len(text); end++ {
		beginsSlug := text[end] == '/' && !hasSlash && startsWithWord(text[end+1:])
		if !isWordByte(text[end]) && text[end] != '-' && !beginsSlug {
			break
		}
		hasSlash = hasSlash || beginsSlug
	}
	return strings.TrimRight(text[:end], "_"), text[end:]
}

func startsWithWord(text string) bool { return text != "" && isWordByte(text[0]) }

// isMention reports whether a name stands by itself, unlike those in "me@example.com",
// "a/@b", "@example.com", "@acme/ui/button" and "@acme/ui@2".
func isMention(before, name, after string) bool {
	if name == "" || name[0] == '-' || name[0] == '_' {
		return false
	}
	continuesSomething := endsInWord(before) || strings.HasSuffix(before, "/") || strings.HasSuffix(before, "@")
	goesOn := after != "" && strings.ContainsAny(after[:1], "./@") && startsWithWord(after[1:])
	return !continuesSomething && !goesOn
}

// isPackage reports whether an org/slug is used as a package's name: it is in quotes, or
// follows a word such as "install".
func isPackage(previousWord, before, name string) bool {
	if !strings.Contains(name, "/") {
		return false
	}
	isInQuotes := strings.TrimRight(before, `'"‘“`) != before
	return isInQuotes || slices.Contains([]string{"install", "import", "module", "package", "dependency"}, previousWord)
}
