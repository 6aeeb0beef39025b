package telegram

import (
	"cmp"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// Parsing is quadratic at worst, in time for nesting and in memory for tables,
// whose short rows are filled up with cells.
const (
	maxSource     = 12 << 10
	maxTableCells = 100_000
)

// Markdown turns GitHub Markdown into HTML of at most limit visible characters
// (and at most [MaxText]), ending in an ellipsis if there was more. It is as
// safe as [Escape], may be put in a [Quote], and is empty if src shows nothing.
//
// Comments and layout tags such as <details> are left out, while other tags, as
// in Vec<T>, stay as text. Headings become bold, quotations italic and images
// short links. Only the first 12 KiB of src are read. The result has at most 40
// entities and 3 KB of link targets; later text goes without.
func Markdown(src string, limit int) HTML {
	truncated := len(src) > maxSource
	if truncated {
		src = strings.ToValidUTF8(src[:maxSource], "")
	}
	extensions := []goldmark.Extender{extension.Linkify, extension.Strikethrough, extension.TaskList}
	if strings.Count(src, "|")*strings.Count(src, "\n") <= maxTableCells {
		extensions = append(extensions, extension.Table)
	}
	c := converter{source: []byte(src), out: styledText{limit: min(limit, MaxText)}}
	parser := goldmark.New(goldmark.WithExtensions(extensions...)).Parser()
	c.children(parser.Parse(text.NewReader(c.source)), style{})
	if truncated {
		c.out.write(ellipsis, style{})
	}
	return c.out.html()
}

// converter walks a Markdown tree, and writes it out as styled text.
type converter struct {
	out       styledText
	source    []byte
	listDepth int // how many lists are open
}

func (c *converter) children(parent ast.Node, s style) {
	for n := parent.FirstChild(); n != nil && !c.out.full(); n = n.NextSibling() {
		if n.Type() == ast.TypeInline {
			c.inline(n, s)
		} else {
			c.block(n, s)
		}
	}
}

func (c *converter) block(node ast.Node, s style) {
	gap := blankLine // after the block
	switch n := node.(type) {
	case *ast.Heading, *gfm.TableHeader:
		s.bold = true
		gap = newLine
	case *ast.TextBlock, *gfm.TableRow:
		gap = newLine
	case *gfm.TableCell:
		gap = 0
		if n.PreviousSibling() != nil {
			c.out.write(" | ", s)
		}
	case *ast.Blockquote:
		s.italic = true
	case *ast.List:
		c.list(n, s)
		return
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		c.out.pre(string(n.Lines().Value(c.source)))
	case *ast.HTMLBlock:
		raw := string(n.Lines().Value(c.source))
		if n.HasClosure() {
			raw += string(n.ClosureLine.Value(c.source))
		}
		c.rawHTML(raw, s)
		gap = newLine
	}
	c.children(node, s)
	if c.listDepth > 0 {
		gap = min(gap, newLine)
	}
	c.out.endLine(gap)
}

func (c *converter) list(list *ast.List, s style) {
	indent := strings.Repeat("  ", min(c.listDepth, 3))
	c.listDepth++
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		c.out.endLine(newLine)
		c.out.bullet = indent + "• "
		if list.IsOrdered() {
			c.out.bullet = indent + strconv.Itoa(number) + ". "
		}
		c.children(item, s)
		number++
	}
	c.out.bullet = ""
	c.listDepth--
	if c.listDepth == 0 {
		c.out.endLine(blankLine)
	}
}

func (c *converter) inline(node ast.Node, s style) {
	switch n := node.(type) {
	case *ast.Text:
		c.text(n, s)
	case *ast.CodeSpan:
		s.code = true
	case *ast.Emphasis:
		s.italic = s.italic || n.Level == 1
		s.bold = s.bold || n.Level == 2
	case *gfm.Strikethrough:
		s.strike = true
	case *ast.Link:
		s = s.linked(unescape(n.Destination))
	case *ast.AutoLink:
		c.out.write(string(n.Label(c.source)), s.linked(string(n.URL(c.source))))
	case *ast.Image:
		c.out.write("["+cmp.Or(c.altText(n), "image")+"]", s.linked(unescape(n.Destination)))
		return
	case *ast.RawHTML:
		c.rawHTML(string(n.Segments.Value(c.source)), s)
	case *gfm.TaskCheckBox:
		c.out.bullet = strings.TrimSuffix(c.out.bullet, "• ")
		if n.IsChecked {
			c.out.write("☑ ", s)
		} else {
			c.out.write("☐ ", s)
		}
	}
	c.children(node, s)
}

func (c *converter) text(n *ast.Text, s style) {
	if n.IsRaw() {
		c.out.write(string(n.Value(c.source)), s)
	} else {
		c.out.write(unescape(n.Value(c.source)), s)
	}
	if n.SoftLineBreak() || n.HardLineBreak() { // in issues, GitHub keeps both
		c.out.endLine(newLine)
	}
}

func (c *converter) altText(image *ast.Image) string {
	var alt strings.Builder
	for n := image.FirstChild(); n != nil; n = n.NextSibling() {
		if t, ok := n.(*ast.Text); ok {
			alt.WriteString(unescape(t.Value(c.source)))
		}
	}
	return Cut(alt.String(), 30)
}

// layout matches comments and the tags that only arrange or style text, with
// those that end a line in group 1. Lower case only: Box<B> is not bold.
var layout = regexp.MustCompile(`(?s)<!--(?:-?>|.*?(?:-->|$))|</?(?:` +
	`(br|BR|p|div|details|summary|blockquote|pre|hr|h[1-6]|ul|ol|li|dl|dt|dd|table|tr|center)|` +
	`a|b|i|u|s|em|strong|code|tt|kbd|samp|sub|sup|ins|del|small|span|img|picture|source|video|thead|tbody|th|td` +
	`)(?:\s[^<>]*)?/?>`)

// rawHTML writes HTML from the source as text, without its comments and layout tags.
func (c *converter) rawHTML(raw string, s style) {
	from := 0
	for _, match := range layout.FindAllStringSubmatchIndex(raw, -1) {
		c.out.write(html.UnescapeString(raw[from:match[0]]), s)
		from = match[1]
		if endsLine := match[2] >= 0; endsLine {
			c.out.endLine(newLine)
		}
	}
	c.out.write(html.UnescapeString(raw[from:]), s)
}

var escaped = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)

// unescape resolves Markdown's backslashes and character references.
func unescape(source []byte) string {
	return escaped.ReplaceAllStringFunc(string(source), func(match string) string {
		if literal, ok := strings.CutPrefix(match, `\`); ok {
			return literal
		}
		return html.UnescapeString(match)
	})
}
