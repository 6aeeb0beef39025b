// Package markdown reads GitHub's Markdown, with the HTML that GitHub allows in it.
//
// [Parse] turns a text into a [Document]: the lines that a reader sees. The excerpt that
// pager stores, the mentions and a card's markup all come from that document, so they agree
// on what is code, a link or a quotation. Any text takes time linear in its length.
//
// The package promises no stable API.
package markdown

import (
	"strings"

	"github.com/yuin/goldmark/text"

	"github.com/pager/pager/internal/truncate"
)

// maxSource is the most characters that GitHub takes in a comment.
const maxSource = 65536

// A Document is a text as its reader sees it.
type Document []Line

// A Line is one line of text, or one whole block of code. It is never empty.
type Line struct {
	Spans      []Span
	Kind       Kind
	AfterBlank bool // a blank line comes before it
	Quoted     bool // it is in a quotation

	folded bool // it is in a <details> that is closed
	level  int  // of a heading, from 1 to 6
}

// A Kind is a sort of line.
type Kind int

// The kinds of line.
const (
	Prose Kind = iota
	Heading
	CodeBlock // it has one span, which may hold newlines
	ListItem
	EmptyBox
	TickedBox
)

// A Span is text in one style.
type Span struct {
	Text string
	Style
}

// A Style is how text looks.
type Style struct {
	Bold, Italic, Strike, Code bool
	Link                       string // its target, which may be of any scheme
}

// Parse reads a text. Comments are left out, and so are links that unsubscribe from GitHub's
// e-mails. Tags that GitHub does not allow stay as text, as in Vec<T>. An image becomes a link.
func Parse(src string) Document {
	if src == "" {
		return nil
	}
	src = strings.ReplaceAll(truncate.Runes(src, maxSource), "\r\n", "\n")
	c := converter{source: []byte(withoutUnsubscribeLinks(src))}
	c.children(gitHubParser().Parse(text.NewReader(c.source)), Style{})
	return c.out.finish()
}

// ParseComment is [Parse] for a text that may have been sent by e-mail. It leaves out
// the e-mail's quoted message and signature.
func ParseComment(src string) Document {
	return Parse(withoutQuotedEmail(truncate.Runes(src, maxSource)))
}

// Text returns the line without its styles.
func (l Line) Text() string {
	if len(l.Spans) == 1 {
		return l.Spans[0].Text
	}
	var b strings.Builder
	for _, span := range l.Spans {
		b.WriteString(span.Text)
	}
	return b.String()
}

// UnquotedText returns the lines that are not in a quotation, without their styles.
func (d Document) UnquotedText() string {
	var lines []string
	for _, line := range d {
		if !line.Quoted {
			lines = append(lines, line.Text())
		}
	}
	return strings.Join(lines, "\n")
}
