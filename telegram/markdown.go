package telegram

import (
	"strings"

	"github.com/pager/pager/internal/markdown"
)

// Markdown turns GitHub Markdown into HTML of at most limit visible characters
// (and at most [MaxText]), ending in an ellipsis if there was more. It is as
// safe as [Escape], may be put in a [Quote], and is empty if src shows nothing.
//
// Headings become bold, and quotations italic. The result has at most 40 entities and 3 KB
// of link targets, or fewer if limit is low. Later text goes without.
func Markdown(src string, limit int) HTML {
	limit = min(limit, MaxText)
	return layOut(src, limit).fitted(limit).html()
}

const (
	phoneColumns  = 35 // how many characters a phone shows in a row of a message
	collapsedRows = 3  // how many rows Telegram shows of an expandable quotation
	maxQuotedRows = 40 // how many a quotation has once it is expanded
)

// QuoteMarkdown returns [Markdown] as a quotation that takes about the given number of rows
// on a phone. What does not fit is in an expandable quotation.
func QuoteMarkdown(src string, limit, rows int) HTML {
	text := layOut(src, limit)
	if end := text.endOfRows(maxQuotedRows); end < len(text.text) {
		limit = min(limit, end)
	}
	if text.endOfRows(rows) >= min(limit, len(text.text)) {
		return Quote(text.fitted(limit).html())
	}
	// Each part is fitted by itself, since a word that is split may become a mention.
	split := text.endOfRows(rows - collapsedRows)
	first := text.slice(0, split).fitted(limit)
	rest := text.slice(split, len(text.text)).fitted(limit - len(first.text))
	return Join("\n", Quote(first.html()), ExpandableQuote(rest.html()))
}

// layOut returns a document's lines as one text. It stops once that has more than limit characters.
func layOut(src string, limit int) styledText {
	var text styledText
	for _, line := range markdown.Parse(src) {
		if len(text.text) > limit {
			break
		}
		text.addLine(line)
	}
	text.limitEntities(limit)
	return text
}

func (t *styledText) addLine(line markdown.Line) {
	if strings.TrimSpace(clean(line.Text())) == "" {
		return
	}
	if len(t.text) > 0 {
		t.add("\n", style{})
		if line.AfterBlank {
			t.add("\n", style{})
		}
	}
	if line.Kind == markdown.CodeBlock {
		t.add(clean(strings.ReplaceAll(line.Text(), "\t", "    ")), style{pre: true})
		return
	}
	for _, span := range line.Spans {
		s := style{
			bold:   span.Bold || line.Kind == markdown.Heading,
			italic: span.Italic || line.Quoted,
			strike: span.Strike,
			code:   span.Code,
		}
		t.add(clean(span.Text), s.linked(span.Link).legal())
	}
}
