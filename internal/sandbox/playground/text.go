package playground

import (
	"unicode/utf16"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// A part is plain text, or else an entity with the parts inside it.
type part struct {
	Text      string
	Type, URL string
	Parts     []part
}

// parts returns a message as a tree. It uses only the text and entities that
// Telegram parsed, so nothing that the bot sent can reach the page as markup.
func parts(f fakegram.Formatted) []part {
	text := utf16.Encode([]rune(f.Text))
	return split(text, 0, len(text), f.Entities)
}

// split divides text[from:to] by the entities that begin in it, outer ones first.
func split(text []uint16, from, to int, entities []fakegram.Entity) (parts []part) {
	plain := func(end int) {
		if from < end {
			parts = append(parts, part{Text: string(utf16.Decode(text[from:end]))})
		}
	}
	for len(entities) > 0 {
		e, next := entities[0], 1
		end := min(e.Offset+e.Length, to)
		for next < len(entities) && entities[next].Offset < end {
			next++
		}
		plain(e.Offset)
		parts = append(parts, part{Type: e.Type, URL: e.URL, Parts: split(text, e.Offset, end, entities[1:next])})
		from = end
		entities = entities[next:]
	}
	plain(to)
	return parts
}
