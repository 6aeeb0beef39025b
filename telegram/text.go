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
	joiner   = '\u2060' // WORD JOINER: invisible, and it ends a name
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

// clean makes text valid UTF-8 and removes control characters, including
// those that reorder text.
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

// breakMentions puts a joiner after each @ or / that would start a mention or a command,
// so that Telegram shows it as mere text.
func breakMentions(text string) string {
	var b strings.Builder
	from := 0
	for _, at := range mentionSigns(text) {
		b.WriteString(text[from : at+1])
		b.WriteRune(joiner)
		from = at + 1
	}
	return b.String() + text[from:]
}

// signOrURL matches an @ or a / with the name that follows it. It also matches whole URLs,
// so that the signs in them are skipped: Telegram looks for no mentions there.
var signOrURL = regexp.MustCompile(`[@/]\w+|(?:^|[ \n(<"])` +
	`https?://(?:[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?\.){1,8}[a-z]{2,24}/[!#-;=?-~\pL\pN]*`)

// mentionSigns returns the offset of each @ and / in text at which Telegram would
// detect a mention or a command.
func mentionSigns(text string) []int {
	var signs []int
	for _, match := range signOrURL.FindAllStringIndex(text, -1) {
		at, end := match[0], match[1]
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if inWord(before) || inWord(after) {
			continue
		}
		nameLength := end - at - 1
		isMention := text[at] == '@' && nameLength >= 2 && nameLength <= 32
		isCommand := text[at] == '/' && nameLength <= 64 && !inPath(before) && !inPath(after)
		if isMention || isCommand {
			signs = append(signs, at)
		}
	}
	return signs
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }
func inPath(r rune) bool { return r == '/' || r == '<' || r == '>' }
