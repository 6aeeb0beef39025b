package telegram

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A message keeps 100 entities of about 9.5 KB in all. A page leaves more than
// half of each to the text around it.
const (
	pageEntities = 40
	pageURLBytes = 3000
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
	if s.code = s.code && s.href == ""; s.code {
		return style{code: true}
	}
	return s
}

// apply returns h in this style, and how many entities that takes.
func (s style) apply(h HTML) (HTML, int) {
	entities := 0
	for _, t := range []struct {
		on  bool
		tag HTML
	}{{s.pre, "pre"}, {s.code, "code"}, {s.strike, "s"}, {s.italic, "i"}, {s.bold, "b"}} {
		if t.on {
			h, entities = wrap(t.tag, h), entities+1
		}
	}
	if s.href != "" {
		h, entities = Link(s.href, h), entities+1
	}
	return h, entities
}

// page is styled text on its way to HTML. Each character carries its own style,
// so the text can be cut and searched as a reader sees it, and the tags, made
// last, never nest illegally.
type page struct {
	limit  int
	text   []rune
	styles []style // one for each of text

	// What comes before the next character, if there is one.
	gap    int
	bullet string
}

// full reports whether more has been written than will be shown.
func (p *page) full() bool { return len(p.text) > p.limit+1 }

// skip ends the line with a gap. Gaps do not add up.
func (p *page) skip(gap int) { p.gap = max(p.gap, gap) }

// write adds running text, in which any run of white space is one space.
func (p *page) write(text string, s style) {
	for _, r := range clean(text) {
		if r != ' ' && r != '\n' {
			p.startLine()
			p.add(string(r), s.legal())
		} else if p.gap == 0 && len(p.text) > 0 && p.text[len(p.text)-1] != ' ' {
			p.add(" ", s.legal())
		}
	}
}

var blankLines = regexp.MustCompile(`\n(?: *\n)+`)

// pre adds a block of code.
func (p *page) pre(code string) {
	code = clean(strings.ReplaceAll(code, "\t", "    "))
	code = strings.TrimLeft(strings.TrimRight(blankLines.ReplaceAllString(code, "\n\n"), " \n"), "\n")
	if code != "" {
		p.skip(newLine)
		p.startLine()
		p.add(code, style{pre: true})
	}
}

// startLine adds the gap and bullet that are waiting.
func (p *page) startLine() {
	if p.gap > 0 && len(p.text) > 0 {
		p.trim()
		p.add(strings.Repeat("\n", p.gap), style{})
	}
	p.add(p.bullet, style{})
	p.gap, p.bullet = 0, ""
}

func (p *page) add(text string, s style) {
	for _, r := range text {
		p.text, p.styles = append(p.text, r), append(p.styles, s)
	}
}

// trim drops the space that the text may end with.
func (p *page) trim() {
	if last := len(p.text) - 1; last >= 0 && p.text[last] == ' ' {
		p.text, p.styles = p.text[:last], p.styles[:last]
	}
}

// html finishes the page.
func (p *page) html() HTML {
	p.trim()
	p.ration()
	// Joiners count as characters, and where they go depends on the cut.
	shown := p.cut(p.limit)
	for room := p.limit; len(shown.text) > max(p.limit, 0); shown = p.cut(room) {
		room -= len(shown.text) - p.limit
	}
	var out strings.Builder
	for from, to := range shown.runs() {
		h, _ := shown.styles[from].apply(HTML(escaper.Replace(string(shown.text[from:to]))))
		out.WriteString(string(h))
	}
	return HTML(out.String())
}

// ration takes the style from the runs that the page cannot afford.
func (p *page) ration() {
	entities, urlBytes := 0, 0
	for from, to := range p.runs() {
		s := p.styles[from]
		_, cost := s.apply("")
		if entities+cost > pageEntities || urlBytes+len(s.href) > pageURLBytes {
			clear(p.styles[from:to])
		} else {
			entities, urlBytes = entities+cost, urlBytes+len(s.href)
		}
	}
}

// cut returns the page cut to room characters, and then defused outside code.
func (p *page) cut(room int) *page {
	text := Cut(string(p.text), room)
	signs := liveSigns(text)
	shown := &page{}
	for at, i := 0, 0; at < len(text); i++ {
		r, size := utf8.DecodeRuneInString(text[at:])
		s := p.styles[i]
		shown.add(string(r), s)
		if _, live := slices.BinarySearch(signs, at); live && !s.code && !s.pre {
			shown.add(string(joiner), s)
		}
		at += size
	}
	return shown
}

// runs yields the bounds of each stretch of text in one style.
func (p *page) runs() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; from < len(p.styles); from = to {
			for to < len(p.styles) && p.styles[to] == p.styles[from] {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}
