package markdown

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/pager/pager/internal/truncate"
)

// maxLink is the length in bytes of the longest link that is kept.
const maxLink = 1024

// A converter walks goldmark's tree, and writes it out as lines.
type converter struct {
	source []byte
	out    builder
	tags   openTags

	lists      int  // how many are open
	quotations int  // likewise
	inTable    bool // a code span in a table has its pipes escaped
}

func (c *converter) children(parent ast.Node, s Style) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Type() == ast.TypeInline {
			c.inline(n, s)
		} else {
			c.block(n, s)
		}
	}
}

func (c *converter) block(node ast.Node, s Style) {
	switch n := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		c.paragraph(n, s)
	case *ast.Heading:
		c.out.heading(n.Level)
		c.children(n, s)
		c.out.endHeading()
	case *ast.Blockquote:
		c.blockquote(n, s)
	case *ast.List:
		c.list(n, s)
	case *ast.FencedCodeBlock:
		c.fencedCode(n)
	case *ast.CodeBlock:
		c.out.codeBlock(string(n.Lines().Value(c.source)))
		c.endBlock()
	case *ast.HTMLBlock:
		c.htmlBlock(n, s)
	case *gfm.Table:
		c.table(n, s)
	default:
		c.endBlock()
	}
}

// endBlock leaves a blank line, except in a list.
func (c *converter) endBlock() {
	if c.lists > 0 {
		c.out.endLine()
	} else {
		c.out.endParagraph()
	}
}

func (c *converter) paragraph(n ast.Node, s Style) {
	c.children(n, s)
	c.tags.style = Style{} // a tag that is never closed ends with its paragraph
	c.endBlock()
}

// alertLabels has the label of each of GitHub's alert boxes.
var alertLabels = map[string]string{
	"[!NOTE]": "ℹ️ Note", "[!TIP]": "💡 Tip", "[!IMPORTANT]": "❗ Important", "[!WARNING]": "⚠️ Warning", "[!CAUTION]": "🛑 Caution",
}

// blockquote writes a quotation, or an alert box, which holds the author's own words.
func (c *converter) blockquote(n *ast.Blockquote, s Style) {
	c.out.endLine()
	if label := alertLabels[strings.ToUpper(c.firstLine(n))]; label != "" {
		removeFirstLine(n.FirstChild())
		c.out.label(label)
		c.children(n, s)
		return
	}
	c.quotations++
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		c.out.next.Quoted = true
		c.block(child, s)
	}
	c.quotations--
	c.endBlock()
	c.out.next.Quoted = c.isQuoting()
}

func (c *converter) isQuoting() bool { return c.quotations+c.tags.quotations > 0 }

// firstLine returns the source of the line that a quotation's text begins with.
func (c *converter) firstLine(n *ast.Blockquote) string {
	paragraph, ok := n.FirstChild().(*ast.Paragraph)
	if !ok || paragraph.Lines().Len() == 0 {
		return ""
	}
	line := paragraph.Lines().At(0)
	return strings.TrimSpace(string(line.Value(c.source)))
}

func removeFirstLine(paragraph ast.Node) {
	for n := paragraph.FirstChild(); n != nil; n = paragraph.FirstChild() {
		paragraph.RemoveChild(paragraph, n)
		if text, ok := n.(*ast.Text); ok && endsLine(text) {
			return
		}
	}
}

// endsLine counts both sorts of line break, since GitHub keeps both in issues and comments.
func endsLine(n *ast.Text) bool { return n.SoftLineBreak() || n.HardLineBreak() }

func (c *converter) list(list *ast.List, s Style) {
	bullet := "• "
	if c.lists > 0 {
		bullet = "◦ "
	}
	c.lists++
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		c.out.endLine()
		c.out.bullet = bullet
		if list.IsOrdered() {
			c.out.bullet = strconv.Itoa(number) + ". "
		}
		c.children(item, s)
		number++
	}
	c.out.bullet = ""
	c.lists--
	c.endBlock()
}

func (c *converter) fencedCode(n *ast.FencedCodeBlock) {
	code := string(n.Lines().Value(c.source))
	switch {
	case string(n.Language(c.source)) != "suggestion":
	case strings.TrimSpace(code) == "":
		c.out.label("Suggested change: remove these lines")
	default:
		c.out.label("Suggested change:")
	}
	c.out.codeBlock(code)
	c.endBlock()
}

const cellSeparator = " | "

func (c *converter) table(table *gfm.Table, s Style) {
	c.inTable = true
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		s.Bold = row.Kind() == gfm.KindTableHeader
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			if cell != row.FirstChild() {
				c.out.write(cellSeparator, s)
			}
			c.children(cell, s)
		}
		c.out.endLine()
	}
	c.inTable = false
	c.endBlock()
}

func (c *converter) inline(node ast.Node, s Style) {
	switch n := node.(type) {
	case *ast.Text:
		c.text(n, s)
	case *ast.CodeSpan:
		s.Code = true
	case *ast.Emphasis:
		s.Italic = s.Italic || n.Level == 1
		s.Bold = s.Bold || n.Level == 2
	case *gfm.Strikethrough:
		s.Strike = true
	case *ast.Link:
		s.Link = linkTarget(n.Destination)
	case *ast.AutoLink:
		s.Link = cmp.Or(s.Link, string(n.URL(c.source)))
		c.write(string(n.Label(c.source)), s)
	case *ast.Image:
		c.media(cmp.Or(c.altText(n), "image"), linkTarget(n.Destination), s)
		return
	case *ast.RawHTML:
		c.rawHTML(n.Segments.Value(c.source), s)
	case *gfm.TaskCheckBox:
		c.checkBox(n.IsChecked)
	}
	c.children(node, s)
}

// write adds text in its own style and that of the open tags.
func (c *converter) write(text string, s Style) { c.out.write(text, c.tags.apply(s)) }

func (c *converter) text(n *ast.Text, s Style) {
	text := string(n.Value(c.source))
	switch {
	case !n.IsRaw():
		text = unescape(text)
	case c.inTable:
		text = strings.ReplaceAll(text, `\|`, "|")
	}
	c.write(text, s)
	if !endsLine(n) {
		return
	}
	c.out.endLine()
	// To Markdown, the line right below a quotation is part of it. People write their answer there.
	if c.quotations > 0 {
		_, rest, _ := bytes.Cut(c.source[n.Segment.Stop:], []byte("\n"))
		c.out.next.Quoted = bytes.HasPrefix(bytes.TrimLeft(rest, " \t"), []byte(">"))
	}
}

func (c *converter) checkBox(ticked bool) {
	c.out.bullet = "☐ "
	c.out.next.Kind = EmptyBox
	if ticked {
		c.out.bullet = "☑ "
		c.out.next.Kind = TickedBox
	}
}

// media writes an image or a video as a link to it, unless it is inside a link already.
func (c *converter) media(name, target string, s Style) {
	const maxName = 30
	s = c.tags.apply(s)
	s.Link = cmp.Or(s.Link, target)
	c.out.write("["+truncate.Runes(name, maxName)+"]", s)
}

func (c *converter) altText(image *ast.Image) string {
	var alt strings.Builder
	for n := image.FirstChild(); n != nil; n = n.NextSibling() {
		if t, ok := n.(*ast.Text); ok {
			alt.WriteString(unescape(string(t.Value(c.source))))
		}
	}
	return alt.String()
}

func linkTarget(destination []byte) string {
	if len(destination) > maxLink {
		return ""
	}
	return unescape(string(destination))
}

var escaped = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)

// unescape resolves Markdown's backslashes and character references.
func unescape(source string) string {
	if !strings.ContainsAny(source, `\&`) {
		return source
	}
	return escaped.ReplaceAllStringFunc(source, func(match string) string {
		if literal, ok := strings.CutPrefix(match, `\`); ok {
			return literal
		}
		return html.UnescapeString(match)
	})
}
