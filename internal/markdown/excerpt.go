package markdown

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pager/pager/internal/truncate"
)

// An excerpt has at most this much.
const (
	maxCharacters = 1000
	maxLines      = 40
	maxMarkup     = 2000 // bytes of tags; later text has no style
)

// Excerpt returns the start of the author's own words, for storing. [Parse] reads it back.
//
// A plain sentence is returned as it is. Anything else becomes one line of HTML, which is
// Markdown too, and in which no cut can change the meaning of what is left.
func (d Document) Excerpt() string {
	lines := d.OwnWords().start()
	if len(lines) == 1 && lines[0].isPlainSentence() {
		return lines[0].Text()
	}
	var w htmlWriter
	for i, line := range lines {
		if i == 0 || line.AfterBlank {
			w.out.WriteString("<p>")
		} else {
			w.out.WriteString("<br>")
		}
		w.line(line)
	}
	return w.out.String()
}

// isPlainSentence reports whether Markdown would find nothing in the line's text.
func (l Line) isPlainSentence() bool {
	first, _ := utf8.DecodeRuneInString(l.Spans[0].Text)
	isPlain := l.Kind == Prose && !l.Quoted && len(l.Spans) == 1 && l.Spans[0].Style == Style{}
	return isPlain && unicode.IsLetter(first) && !strings.ContainsAny(l.Spans[0].Text, "\\`*_~[<&")
}

// start returns as much of the document as fits an excerpt, with an ellipsis if there was more.
func (d Document) start() Document {
	var kept Document
	room := maxCharacters
	for _, line := range d {
		spans := line.Spans
		line.Spans = nil
		for _, span := range spans {
			text := truncate.Runes(span.Text, room)
			isLast := text != span.Text || len(kept) == maxLines
			if isLast {
				span.Text = text + ellipsis
			}
			line.Spans = append(line.Spans, span)
			if isLast {
				return append(kept, line)
			}
			room -= utf8.RuneCountInString(text)
		}
		kept = append(kept, line)
	}
	return kept
}

type htmlWriter struct {
	out    strings.Builder
	markup int // how many bytes the tags of styles have taken
}

// escaper leaves no line break, since a blank line would end the HTML.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", "\n", "&#10;", "\r", "")

func (w *htmlWriter) line(line Line) {
	if line.Quoted {
		w.out.WriteString("<blockquote>")
		defer w.out.WriteString("</blockquote>")
	}
	if line.Kind == CodeBlock {
		w.out.WriteString("<pre>" + escaper.Replace(line.Text()) + "</pre>")
		return
	}
	for _, span := range line.Spans {
		span.Bold = span.Bold || line.Kind == Heading
		start, end := span.tags()
		if w.markup+len(start)+len(end) > maxMarkup {
			start, end = "", ""
		}
		w.markup += len(start) + len(end)
		w.out.WriteString(start + escaper.Replace(span.Text) + end)
	}
}

func (s Style) tags() (start, end string) {
	add := func(wanted bool, name, attributes string) {
		if wanted {
			start += "<" + name + attributes + ">"
			end = "</" + name + ">" + end
		}
	}
	add(s.Link != "", "a", ` href="`+strings.ReplaceAll(html.EscapeString(s.Link), "\n", "")+`"`)
	add(s.Bold, "b", "")
	add(s.Italic, "i", "")
	add(s.Strike, "s", "")
	add(s.Code, "code", "")
	return start, end
}
