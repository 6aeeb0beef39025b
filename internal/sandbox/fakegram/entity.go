package fakegram

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
)

const maxEntities = 100

// Formatted is text as a reader sees it.
type Formatted struct {
	Text     string
	Entities []Entity // by offset, outer ones first

	// Dropped counts the formatting that was lost without an error: illegal
	// nesting, links that Telegram does not take, and entities past the 100th.
	Dropped int
}

// Entity is a formatted or active part of a text.
type Entity struct {
	// Type is the Bot API's name. Tags give "bold", "code", "pre", "text_link",
	// "text_mention", "blockquote" and so on. Outside code and links, "mention",
	// "bot_command", "hashtag", "email" and "url" (with a scheme) are detected.
	Type           string
	Offset, Length int    // in UTF-16 units
	Text           string // what it covers
	URL            string // of a text_link
	User           int64  // of a text_mention
	Language       string // of a pre
}

// Find returns the entities of the given types.
func (f Formatted) Find(types ...string) []Entity {
	return slices.DeleteFunc(slices.Clone(f.Entities), func(e Entity) bool { return !slices.Contains(types, e.Type) })
}

func wireEntities(entities []Entity) []object {
	var list []object
	for _, e := range entities {
		o := object{"type": e.Type, "offset": e.Offset, "length": e.Length}
		setOptional(o, "url", e.URL)
		setOptional(o, "language", e.Language)
		if e.User != 0 {
			o["user"] = User{ID: e.User, Name: e.Text}.wire()
		}
		list = append(list, o)
	}
	return list
}

// span is an entity while the text is being parsed. Its offsets are in bytes.
type span struct {
	kind     string
	from, to int
	url      string
	user     int64
	language string
}

func (s span) isCode() bool { return s.kind == "code" || s.kind == "pre" }

// isCodeOrLink reports whether nothing is detected inside s.
func (s span) isCodeOrLink() bool { return s.isCode() || s.url != "" || s.user != 0 }

func byPosition(a, b span) int { return cmp.Or(a.from-b.from, b.to-a.to) }

// A textBuilder gathers text and spans, and makes a Formatted of them.
type textBuilder struct {
	text    []byte
	spans   []span
	dropped int
}

// add appends text as Telegram cleans it: it removes carriage returns, direction
// overrides and three combining marks, and turns control characters into spaces.
func (b *textBuilder) add(text string) {
	b.text = append(b.text, strings.Map(func(r rune) rune {
		switch {
		case r == '\r', '\u2028' <= r && r <= '\u202e', r == '\u030a', r == '\u0333', r == '\u033f':
			return -1
		case r < ' ' && r != '\n':
			return ' '
		}
		return r
	}, text)...)
}

// finish trims the text, limits its entities and adds those that are detected.
func (b *textBuilder) finish() Formatted {
	tail := strings.TrimLeft(string(b.text), " \n")
	text := strings.TrimRight(tail, " \n")
	lead := len(b.text) - len(tail)
	var spans []span
	for _, s := range slices.Backward(b.spans) { // outer ones closed last
		s.from = max(s.from-lead, 0)
		s.to = min(s.to-lead, len(text))
		if s.from < s.to {
			spans = append(spans, s)
		}
	}
	slices.SortStableFunc(spans, byPosition)
	// Past the limit, Telegram drops bold and italic first, from the end.
	excess := max(len(spans)-maxEntities, 0)
	for i := len(spans) - 1; i >= 0 && len(spans) > maxEntities; i-- {
		if spans[i].kind == "bold" || spans[i].kind == "italic" {
			spans = slices.Delete(spans, i, i+1)
		}
	}
	spans = spans[:min(len(spans), maxEntities)]
	spans = append(spans, detect(text, spans)...)
	slices.SortStableFunc(spans, byPosition)

	f := Formatted{Text: text, Dropped: b.dropped + excess}
	at := 0     // in bytes
	offset := 0 // the same place, in UTF-16 units
	for _, s := range spans {
		offset += utf16Length(text[at:s.from])
		at = s.from
		covered := text[s.from:s.to]
		f.Entities = append(f.Entities, Entity{
			Type: s.kind, Offset: offset, Length: utf16Length(covered), Text: covered, URL: s.url, User: s.user,
			Language: s.language,
		})
	}
	return f
}

func utf16Length(text string) int { return len(utf16.Encode([]rune(text))) }
