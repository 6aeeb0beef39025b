package markdown

import (
	"strings"
	"unicode"
)

// A builder collects the lines of a document.
type builder struct {
	// next describes the line that is being written, or else the one that the next text begins.
	next   Line
	bullet string // comes before the next text

	lines Document
	text  []byte // of the span that is being written
	style Style  // likewise
}

// write adds running text, in which any run of white space is one space.
func (b *builder) write(text string, style Style) {
	if !b.isInLine() {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if text == "" {
		return
	}
	if b.bullet != "" {
		b.next.Spans = append(b.next.Spans, Span{Text: b.bullet})
		b.next.Kind = max(b.next.Kind, ListItem)
		b.bullet = ""
	}
	if style != b.style {
		b.endSpan()
		b.style = style
	}
	for _, c := range []byte(text) {
		isSpace := c == ' ' || c == '\n' || c == '\t'
		if !isSpace {
			b.text = append(b.text, c)
		} else if !b.endsInSpace() {
			b.text = append(b.text, ' ')
		}
	}
}

func (b *builder) isInLine() bool { return len(b.text) > 0 || len(b.next.Spans) > 0 }

func (b *builder) endsInSpace() bool {
	if len(b.text) > 0 {
		return b.text[len(b.text)-1] == ' '
	}
	spans := b.next.Spans
	return len(spans) > 0 && strings.HasSuffix(spans[len(spans)-1].Text, " ")
}

func (b *builder) endSpan() {
	if len(b.text) == 0 {
		return
	}
	span := Span{Text: string(b.text), Style: b.style}
	if !span.Code && span.Text != span.Link {
		span.Text = Emoji(span.Text)
	}
	b.next.Spans = append(b.next.Spans, span)
	b.text = b.text[:0]
}

// endLine makes the next text begin a line.
func (b *builder) endLine() {
	b.endSpan()
	spans := b.next.Spans
	if len(spans) == 0 {
		return
	}
	last := &spans[len(spans)-1]
	last.Text = strings.TrimSuffix(last.Text, " ")
	if last.Text == "" {
		b.next.Spans = spans[:len(spans)-1]
	}
	b.lines = append(b.lines, b.next)
	b.next = Line{Quoted: b.next.Quoted, folded: b.next.folded}
}

// endParagraph also puts a blank line before the next text.
func (b *builder) endParagraph() {
	b.endLine()
	b.next.AfterBlank = true
}

// heading makes the next text begin a heading. Call endHeading after its text.
func (b *builder) heading(level int) {
	b.endLine()
	b.next.Kind = Heading
	b.next.level = level
}

func (b *builder) endHeading() {
	b.endLine()
	b.next.Kind = Prose // the heading may have been empty
}

// label adds a line that says what follows it.
func (b *builder) label(text string) {
	b.endLine()
	b.write(text, Style{Bold: true})
	b.endLine()
}

// codeBlock adds a block of code, with no more than one blank line in a row.
func (b *builder) codeBlock(code string) {
	var lines []string
	for line := range strings.Lines(code) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		followsCode := len(lines) > 0 && lines[len(lines)-1] != ""
		if line != "" || followsCode {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return
	}
	b.endLine()
	b.next.Kind = CodeBlock
	b.next.Spans = []Span{{Text: strings.TrimSuffix(strings.Join(lines, "\n"), "\n"), Style: Style{Code: true}}}
	b.endLine()
}

func (b *builder) finish() Document {
	b.endLine()
	return b.lines
}
