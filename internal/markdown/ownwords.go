package markdown

import (
	"slices"
	"strings"

	"github.com/pager/pager/internal/truncate"
)

// What comes before the author's own words is shortened to this much.
const (
	keptOfQuotation = 60 // characters
	keptOfCode      = 6  // lines
)

const ellipsis = "…"

// OwnWords returns the document without what would push its author's words off a card:
// folded details, a template's boxes and empty fields, and most of a quotation or of a long
// block of code that comes before them. If that would leave nothing, nothing is taken out.
func (d Document) OwnWords() Document {
	last := -1
	for i, line := range d {
		if line.isOwn() {
			last = i
		}
	}
	if last < 0 {
		return d
	}
	var kept Document
	for start := 0; start < len(d); {
		run := d[start:].firstRun()
		kept = append(kept, run.shortened(start < last)...)
		start += len(run)
	}
	if d.isForm() {
		return kept.withoutEmptyFields().withAnswersBesideFields()
	}
	return kept
}

func (l Line) isBox() bool { return l.Kind == EmptyBox || l.Kind == TickedBox }

// isNoResponse reports whether the line is what an issue form puts in a field that was left empty.
func (l Line) isNoResponse() bool {
	return len(l.Spans) == 1 && l.Spans[0] == Span{Text: "No response", Style: Style{Italic: true}}
}

func (l Line) isOwn() bool {
	isSummary := l.Spans[0].Text == summaryBullet
	isTemplate := l.Kind == Heading || l.isBox() || l.isNoResponse()
	return !l.Quoted && !l.folded && !isSummary && !isTemplate
}

// firstRun returns the quotation or the list of boxes that the document begins with, or else its first line.
func (d Document) firstRun() Document {
	end := 1
	for end < len(d) && d[end].continues(d[0]) {
		end++
	}
	return d[:end]
}

func (l Line) continues(first Line) bool {
	if l.folded != first.folded || l.Quoted != first.Quoted {
		return false
	}
	return first.Quoted || (first.isBox() && l.isBox())
}

// shortened returns what is kept of a run.
func (d Document) shortened(ownWordsFollow bool) Document {
	first := d[0]
	isTicked := func(l Line) bool { return l.Kind == TickedBox }
	switch {
	case first.folded, first.isNoResponse():
		return nil
	case first.Quoted && ownWordsFollow:
		return Document{d.startOfQuotation()}
	case first.isBox() && (ownWordsFollow || slices.ContainsFunc(d, isTicked)):
		return nil
	case first.Kind == CodeBlock && ownWordsFollow:
		return Document{first.startOfCode()}
	default:
		return d
	}
}

func (d Document) startOfQuotation() Line {
	whole := d[0].Text()
	start, _, _ := strings.Cut(truncate.Runes(whole, keptOfQuotation), "\n")
	if start != whole || len(d) > 1 {
		start += ellipsis
	}
	return Line{Spans: []Span{{Text: start}}, Quoted: true, AfterBlank: d[0].AfterBlank}
}

func (l Line) startOfCode() Line {
	const maxLength = 80 * keptOfCode
	whole := l.Text()
	lines := strings.SplitN(truncate.Runes(whole, maxLength), "\n", keptOfCode+1)
	if start := strings.Join(lines[:min(len(lines), keptOfCode)], "\n"); start != whole {
		l.Spans = []Span{{Text: start + ellipsis, Style: l.Spans[0].Style}}
	}
	return l
}

// isForm reports whether the document has several headings, as one from a template has.
func (d Document) isForm() bool {
	headings := 0
	for _, line := range d {
		if line.Kind == Heading {
			headings++
		}
	}
	return headings > 1
}

// withoutEmptyFields drops each heading that has nothing below it.
func (d Document) withoutEmptyFields() Document {
	var kept Document
	for _, line := range slices.Backward(d) {
		isLast := len(kept) == 0
		if line.Kind == Heading && (isLast || kept[len(kept)-1].endsSectionOf(line)) {
			continue
		}
		kept = append(kept, line)
	}
	slices.Reverse(kept)
	return kept
}

func (l Line) endsSectionOf(heading Line) bool { return l.Kind == Heading && l.level <= heading.level }

// withAnswersBesideFields puts a field on one line, as in "Version: 2.1", with no blank line before it.
func (d Document) withAnswersBesideFields() Document {
	var joined Document
	for i, line := range d {
		if line.Kind == Heading {
			line.AfterBlank = false
		}
		isAnswer := i > 0 && d[i-1].Kind == Heading && line.Kind == Prose && line.Quoted == d[i-1].Quoted
		if !isAnswer {
			joined = append(joined, line)
			continue
		}
		field := d[i-1].Text()
		if !strings.ContainsAny(field[len(field)-1:], ":?.!") {
			field += ":"
		}
		line.Spans = slices.Concat([]Span{{Text: field, Style: Style{Bold: true}}, {Text: " "}}, line.Spans)
		line.AfterBlank = false
		joined[len(joined)-1] = line
	}
	return joined
}
