package telegram

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A message keeps 100 entities of about 9.5 KB in all. A styledText leaves
// more than half of each to the text around it.
const (
	maxEntities = 40
	maxURLBytes = 3000
)

// The gaps between lines, in newlines.
const (
	newLine   = 1
	blankLine = 2
)

// style is how a character looks.
type style struct {
	bold, italic, strike, code, pre bool
	href                            string
}

// linked returns s as a link to target, unless it is a link already.
func (s style) linked(target string) style {
	if s.href == "" && linkable(target) {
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
	limit  int // of visible characters
	text   []rune
	styles []style // one for each of text

	// What comes before the next character, if there is one.
	gap    int
	bullet string
}

// full reports whether more has been written than will be shown.
func (t *styledText) full() bool { return len(t.text) > t.limit+1 }

// endLine puts a gap before the next character. Of two gaps in a row, the larger counts.
func (t *styledText) endLine(gap int) { t.gap = max(t.gap, gap) }

// write adds running text, in which any run of white space is one space.
func (t *styledText) write(text string, s style) {
	for _, r := range clean(text) {
		if r != ' ' && r != '\n' {
			t.startLine()
			t.add(string(r), s.legal())
		} else if t.gap == 0 && len(t.text) > 0 && t.text[len(t.text)-1] != ' ' {
			t.add(" ", s.legal())
		}
	}
}

var blankLines = regexp.MustCompile(`\n(?: *\n)+`)

// pre adds a block of code.
func (t *styledText) pre(code string) {
	code = clean(strings.ReplaceAll(code, "\t", "    "))
	code = blankLines.ReplaceAllString(code, "\n\n")
	code = strings.TrimLeft(strings.TrimRight(code, " \n"), "\n")
	if code != "" {
		t.endLine(newLine)
		t.startLine()
		t.add(code, style{pre: true})
	}
}

// startLine adds the gap and bullet that are waiting.
func (t *styledText) startLine() {
	if t.gap > 0 && len(t.text) > 0 {
		t.trim()
		t.add(strings.Repeat("\n", t.gap), style{})
	}
	t.add(t.bullet, style{})
	t.gap = 0
	t.bullet = ""
}

func (t *styledText) add(text string, s style) {
	for _, r := range text {
		t.text = append(t.text, r)
		t.styles = append(t.styles, s)
	}
}

// trim drops the space that the text may end with.
func (t *styledText) trim() {
	if last := len(t.text) - 1; last >= 0 && t.text[last] == ' ' {
		t.text = t.text[:last]
		t.styles = t.styles[:last]
	}
}

// html returns the text as HTML, cut to its limit.
func (t *styledText) html() HTML {
	t.trim()
	t.limitEntities()
	// Joiners count as characters, and how many there are depends on the cut. So cut shorter until it fits.
	length := t.limit
	shown := t.cut(length)
	for len(shown.text) > max(t.limit, 0) {
		length -= len(shown.text) - t.limit
		shown = t.cut(length)
	}
	var out strings.Builder
	for from, to := range shown.runs() {
		h, _ := shown.styles[from].apply(HTML(escaper.Replace(string(shown.text[from:to]))))
		out.WriteString(string(h))
	}
	return HTML(out.String())
}

// limitEntities removes the style from the runs that would exceed maxEntities or maxURLBytes.
func (t *styledText) limitEntities() {
	entities, urlBytes := 0, 0
	for from, to := range t.runs() {
		s := t.styles[from]
		_, cost := s.apply("")
		if entities+cost > maxEntities || urlBytes+len(s.href) > maxURLBytes {
			clear(t.styles[from:to])
		} else {
			entities += cost
			urlBytes += len(s.href)
		}
	}
}

// cut returns the text cut to length characters, with joiners added as by breakMentions,
// except in code.
func (t *styledText) cut(length int) *styledText {
	text := Cut(string(t.text), length)
	signs := mentionSigns(text)
	shown := &styledText{}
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
func (t *styledText) runs() iter.Seq2[int, int] {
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
