package item

import "maps"

// WithoutText returns the item without the title, the body or any comment's text
// of its thread. Such a copy may be kept where no edit or deletion reaches it.
func (it Item) WithoutText() Item {
	if it.Thread == nil {
		return it
	}
	t := *it.Thread
	t.Page.Title, t.Page.Text = "", ""
	for _, word := range []*Word{&t.Offered, &t.Said, &t.Revived, &t.Answer, &t.End} {
		word.Text = ""
	}
	t.Asks = maps.Clone(t.Asks)
	for key, ask := range t.Asks {
		ask.Text = ""
		t.Asks[key] = ask
	}
	t.Edits = nil
	it.Thread = &t
	return it
}
