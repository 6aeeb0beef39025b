package item

import (
	"cmp"
	"maps"
	"slices"
)

// A Text is one version of a comment or a review. A thread stores it in one place
// only, [Thread.Texts], so that a newer version leaves nothing of the older.
type Text struct {
	// Stamp is the version: the comment's updated_at, with [SeqFirst] for the
	// original, [SeqChange] for an edit's webhook, and [SeqRead] for a read.
	Stamp
	Body  string    `json:"body,omitempty"` // the start of its Markdown, if the state is TextKnown
	State TextState `json:"state,omitempty"`
	// Changed is set if the comment was edited or deleted. Its version is then
	// remembered, so that a late webhook cannot bring the old text back.
	Changed bool `json:"changed,omitempty"`
	// Review is the review that a deleted comment on a line was in.
	Review int64 `json:"review,omitempty"`
}

// A TextState says why a [Text] has no body.
type TextState string

// The states of a text.
const (
	TextKnown     TextState = ""
	TextForgotten TextState = "forgotten" // no card could quote it
	TextDisputed  TextState = "disputed"  // it changed within one second, and only GitHub knows to what
	TextDeleted   TextState = "deleted"
)

const (
	// keptChanges is how many edited or deleted comments a thread remembers.
	keptChanges = 200
	// keptEarlyEdits is how many of the newest edits keep their body though nothing
	// waits on it: the webhook of the comment itself may still be on its way.
	keptEarlyEdits = 10
)

// merge returns the newer of a stored version and one that has just arrived.
func (x Text) merge(arrived Text) Text {
	newer := x
	switch {
	case x.State == TextDeleted && arrived.State == TextDeleted:
		return latest(x, arrived)
	case x.State == TextDeleted:
		return x
	case arrived.State == TextDeleted:
		return arrived
	case x.disputedBy(arrived):
		newer = x.withoutBody(TextDisputed)
	case arrived.after(x.Stamp):
		newer = arrived
	case x.after(arrived.Stamp):
	case arrived.State == TextDisputed, x.State == TextForgotten:
		newer = arrived
	}
	newer.Changed = x.Changed || arrived.Changed
	return newer
}

// disputedBy reports whether two bodies differ, and time cannot tell which is the
// present one. An edit that arrives after a read of its second may be the later of the two.
func (x Text) disputedBy(arrived Text) bool {
	differ := x.State == TextKnown && arrived.State == TextKnown && x.Body != arrived.Body
	editAfterRead := arrived.Seq == SeqChange && x.Seq > SeqChange
	return differ && x.At.Equal(arrived.At) && (x.Seq == arrived.Seq || editAfterRead)
}

func (x Text) withoutBody(why TextState) Text {
	if x.State == TextKnown {
		x.Body, x.State = "", why
	}
	return x
}

// keptTexts returns the texts that a card may yet quote, and the versions of the
// comments that changed last.
func (t Thread) keptTexts() map[int64]Text {
	quotable := t.quotable()
	newestFirst := slices.SortedFunc(maps.Keys(t.Texts), func(a, b int64) int {
		return cmp.Or(t.Texts[b].At.Compare(t.Texts[a].At), cmp.Compare(b, a))
	})
	kept, changes := map[int64]Text{}, 0
	for _, id := range newestFirst {
		text := t.Texts[id]
		if text.Changed {
			changes++
		}
		mayBeEarly := text.Seq == SeqChange && changes <= keptEarlyEdits && !t.isGone()
		switch {
		case quotable[id] || mayBeEarly:
			kept[id] = text
		case text.Changed && changes <= keptChanges:
			kept[id] = text.withoutBody(TextForgotten)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return kept
}

// quotable returns the ids of the comments that have no answer. A card quotes the
// newest, and an older one once those after it are deleted.
func (t Thread) quotable() map[int64]bool {
	ids := map[int64]bool{}
	if t.isGone() {
		return ids
	}
	for _, word := range t.outsiderComments() {
		if word.isComment() && !word.Deleted && !t.MaintainerReply.after(word.Stamp) {
			ids[word.Seq] = true
		}
	}
	for key := range t.Requests {
		for _, ask := range t.requestsWithKey(key) {
			if ask.isComment() && !ask.Deleted && !ask.Withdrawn && !t.answered(ask) {
				ids[ask.Seq] = true
			}
		}
	}
	return ids
}

// withText returns a word with the present text of its comment, if that is known.
func (t Thread) withText(w Activity) Activity {
	if text, stored := t.Texts[w.Seq]; stored && w.isComment() {
		w.Text = text.Body
	}
	return w
}

// WaitingComments returns the comments and reviews that keep the thread open,
// the newest first. The [Stamp.Seq] of each is its id.
func (t Thread) WaitingComments() []Activity {
	var words []Activity
	if t.survivesClosing(t.OutsiderComment) && !t.MaintainerReply.after(t.OutsiderComment.Stamp) {
		words = append(words, t.OutsiderComment)
	}
	for _, ask := range t.OpenRequests() {
		words = append(words, ask.Activity)
	}
	words = slices.DeleteFunc(words, func(w Activity) bool { return !w.isComment() })
	slices.SortStableFunc(words, func(a, b Activity) int { return b.version().compare(a.version()) })
	return slices.CompactFunc(words, func(a, b Activity) bool { return a.Seq == b.Seq })
}

// LacksText reports whether GitHub must be asked what a comment says now.
func (t Thread) LacksText(comment Activity) bool {
	text, stored := t.Texts[comment.Seq]
	return !stored || text.State != TextKnown
}

// WithoutText returns the item without the title, the body or any comment's text
// of its thread. Such a copy may be kept where no edit or deletion reaches it.
func (it Item) WithoutText() Item {
	if it.Thread == nil {
		return it
	}
	t := *it.Thread
	t.Header.Title, t.Header.Text, t.Texts = "", "", nil
	it.Thread = &t
	return it
}
