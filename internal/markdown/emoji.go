package markdown

import (
	"strings"

	"github.com/yuin/goldmark-emoji/definition"
)

// Emoji replaces GitHub's shortcodes, such as ":bug:", with their emoji. It leaves
// those that are only a picture, and those inside a word, as in "12:100:45".
func Emoji(text string) string {
	if strings.Count(text, ":") < 2 {
		return text
	}
	var b strings.Builder
	parts := strings.Split(text, ":")
	b.WriteString(parts[0])
	for i := 1; i < len(parts); i++ {
		emoji, known := definition.Github().Get(parts[i])
		isClosed := i+1 < len(parts)
		if known && isClosed && emoji.IsUnicode() && !endsInWord(b.String()) {
			b.WriteString(string(emoji.Unicode))
			i++
		} else {
			b.WriteString(":")
		}
		b.WriteString(parts[i])
	}
	return b.String()
}

// endsInWord reports whether text ends in an ASCII letter, a digit or an underscore.
func endsInWord(text string) bool { return text != "" && isWordByte(text[len(text)-1]) }

func isWordByte(c byte) bool {
	isLetter := (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
	return isLetter || (c >= '0' && c <= '9') || c == '_'
}
