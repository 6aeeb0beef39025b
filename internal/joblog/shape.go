package joblog

import (
	"strings"
	"unicode"
)

// A shape is the way in which a line speaks of a failure.
type shape int

const (
	blank      shape = iota // nothing but signs
	noise                   // a test that passed, a warning, or a frame of a stack
	plain                   // anything else
	summary                 // says only that something failed: "exit code 1", "2 failed"
	complaint               // "Permission denied"
	comparison              // "expected 3, got 4"
	located                 // "cart.go:12:5: undefined: n"
	labelled                // "fatal: bad revision", "KeyError: 'price'"
	verdict                 // "FAIL: TestTotal"
	diagnostic              // labelled and located, or an annotation of the step
	shapes                  // how many there are
)

// A sign is a set of things that words and marks suggest about their line.
type sign uint16

const (
	passes sign = 1 << iota
	warns
	fails      // the word, in any case
	failsAloud // in capitals, or as a mark
	errs
	hasLabel // "error:", "KeyError:"
	complains
	compares
	exits
	counts // "2 failed"
	hasPlace
	hasClock // as in a line that a program under test has logged
)

func (s sign) has(anyOf sign) bool { return s&anyOf != 0 }

// wordSigns has the words that matter, in lower case.
var wordSigns = signsByWord(map[sign]string{
	passes: "ok pass passed skip skipped xfail xpass ignored",
	warns:  "warn warning warnings note hint help notice deprecated",
	fails:  "fail fails failed failing failure failures",
	errs:   "error errors err fatal panic panicked exception",
	complains: "cannot can't couldn't unable not no denied refused forbidden unauthorized rejected invalid illegal " +
		"missing unknown undefined unbound unresolved unexpected unsupported unrecognized mismatch conflict " +
		"timeout timed exceeded killed aborted fault overflow deadlock terminate uncaught unhandled must please",
	compares: "expected expect expecting want wanted got actual received assert assertion diff differ differs",
	exits:    "exit exited exiting",
})

func signsByWord(words map[sign]string) map[string]sign {
	signs := map[string]sign{}
	for s, list := range words {
		for word := range strings.FieldsSeq(list) {
			signs[word] = s
		}
	}
	return signs
}

// shapeOf tells a line's shape. It is called for every line, so it uses no regular expression.
func shapeOf(text string) shape {
	text = strings.TrimLeft(text, " \t")
	s, words := signsOf(text)
	switch {
	case words == 0 && !strings.ContainsFunc(text, isAlphanumeric):
		return blank
	case isFrame(text), s.has(passes) && !s.has(failsAloud|counts), s.has(warns):
		return noise
	case s.has(hasLabel) && s.has(hasPlace) && !s.has(hasClock):
		return diagnostic
	case isSummary(text, s, words):
		return summary
	case s.has(hasClock) && s.has(fails|errs|complains):
		return complaint
	case s.has(failsAloud):
		return verdict
	case s.has(hasLabel):
		return labelled
	case s.has(hasPlace) && !s.has(hasClock), isPointer(text), strings.HasPrefix(text, "+++ "): // the last is a diff's file
		return located
	case s.has(compares):
		return comparison
	case s.has(fails | errs | complains):
		return complaint
	default:
		return plain
	}
}

// annotationShape tells the shape of a message that the runner has marked as an error.
func annotationShape(message string) shape {
	switch {
	case strings.HasPrefix(message, "Process completed with exit code"), message == "The operation was canceled.":
		return blank // the card says as much
	case shapeOf(message) == summary:
		return summary
	default:
		return diagnostic
	}
}

// isPointer reports whether a line gives the place of the message above it, as in "--> src/cart.rs:12:5".
func isPointer(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, " "), "--> ") }

func isSummary(text string, s sign, words int) bool {
	isOnlyTheWord := s.has(fails|errs) && words <= 2 && text == strings.ToUpper(text) // "BUILD FAILED"
	isExitCode := s.has(exits) && !s.has(complains)
	return s.has(counts) || isOnlyTheWord || isExitCode
}

// isFrame reports whether a line is part of a stack trace, or says where code was included from.
func isFrame(text string) bool {
	if hasAnyPrefix(text, "at ", `File "`, "from ") {
		return !strings.Contains(text, ": ")
	}
	return strings.HasPrefix(text, "Traceback (") || strings.Contains(text, " +0x") || strings.Contains(text, "  required ")
}

// signsOf returns the signs in a line, and how many words it has.
func signsOf(text string) (s sign, words int) {
	switch {
	case hasAnyPrefix(text, "✓", "✔", "√"):
		s = passes
	case hasAnyPrefix(text, "✗", "✘", "✖", "✕", "×", "●", "❌", "not ok "):
		s = failsAloud
	}
	for start := 0; start < len(text); start++ {
		if text[start] == ':' || text[start] == '(' {
			s |= placeSign(text, start)
		}
		if !isLetter(text[start]) {
			continue
		}
		end := endOfWord(text, start)
		words++
		s |= wordSign(text[:start], text[start:end], text[end:], s)
		start = end - 1
	}
	return s, words
}

// endOfWord returns where the word at text[start] ends. "can't" is one word.
func endOfWord(text string, start int) int {
	end := start + 1
	for end < len(text) && (isLetter(text[end]) || strings.HasPrefix(text[end:], "'t")) {
		end++
	}
	return end
}

// wordSign returns what a word suggests, given the text around it and the signs before it.
func wordSign(before, word, after string, earlier sign) sign {
	isQualifiedException := isExceptionName(word) && !strings.HasSuffix(before, "/")
	if isPartOfName(before, after) && !isQualifiedException {
		return 0
	}
	s := lookUp(word)
	endsLabel := hasAnyPrefix(after, ":", "[", "]", "!", " [", " (", "  ")
	isLoud := word[len(word)-1] <= 'Z'
	followsProgram := word == "error" && strings.IndexByte(before, ' ') == len(before)-1 // "npm error"
	isLabel := endsLabel || isLoud || before == ""
	switch {
	case s == 0 && isExceptionName(word) && (endsLabel || after == "") && !strings.HasPrefix(after, "::"):
		return hasLabel
	case s == 0 && strings.HasSuffix(word, "Warning") && endsLabel && !earlier.has(hasLabel|failsAloud):
		return warns
	case word == "no" && !strings.HasPrefix(after, " such"):
		return 0
	case s.has(fails|errs) && endsWithCount(before), s.has(fails|errs) && startsWithCount(after):
		return counts
	case s.has(fails) && isLoud:
		return fails | failsAloud
	case s.has(errs) && (isLabel || followsProgram || word == "panicked" || isErrorCode(after)):
		return errs | hasLabel
	case s.has(passes) && !isLoud && before != "" && after != "": // in the middle of a sentence
		return 0
	case s.has(passes) && earlier.has(failsAloud|hasLabel|hasPlace):
		return 0
	case s.has(warns) && (earlier.has(hasLabel|failsAloud) || !isLabel):
		return 0
	default:
		return s
	}
}

// lookUp returns the sign of a word in any case.
func lookUp(word string) sign {
	var lower [12]byte
	if len(word) < 2 || len(word) > len(lower) {
		return 0
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	return wordSigns[string(lower[:len(word)])]
}

// isPartOfName reports whether a word is part of a path or an identifier, as in "src/error.go".
func isPartOfName(before, after string) bool {
	joinedBefore := before != "" && isJoiner(before[len(before)-1])
	joinedAfter := len(after) > 1 && isJoiner(after[0]) && isLetter(after[1])
	return joinedBefore || joinedAfter || strings.HasPrefix(after, "::") || strings.HasSuffix(before, "::")
}

func isJoiner(c byte) bool { return c == '/' || c == '_' || c == '-' || c == '.' || c == '\\' }

func isExceptionName(word string) bool {
	hasEnding := strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
	return hasEnding && !hasAnyPrefix(word, "Test", "test")
}

// isErrorCode reports whether text starts like " TS2322:".
func isErrorCode(text string) bool {
	code, _, found := strings.Cut(text[:min(len(text), 12)], ":")
	return found && code != "" && isDigit(code[len(code)-1])
}

// endsWithCount reports whether text ends with a number that stands alone, and a space.
func endsWithCount(text string) bool {
	rest := strings.TrimRight(strings.TrimSuffix(text, " "), "0123456789")
	return len(rest) < len(text)-1 && (rest == "" || rest[len(rest)-1] == ' ' || rest[len(rest)-1] == '(')
}

// startsWithCount reports whether text starts like ": 2," or "=2".
func startsWithCount(text string) bool {
	number := strings.TrimLeft(text, ":= ")
	rest := strings.TrimLeft(number, "0123456789")
	return len(rest) < len(number) && (rest == "" || rest[0] == ',' || rest[0] == ')' || text[0] == '=')
}

// placeSign looks at the colon or bracket at text[i]. It finds a place in a file, as in
// "cart.go:12", "Cart.cs(12,5)" and "build.sh: line 12", or a time of day.
func placeSign(text string, i int) sign {
	before, after := text[:i], strings.TrimPrefix(text[i+1:], "[")
	switch {
	case strings.HasPrefix(after, " line "):
		return hasPlace
	case after == "" || !isDigit(after[0]) || i == 0:
		return 0
	case isDigit(text[i-1]) && len(after) > 4 && after[2] == ':' && isDigit(after[3]) && isDigit(after[4]) && !hasExtension(before):
		return hasClock
	case hasExtension(before) && hasMessage(after):
		return hasPlace
	default:
		return 0
	}
}

// hasExtension reports whether text ends like a file's name, with a line's number or without.
func hasExtension(text string) bool {
	text = text[max(0, len(text)-14):]
	text = strings.TrimRight(text, "0123456789:")
	name := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
	return len(name) < len(text) && strings.HasSuffix(name, ".")
}

// hasMessage reports whether the numbers of a place are followed by a message.
func hasMessage(text string) bool {
	rest := strings.TrimLeft(text[:min(len(text), 20)], "0123456789:,)]")
	return strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, " in ")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// isAlphanumeric holds in any script. The words that matter are all in English, and so in ASCII.
func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
