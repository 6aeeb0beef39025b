package fakegram

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ParseHTML reads text as Telegram does in HTML mode. An error's text is
// Telegram's description, less "Bad Request: ". Lengths are not checked.
func ParseHTML(text string) (Formatted, error) {
	if !utf8.ValidString(text) {
		return Formatted{}, errors.New("text must be encoded in UTF-8")
	}
	p := parser{source: text}
	if problem := p.parse(); problem != "" {
		return Formatted{}, errors.New("can't parse entities: " + problem)
	}
	return p.finish(), nil
}

// MustParseHTML is [ParseHTML] for text that a test wrote.
func MustParseHTML(text string) Formatted {
	f, err := ParseHTML(text)
	if err != nil {
		panic("fakegram: " + err.Error())
	}
	return f
}

func parsePlain(text string) Formatted {
	var b textBuilder
	b.add(text)
	return b.finish()
}

// entityTypes holds the tags that Telegram knows.
var entityTypes = map[string]string{
	"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "u": "underline", "ins": "underline",
	"s": "strikethrough", "strike": "strikethrough", "del": "strikethrough", "tg-spoiler": "spoiler", "span": "spoiler",
	"code": "code", "pre": "pre", "a": "text_link", "blockquote": "blockquote", "tg-emoji": "custom_emoji", "tg-time": "date_time",
}

var (
	tagName   = regexp.MustCompile(`^[^\s>]*`)
	attribute = regexp.MustCompile(`^\s*([^\s=>/"']+)\s*(?:=\s*(?:"([^"]*)"|'([^']*)'|([\w.-]+)))?`)
	tagEnd    = regexp.MustCompile(`^\s*>`)
	reference = regexp.MustCompile(`&(?:lt|gt|amp|quot|#\d{1,7}|#x[[:xdigit:]]{1,6});`)
)

// parser reads HTML. Its methods return Telegram's words for a problem, or "".
type parser struct {
	textBuilder
	source string
	at     int
	open   []*element
}

type element struct {
	span
	tag     string
	dropped bool // makes no entity
}

func (p *parser) parse() string {
	for {
		text, _, more := strings.Cut(p.source[p.at:], "<")
		p.add(unescape(text))
		p.at += len(text)
		if !more {
			break
		}
		read := p.startTag
		if strings.HasPrefix(p.source[p.at:], "</") {
			read = p.endTag
		}
		if problem := read(p.at); problem != "" {
			return problem
		}
	}
	if n := len(p.open); n > 0 {
		return fmt.Sprintf(`Can't find end tag corresponding to start tag "%s"`, p.open[n-1].tag)
	}
	return ""
}

// consume moves past what pattern matches here, and returns its groups, or nil.
func (p *parser) consume(pattern *regexp.Regexp) []string {
	match := pattern.FindStringSubmatch(p.source[p.at:])
	if match != nil {
		p.at += len(match[0])
	}
	return match
}

var timeFormat = regexp.MustCompile(`^(?:r|w?[dD]?[tT]?)$`)

func (p *parser) startTag(offset int) string {
	p.at += len("<")
	tag := strings.ToLower(p.consume(tagName)[0])
	if entityTypes[tag] == "" && p.at < len(p.source) {
		return fmt.Sprintf(`Unsupported start tag "%s" at byte offset %d`, tag, offset)
	}
	attrs := map[string]string{}
	for p.consume(tagEnd) == nil {
		a := p.consume(attribute)
		if a == nil {
			return fmt.Sprintf("Unclosed start tag at byte offset %d", offset)
		}
		attrs[strings.ToLower(a[1])] = unescape(a[2] + a[3] + a[4])
	}
	if tag == "span" && attrs["class"] != "tg-spoiler" {
		return fmt.Sprintf(`Tag "span" must have class "tg-spoiler" at byte offset %d`, offset)
	}
	if tag == "tg-time" && !timeFormat.MatchString(attrs["format"]) {
		return "Invalid date format used"
	}
	e := &element{tag: tag, span: span{kind: entityTypes[tag], from: len(p.text)}}
	if _, ok := attrs["expandable"]; ok && tag == "blockquote" {
		e.kind = "expandable_blockquote"
	}
	if tag == "a" {
		p.setLink(e, attrs["href"])
	}
	if language, ok := strings.CutPrefix(attrs["class"], "language-"); ok && tag == "code" {
		p.setLanguage(language)
	}
	p.dropIllegalNesting(e)
	p.open = append(p.open, e)
	return ""
}

func (p *parser) setLink(e *element, href string) {
	if id, ok := strings.CutPrefix(href, "tg://user?id="); ok {
		e.kind = "text_mention"
		e.user, _ = strconv.ParseInt(id, 10, 64)
		if e.user <= 0 {
			p.drop(e)
		}
		return
	}
	e.url = href
	if urlProblem(href) != "" {
		p.drop(e)
	}
}

// setLanguage gives the enclosing <pre>, if any, its language.
func (p *parser) setLanguage(language string) {
	if n := len(p.open); n > 0 && p.open[n-1].tag == "pre" {
		p.open[n-1].language = language
	}
}

// dropIllegalNesting drops the formatting that cannot be combined with e.
func (p *parser) dropIllegalNesting(e *element) {
	for _, outer := range slices.Backward(p.open) {
		if outer.dropped || e.dropped {
			continue
		}
		switch {
		case outer.tag == "pre" && e.tag == "code": // only names the language
			e.dropped = true
		case outer.excludes(e):
			p.drop(e)
		case e.isCode() && outer.tag != "blockquote":
			p.drop(outer)
		}
	}
}

// excludes reports whether inner has no effect inside e.
func (e *element) excludes(inner *element) bool {
	switch e.tag {
	case "a":
		return inner.tag == "a" || inner.isCode()
	case "blockquote":
		return inner.tag == "blockquote"
	default:
		return e.isCode()
	}
}

func (p *parser) drop(e *element) {
	e.dropped = true
	p.dropped++
}

func (p *parser) endTag(offset int) string {
	if len(p.open) == 0 {
		return fmt.Sprintf("Unexpected end tag at byte offset %d", offset)
	}
	p.at += len("</")
	tag := strings.ToLower(p.consume(tagName)[0])
	if p.consume(tagEnd) == nil {
		return fmt.Sprintf("Unclosed end tag at byte offset %d", offset)
	}
	e := p.open[len(p.open)-1]
	if tag != e.tag {
		return fmt.Sprintf(`Unmatched end tag at byte offset %d, expected "</%s>", found "</%s>"`, offset, e.tag, tag)
	}
	p.open = p.open[:len(p.open)-1]
	e.to = len(p.text)
	if !e.dropped {
		p.spans = append(p.spans, e.span)
	}
	return ""
}

// unescape resolves the four named references and the numeric ones.
func unescape(text string) string {
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		digits, numeric := strings.CutPrefix(ref[:len(ref)-1], "&#")
		if !numeric {
			return html.UnescapeString(ref)
		}
		base := 10
		if digits[0] == 'x' {
			digits = digits[1:]
			base = 16
		}
		if code, _ := strconv.ParseInt(digits, base, 32); code > 0 && utf8.ValidRune(rune(code)) {
			return string(rune(code))
		}
		return ref
	})
}
