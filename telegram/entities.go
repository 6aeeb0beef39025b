package telegram

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Telegram's apps strip the marks that a person types, and send the formatting
// beside the text as entities. This file puts it back, as GitHub Markdown.
//
// Entities may nest and overlap, while Markdown only nests. So each character
// is given its formatting, and the text is then cut into runs, one kind of
// formatting at a time, from quotations down to code.

// A char is one character of a message with its formatting.
type char struct {
	r                          rune
	quote, pre                 *wireEntity
	link                       string
	strike, bold, italic, code bool
	escape                     bool // it is to be shown as it is, even if Markdown gives it a meaning
}

// inline reports whether the character has formatting other than that of a block.
func (c char) inline() bool { return c.link != "" || c.strike || c.bold || c.italic || c.code }

// formatted is a message's text, or a part of it.
type formatted []char

// publicLink leaves out tg:// and other links that mean nothing on GitHub.
var publicLink = regexp.MustCompile(`^(?i:https?://|mailto:)`)

// applyEntities returns text with the formatting of each character.
func applyEntities(text string, entities []wireEntity) formatted {
	var f formatted
	var charAt []int // the index in f for each UTF-16 unit, in which entities count
	for _, r := range text {
		for range utf16.RuneLen(r) {
			charAt = append(charAt, len(f))
		}
		f = append(f, char{r: r})
	}
	var urls []formatted
	for i, e := range entities {
		if e.Offset < 0 || e.Offset >= len(charAt) || e.Length <= 0 {
			continue
		}
		last := e.Offset + min(e.Length, len(charAt)-e.Offset) - 1
		covered := f[charAt[e.Offset] : charAt[last]+1]
		covered.apply(&entities[i])
		if e.Type == "url" {
			urls = append(urls, covered)
		}
	}
	// GitHub finds a bare URL by itself, but not with marks or escapes in it.
	for _, url := range urls {
		if url[0].inline() || url[len(url)-1].inline() {
			url.apply(&wireEntity{Type: "text_link", URL: url.text()})
		}
	}
	f.markEscapes()
	return f
}

func (f formatted) apply(e *wireEntity) {
	kind := e.Type
	if kind == "code" && strings.Contains(strings.TrimSpace(f.text()), "\n") {
		kind = "pre" // inline code would lose the line breaks
	}
	if kind == "text_link" && !publicLink.MatchString(e.URL) {
		return
	}
	for i := range f {
		switch kind {
		case "blockquote", "expandable_blockquote":
			f[i].quote = e
		case "pre":
			f[i].pre = e
		case "text_link":
			f[i].link = e.URL
		case "strikethrough":
			f[i].strike = true
		case "bold":
			f[i].bold = true
		case "italic":
			f[i].italic = true
		case "code":
			f[i].code = true
		}
	}
}

// markEscapes marks formatted text, and the characters next to it that would
// change the meaning of its marks: a "!" before a link makes it an image.
func (f formatted) markEscapes() {
	for i, c := range f {
		if !c.inline() {
			continue
		}
		f[i].escape = true
		for j := i - 1; j >= 0 && !f[j].inline() && breaksMark(f[j].r, c); j-- {
			f[j].escape = true
		}
		for j := i + 1; j < len(f) && !f[j].inline() && f[j].r == '`'; j++ {
			f[j].escape = true
		}
	}
}

// breaksMark reports whether a character would change the meaning of the marks that open c.
func breaksMark(before rune, c char) bool {
	makesImage := before == '!' && c.link != ""
	return before == '\\' || before == '`' || makesImage
}

func (f formatted) text() string {
	var b strings.Builder
	for _, c := range f {
		b.WriteRune(c.r)
	}
	return b.String()
}

// runsBy cuts f wherever key changes.
func runsBy[K comparable](f formatted, key func(char) K) []formatted {
	var runs []formatted
	start := 0
	for i := range f {
		if i+1 == len(f) || key(f[i+1]) != key(f[i]) {
			runs = append(runs, f[start:i+1])
			start = i + 1
		}
	}
	return runs
}

// markdown returns f as GitHub Markdown. Text without formatting stays as it
// was typed, since people type Markdown on purpose.
func (f formatted) markdown() string {
	w := markdownWriter{ticks: "`"}
	for text := f.text(); strings.Contains(text, w.ticks); {
		w.ticks += "`"
	}
	var parts []string
	for _, run := range runsBy(f, func(c char) *wireEntity { return c.quote }) {
		part := w.blocks(run)
		if run[0].quote != nil && part != "" {
			part = "> " + strings.ReplaceAll(part, "\n", "\n> ")
		}
		parts = append(parts, part)
	}
	return joinBlocks(parts)
}

// A markdownWriter writes one message. Each method deals with one kind of formatting, and
// hands the pieces to the next: blocks, links, emphasized and codeSpans.
type markdownWriter struct {
	ticks string // more backticks than the message has in a row, so that none of its own ends code
}

func joinBlocks(parts []string) string {
	var b strings.Builder
	for _, part := range parts {
		if part != "" && b.Len() > 0 {
			b.WriteString("\n\n")
		}
		b.WriteString(part)
	}
	return b.String()
}

func (w markdownWriter) blocks(f formatted) string {
	var parts []string
	for _, run := range runsBy(f, func(c char) *wireEntity { return c.pre }) {
		if pre := run[0].pre; pre != nil {
			parts = append(parts, w.codeBlock(run.text(), pre.Language))
			continue
		}
		// Marks cannot span paragraphs or list items, so each line gets its own.
		var lines strings.Builder
		for _, line := range runsBy(run, func(c char) bool { return c.r == '\n' }) {
			lines.WriteString(w.links(line))
		}
		parts = append(parts, strings.TrimSpace(lines.String()))
	}
	return joinBlocks(parts)
}

var languageName = regexp.MustCompile(`^[\w+#.-]*`)

func (w markdownWriter) codeBlock(code, language string) string {
	if strings.TrimSpace(code) == "" {
		return ""
	}
	fence := "```"
	if len(w.ticks) > len(fence) {
		fence = w.ticks
	}
	return fence + languageName.FindString(language) + "\n" + strings.Trim(code, "\n") + "\n" + fence
}

var (
	targetEscaper = strings.NewReplacer(
		`(`, `\(`, `)`, `\)`,
		`\`, "%5C", "`", "%60", " ", "%20", "\n", "%0A", "<", "%3C", ">", "%3E",
	)
	htmlReference = regexp.MustCompile(`&(#?\w+;)`)
)

func (w markdownWriter) links(f formatted) string {
	var b strings.Builder
	for _, run := range runsBy(f, func(c char) string { return c.link }) {
		text := w.emphasized(run, emphases)
		if link := run[0].link; link != "" {
			target := htmlReference.ReplaceAllString(targetEscaper.Replace(link), "&amp;$1")
			text = enclose("[", text, "]("+target+")")
		}
		b.WriteString(text)
	}
	return b.String()
}

// An emphasis is written with its mark, or with its HTML tag where the mark
// would not count, such as in the middle of a word.
type emphasis struct {
	mark, tag string
	has       func(char) bool
}

var emphases = []emphasis{
	{mark: "~~", tag: "del", has: func(c char) bool { return c.strike }},
	{mark: "**", tag: "b", has: func(c char) bool { return c.bold }},
	{"_", "i", func(c char) bool { return c.italic }},
}

// emphasized writes f with the given kinds of emphasis, the first outermost.
func (w markdownWriter) emphasized(f formatted, kinds []emphasis) string {
	if len(kinds) == 0 {
		return w.codeSpans(f)
	}
	kind := kinds[0]
	runs := runsBy(f, kind.has)
	texts := make([]string, len(runs))
	for i, run := range runs {
		texts[i] = w.emphasized(run, kinds[1:])
	}
	for i, text := range texts {
		if !kind.has(runs[i][0]) {
			continue
		}
		opens := i == 0 || endsInGap.MatchString(texts[i-1]) || strings.HasPrefix(text, " ")
		closes := i == len(texts)-1 || startsWithGap.MatchString(texts[i+1]) || strings.HasSuffix(text, " ")
		endsInMark := strings.HasSuffix(strings.TrimSpace(text), kind.mark[:1]) // parsers disagree on \~~~
		if opens && closes && !endsInMark {
			texts[i] = enclose(kind.mark, text, kind.mark)
		} else {
			texts[i] = enclose("<"+kind.tag+">", text, "</"+kind.tag+">")
		}
	}
	return strings.Join(texts, "")
}

// A mark is sure to count next to one of these characters.
var (
	endsInGap     = regexp.MustCompile(`[ ("']$`)
	startsWithGap = regexp.MustCompile(`^[ )"'.,:;!?]`)
)

func (w markdownWriter) codeSpans(f formatted) string {
	var b strings.Builder
	for _, run := range runsBy(f, func(c char) bool { return c.code }) {
		text := run.text()
		switch {
		case !run[0].code:
			b.WriteString(run.escaped())
		case strings.Contains(text, "`"): // Markdown takes the padding off again
			b.WriteString(enclose(w.ticks+" ", text, " "+w.ticks))
		default:
			b.WriteString(enclose(w.ticks, text, w.ticks))
		}
	}
	return b.String()
}

func (f formatted) escaped() string {
	var b strings.Builder
	for i, c := range f {
		if c.escape && f.needsEscape(i) {
			b.WriteByte('\\')
		}
		b.WriteRune(c.r)
	}
	return b.String()
}

func (f formatted) needsEscape(i int) bool {
	alphanumeric := func(i int) bool {
		return i >= 0 && i < len(f) && (unicode.IsLetter(f[i].r) || unicode.IsDigit(f[i].r))
	}
	switch f[i].r {
	case '_':
		return !alphanumeric(i-1) || !alphanumeric(i+1)
	case '!':
		return !f[i].inline() || i == len(f)-1
	}
	return strings.ContainsRune("\\`*~[]<&", f[i].r)
}

// enclose puts marks around text. Spaces at its edges stay outside, because a
// mark next to a space is not one.
func enclose(open, text, end string) string {
	inner := strings.TrimSpace(text)
	if inner == "" {
		return text
	}
	before, after, _ := strings.Cut(text, inner)
	return before + open + inner + end + after
}
