package telegram

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A message keeps 100 entities of about 9.5 KB in all. A styledText takes a share that
// grows with its length, and leaves more than half of each to the text around it.
const (
	minEntities, maxEntities = 10, 40
	minURLBytes, maxURLBytes = maxURL, 3000
	charactersPerEntity      = 40
)

// style is how a character looks.
type style struct {
	bold, italic, strike, code, pre bool
	href                            string
}

// linked returns s as a link to target, if Telegram takes that.
func (s style) linked(target string) style {
	if target != "" && linkable(target) {
		s.href = target
	}
	return s
}

// legal drops what Telegram cannot combine: code takes no other style, and a
// link holds no code.
func (s style) legal() style {
	if s.code && s.href == "" {
		return style{code: true}
	}
	s.code = false
	return s
}

// apply returns h in this style, and how many entities that takes.
func (s style) apply(h HTML) (HTML, int) {
	entities := 0
	wrapIf := func(on bool, tag HTML) {
		if on {
			h = wrap(tag, h)
			entities++
		}
	}
	wrapIf(s.pre, "pre")
	wrapIf(s.code, "code")
	wrapIf(s.strike, "s")
	wrapIf(s.italic, "i")
	wrapIf(s.bold, "b")
	if s.href != "" {
		h = Link(s.href, h)
		entities++
	}
	return h, entities
}

// styledText is text on its way to HTML. Each character carries its own style,
// so the text can be cut and searched as a reader sees it, and the tags, made
// last, never nest illegally.
type styledText struct {
	text   []rune
	styles []style // one for each of text
}

func (t *styledText) add(text string, s style) {
	for _, r := range text {
		t.text = append(t.text, r)
		t.styles = append(t.styles, s)
	}
}

// slice returns a part of the text, without the blank lines and spaces at its ends.
func (t styledText) slice(from, to int) styledText {
	isIndent := func(i int) bool { return t.text[i] == ' ' && t.styles[i].pre }
	for from < to && unicode.IsSpace(t.text[from]) && !isIndent(from) {
		from++
	}
	for from < to && unicode.IsSpace(t.text[to-1]) {
		to--
	}
	return styledText{text: t.text[from:to], styles: t.styles[from:to]}
}

// endOfRows returns where the text has filled some rows of a phone, or its length if it fits.
// That is between two words, unless a word is longer than a row.
func (t styledText) endOfRows(rows int) int {
	end := 0
	for range rows {
		rest := t.text[end:]
		row := rest[:min(len(rest), phoneColumns+1)]
		length := slices.Index(row, '\n')
		if length < 0 && len(rest) <= phoneColumns {
			return len(t.text)
		}
		if length < 0 {
			length = wrapAt(row)
		}
		end += length + 1
	}
	return end
}

// wrapAt returns the index of the last character that stays in a row which is too long.
func wrapAt(row []rune) int {
	for i, r := range slices.Backward(row) {
		if r == ' ' {
			return i
		}
	}
	return len(row) - 1
}

// fitted returns the text within limit characters, and with nothing that Telegram would
// take for a mention or a command.
func (t styledText) fitted(limit int) styledText {
	// Joiners count as characters, and how many there are depends on the cut. So cut shorter until it fits.
	length := limit
	shown := t.cut(length)
	for len(shown.text) > max(limit, 0) {
		length -= len(shown.text) - limit
		shown = t.cut(length)
	}
	return shown
}

func (t styledText) html() HTML {
	var out strings.Builder
	for from, to := range t.runs() {
		h, _ := t.styles[from].apply(HTML(escaper.Replace(string(t.text[from:to]))))
		out.WriteString(string(h))
	}
	return HTML(out.String())
}

// limitEntities removes the style from the runs that exceed the share of a text of limit characters.
func (t styledText) limitEntities(limit int) {
	entities := min(max(limit/charactersPerEntity, minEntities), maxEntities)
	urlBytes := min(max(2*limit, minURLBytes), maxURLBytes)
	for from, to := range t.runs() {
		s := t.styles[from]
		_, cost := s.apply("")
		if cost > entities || len(s.href) > urlBytes {
			clear(t.styles[from:to])
		} else {
			entities -= cost
			urlBytes -= len(s.href)
		}
	}
}

// cut returns the text cut to length characters, with joiners added as by breakMentions,
// except in code.
func (t styledText) cut(length int) styledText {
	text := Cut(string(t.text), length)
	signs := mentionSigns(text)
	var shown styledText
	for at, i := 0, 0; at < len(text); i++ {
		r, size := utf8.DecodeRuneInString(text[at:])
		s := t.styles[i]
		shown.add(string(r), s)
		_, isSign := slices.BinarySearch(signs, at)
		if isSign && !s.code && !s.pre {
			shown.add(string(joiner), s)
		}
		at += size
	}
	return shown
}

// runs yields the bounds of each stretch of text in one style.
func (t styledText) runs() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; from < len(t.styles); from = to {
			for to < len(t.styles) && t.styles[to] == t.styles[from] {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}
