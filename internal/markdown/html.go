package markdown

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/net/html"
)

// openTags is what the HTML so far has opened and not closed. Markdown may come between
// a tag and its end.
type openTags struct {
	style      Style
	quotations int
	details    int // how many are open
	foldedAt   int // which of those is the outermost that is closed, counted from 1
	inPre      bool
	code       []byte // the text of the <pre>
}

// apply adds the style of the open tags to s.
func (t openTags) apply(s Style) Style {
	return Style{
		Bold:   s.Bold || t.style.Bold,
		Italic: s.Italic || t.style.Italic,
		Strike: s.Strike || t.style.Strike,
		Code:   s.Code || t.style.Code || t.inPre,
		Link:   cmp.Or(s.Link, t.style.Link),
	}
}

func (c *converter) htmlBlock(n *ast.HTMLBlock, s Style) {
	raw := n.Lines().Value(c.source)
	if n.HasClosure() {
		raw = append(raw, n.ClosureLine.Value(c.source)...)
	}
	c.rawHTML(raw, s)
	c.endCode()
	c.tags.style = Style{}
	c.out.endLine()
}

func (c *converter) rawHTML(raw []byte, s Style) {
	tokens := html.NewTokenizer(bytes.NewReader(raw))
	for {
		kind := tokens.Next()
		tokens.NextIsNotRawText()
		source := string(tokens.Raw())
		switch {
		case kind == html.ErrorToken:
			c.htmlText(source, s) // a tag that the end has cut off
			return
		case kind == html.CommentToken && strings.HasPrefix(source, "<!--"):
			c.out.endSpan() // people put a comment into a name so that it mentions nobody
		case kind == html.TextToken:
			c.htmlText(html.UnescapeString(source), s)
		case isTypeParameter(source) || !c.tag(tokens.Token(), s):
			c.htmlText(source, s)
		}
	}
}

// isTypeParameter reports whether a tag is written like the B in Box<B>, or the Table in List<Table>.
func isTypeParameter(tag string) bool {
	name := strings.Trim(tag, "<>")
	startsInUpperCase := name != "" && name[0] >= 'A' && name[0] <= 'Z'
	isAllUpperCase := len(name) > 1 && name == strings.ToUpper(name)
	return startsInUpperCase && !isAllUpperCase && !strings.Contains(name, "=")
}

func (c *converter) htmlText(text string, s Style) {
	if c.tags.inPre {
		c.tags.code = append(c.tags.code, text...)
	} else {
		c.write(text, s)
	}
}

// endCode writes what has been collected of a <pre>.
func (c *converter) endCode() {
	c.out.codeBlock(string(c.tags.code))
	c.tags.code = nil
}

// tag acts on a start or an end tag, and reports whether it is one that GitHub allows.
func (c *converter) tag(t html.Token, s Style) bool {
	if t.Type == html.CommentToken || t.Type == html.DoctypeToken {
		return false
	}
	return c.inlineTag(t, s) || c.blockTag(t)
}

func (c *converter) inlineTag(t html.Token, s Style) bool {
	opens := t.Type != html.EndTagToken
	switch t.Data {
	case "b", "strong":
		c.tags.style.Bold = opens
	case "i", "em", "var", "cite":
		c.tags.style.Italic = opens
	case "s", "del", "strike":
		c.tags.style.Strike = opens
	case "code", "tt", "kbd", "samp":
		c.tags.style.Code = opens
	case "a":
		c.tags.style.Link = attribute(t, "href")
	case "img":
		if opens {
			c.media(cmp.Or(attribute(t, "alt"), "image"), attribute(t, "src"), s)
		}
	case "video":
		if opens {
			c.media("video", attribute(t, "src"), s)
		}
	case "td", "th":
		if opens && c.out.isInLine() {
			c.out.write(cellSeparator, s)
		}
	case "u", "ins", "sub", "sup", "small", "span", "mark", "abbr", "q", "picture", "source", "thead", "tbody", "tfoot":
	default:
		return false
	}
	return true
}

func (c *converter) blockTag(t html.Token) bool {
	opens := t.Type != html.EndTagToken
	switch t.Data {
	case "br", "div", "hr", "ul", "ol", "dl", "dt", "dd", "table", "caption", "tr", "center":
		c.out.endLine()
	case "p":
		c.endBlock()
	case "li":
		c.out.endLine()
		c.out.bullet = ""
		if opens {
			c.out.bullet = "• "
		}
	case "h1", "h2", "h3", "h4", "h5", "h6":
		c.out.endHeading()
		if opens {
			c.out.heading(int(t.Data[1] - '0'))
		}
	case "pre":
		c.endCode()
		c.tags.inPre = opens
	case "blockquote":
		c.out.endLine()
		c.tags.quotations = nested(c.tags.quotations, opens)
		c.out.next.Quoted = c.isQuoting()
	case "details":
		c.details(t, opens)
	case "summary":
		c.summary(opens)
	default:
		return false
	}
	return true
}

// nested returns the depth after a start or an end tag.
func nested(depth int, opens bool) int {
	if opens {
		return depth + 1
	}
	return max(depth-1, 0)
}

func (c *converter) details(t html.Token, opens bool) {
	c.out.endLine()
	tags := &c.tags
	tags.details = nested(tags.details, opens)
	switch {
	case tags.details < tags.foldedAt:
		tags.foldedAt = 0
	case opens && tags.foldedAt == 0 && !hasAttribute(t, "open"):
		tags.foldedAt = tags.details
	}
	c.out.next.folded = tags.foldedAt > 0
}

// summary begins or ends the one line of a <details> that shows while it is closed.
func (c *converter) summary(opens bool) {
	c.out.endLine()
	shows := opens && c.tags.details == c.tags.foldedAt
	c.out.next.folded = c.tags.foldedAt > 0 && !shows
	c.out.bullet = ""
	if opens {
		c.out.bullet = summaryBullet
	}
}

const summaryBullet = "▸ "

func attribute(t html.Token, name string) string {
	for _, a := range t.Attr {
		if a.Key == name && len(a.Val) <= maxLink {
			return a.Val
		}
	}
	return ""
}

func hasAttribute(t html.Token, name string) bool {
	return slices.ContainsFunc(t.Attr, func(a html.Attribute) bool { return a.Key == name })
}
