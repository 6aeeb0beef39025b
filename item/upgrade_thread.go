package item

import "maps"

// In format 1 each word held the text that its comment first had, and
// [Thread.Edits] the present text of the last few that were changed.
const (
	format1Edits   = 5
	format1Deleted = "_(deleted)_"
)

// Upgraded returns a thread that was stored in format 1 as it is stored now,
// without the text that has been edited out or deleted. It changes no other thread.
func (t Thread) Upgraded() Thread {
	t.Texts, t.Requests = maps.Clone(t.Texts), maps.Clone(t.Requests)
	if t.Texts == nil {
		t.Texts = map[int64]Text{}
	}
	moveText := func(w *Activity) {
		// Once the edits were full, an older one of this comment may have been pushed out.
		if w.Text != "" && w.isComment() && len(t.Edits) < format1Edits {
			t.Texts[w.Seq] = Text{Stamp: Stamp{At: w.At}, Body: w.Text}
		}
		w.Text = ""
	}
	for _, word := range []*Activity{&t.OutsiderChange, &t.OutsiderComment, &t.BotReopening, &t.MaintainerReply, &t.Closing} {
		moveText(word)
	}
	for key, ask := range t.Requests {
		moveText(&ask.Activity)
		t.Requests[key] = ask
	}
	for id, edit := range t.Edits {
		text := Text{Stamp: Stamp{At: edit.At}, Body: edit.Text, Changed: true}
		if edit.Text == format1Deleted {
			text = text.withoutBody(TextDeleted)
		}
		t.Texts[id] = text
	}
	if t.Header.Ended == Deleted {
		t.Header.Title, t.Header.Text = "", ""
	}
	return t.merge(Thread{})
}
