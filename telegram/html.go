package telegram

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
)

// HTML is text in Telegram's HTML. Build it from constants and the functions
// of this package, and join it with + or [Format]. Never convert outside text
// to it, and never cut it: [Cut] comes first, then [Escape].
type HTML string

const maxURL = 1024 // bytes; all entities of a message share about 9.5 KB

var (
	escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	anyTag  = regexp.MustCompile(`<[^<>]*>`)
)

// Escape returns HTML that shows text and does nothing else. The result is
// valid UTF-8 without control or bidirectional control characters, newlines
// aside. Where Telegram would make "@name" a mention or "/word" a command, an
// invisible U+2060 follows the sign; "owner/repo", "/usr/bin", e-mail
// addresses and URLs are left as they are.
//
// Telegram looks at the finished message, so a sign must be escaped together
// with its name: Escape("@"+login), not "@"+Escape(login).
func Escape(text string) HTML { return HTML(escaper.Replace(breakMentions(clean(text)))) }

// Format is [fmt.Sprintf] for HTML: each %s takes one of args.
func Format(format HTML, args ...HTML) HTML {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg
	}
	return HTML(fmt.Sprintf(string(format), values...))
}

// Join puts separator between those parts that are not empty.
func Join(separator HTML, parts ...HTML) HTML {
	var joined HTML
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += separator
		}
		joined += part
	}
	return joined
}

// Bold returns h in bold. Like the other styles, it leaves empty text empty.
func Bold(h HTML) HTML { return wrap("b", h) }

// Italic returns h in italics.
func Italic(h HTML) HTML { return wrap("i", h) }

// Quote returns h as a block quotation. Quotations do not nest.
func Quote(h HTML) HTML { return wrap("blockquote", h) }

// ExpandableQuote returns h as a quotation of which Telegram shows three lines until it is tapped.
func ExpandableQuote(h HTML) HTML {
	if h == "" {
		return ""
	}
	return "<blockquote expandable>" + h + "</blockquote>"
}

// Code returns outside text in a fixed-width font. Telegram detects nothing in
// code, so no U+2060 is added and the text can be copied exactly.
func Code(text string) HTML { return wrap("code", HTML(escaper.Replace(clean(text)))) }

// Link returns label as a link to target, or label alone unless target is an
// http or https URL of at most 1024 bytes. A label cannot hold code or a link.
func Link(target string, label HTML) HTML {
	if label == "" || !linkable(target) {
		return label
	}
	return `<a href="` + HTML(html.EscapeString(target)) + `">` + label + "</a>"
}

// Mention returns name, which is outside text, as a mention that notifies the
// user with the given id.
func Mention(user int64, name string) HTML {
	return HTML(fmt.Sprintf(`<a href="tg://user?id=%d">%s</a>`, user, Escape(name)))
}

// Visible returns what a reader sees of h: its text without the markup.
func (h HTML) Visible() string { return html.UnescapeString(anyTag.ReplaceAllString(string(h), "")) }

func wrap(tag, h HTML) HTML {
	if h == "" {
		return ""
	}
	return "<" + tag + ">" + h + "</" + tag + ">"
}

func linkable(target string) bool {
	if len(target) > maxURL || target != clean(target) || strings.ContainsAny(target, " \n") {
		return false
	}
	u, err := url.Parse(target)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && strings.Contains(u.Hostname(), ".")
}
