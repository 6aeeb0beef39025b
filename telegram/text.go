package telegram

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/pager/pager/internal/truncate"
)

const (
	ellipsis = "…"
	joiner   = '\u2060' // invisible, and no part of a name
)

// Cut returns text if it has at most limit characters (code points), and
// otherwise its start and an ellipsis, at most limit together. It cuts between
// graphemes, so a flag or an accented letter stays whole, unless not even the
// first one fits.
func Cut(text string, limit int) string {
	if limit <= 0 {
		return ""
	}
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	fits := truncate.Runes(text, limit-1) // the ellipsis is a character too
	end := 0
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		_, graphemeEnd := graphemes.Positions()
		if graphemeEnd > len(fits) {
			break
		}
		end = graphemeEnd
	}
	if end == 0 {
		return fits + ellipsis
	}
	return strings.TrimRightFunc(text[:end], unicode.IsSpace) + ellipsis
}

// clean makes text valid UTF-8 and removes what could disguise it.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\n', '\u2028', '\u2029':
			return '\n'
		case '\t':
			return ' '
		case '\u030a', '\u0333', '\u033f': // Telegram drops these, which could join a sign to a name
			return -1
		}
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

// defuse puts a joiner after each sign that would start a mention or a command.
func defuse(text string) string {
	var b strings.Builder
	from := 0
	for _, at := range liveSigns(text) {
		b.WriteString(text[from : at+1])
		b.WriteRune(joiner)
		from = at + 1
	}
	return b.String() + text[from:]
}

// signOrURL matches a sign with its name, or a URL that Telegram is sure to
// take as one, in which it looks for nothing else.
var signOrURL = regexp.MustCompile(`[@/]\w+|(?:^|[ \n(<"])` +
	`https?://(?:[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?\.){1,8}[a-z]{2,24}/[!#-;=?-~\pL\pN]*`)

// liveSigns returns the offset of each @ and / in text at which Telegram would
// detect a mention or a command.
func liveSigns(text string) []int {
	var signs []int
	for _, match := range signOrURL.FindAllStringIndex(text, -1) {
		at, end := match[0], match[1]
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if inWord(before) || inWord(after) {
			continue
		}
		switch name := end - at - 1; {
		case text[at] == '@' && name >= 2 && name <= 32,
			text[at] == '/' && name <= 64 && !inPath(before) && !inPath(after):
			signs = append(signs, at)
		}
	}
	return signs
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }
func inPath(r rune) bool { return r == '/' || r == '<' || r == '>' }
