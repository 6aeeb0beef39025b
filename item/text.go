package item

import (
	"cmp"
	"maps"
	"path"
	"slices"
)

// A Text is one version of what a comment or a review says. A thread stores it in one
// place only, [Thread.Texts], so that an edit or a deletion leaves nothing of the old text.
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
	// keptEarlyEdits is how many of the newest edits keep their body though their comment
	// is not known to be unanswered. The comment's own webhook may still be on its way.
	keptEarlyEdits = 10
)

// merge returns the newer of a stored version and one that has just arrived.
// A deletion is final.
func (x Text) merge(arrived Text) Text {
	switch {
	case x.State == TextDeleted && arrived.State == TextDeleted:
		return latest(x, arrived)
	case x.State == TextDeleted:
		return x
	case arrived.State == TextDeleted:
		return arrived
	}
	merged := x.newer(arrived)
	merged.Changed = x.Changed || arrived.Changed
	return merged
}

// newer chooses between two versions that are not deletions.
func (x Text) newer(arrived Text) Text {
	switch {
	case x.disputedBy(arrived):
		return x.withoutBody(TextDisputed)
	case arrived.after(x.Stamp):
		return arrived
	case x.after(arrived.Stamp):
		return x
	case arrived.State == TextDisputed, x.State == TextForgotten:
		return arrived // the version is the same, and this copy knows more
	default:
		return x
	}
}

// disputedBy reports whether two bodies differ, and their stamps cannot tell which is the
// present one.
func (x Text) disputedBy(arrived Text) bool {
	bothKnown := x.State == TextKnown && arrived.State == TextKnown
	if !bothKnown || x.Body == arrived.Body || !x.At.Equal(arrived.At) {
		return false
	}
	// An edit that arrives after a read may have been made after it, in the same second.
	editAfterRead := arrived.Seq == SeqChange && x.Seq > SeqChange
	return x.Seq == arrived.Seq || editAfterRead
}

func (x Text) withoutBody(why TextState) Text {
	if x.State == TextKnown {
		x.Body = ""
		x.State = why
	}
	return x
}

// keptTexts returns the texts that are worth storing. Those that a card may yet quote keep
// their body. Of the comments that changed last, only the version is kept.
func (t Thread) keptTexts() map[int64]Text {
	quotable := t.quotable()
	newestFirst := slices.SortedFunc(maps.Keys(t.Texts), func(a, b int64) int {
		return cmp.Or(t.Texts[b].At.Compare(t.Texts[a].At), cmp.Compare(b, a))
	})
	kept := map[int64]Text{}
	changes := 0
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

// quotable returns the ids of the comments that a card may yet quote: those that have no
// answer, the replies in review threads, and what a pull request's author has said, which
// may answer a request for changes. A card quotes the newest few, and an older one once
// those after it are deleted.
//
// A text that is dropped cannot come back. So this goes only by what no later fact can
// undo, and not by the turns themselves.
func (t Thread) quotable() map[int64]bool {
	ids := map[int64]bool{}
	if t.isGone() {
		return ids
	}
	answer := t.LastAnswer()
	for _, e := range t.Timeline {
		if !e.isComment() || e.Deleted {
			continue
		}
		forAnyone := e.isByOutsider() && !answer.after(e.Stamp)
		forOwner := slices.ContainsFunc(e.Owners, func(owner string) bool {
			return !t.Timeline.wroteOrPushedAfter(e.Stamp, owner)
		})
		mentions := slices.ContainsFunc(e.addressees(), func(person string) bool { return t.openMention(e, person) != "" })
		forReviewer := e.isReplyOnLine() || (t.isUnmergedPull() && t.isAuthor(e.By.Login))
		if mentions || (e.isRemark() && (forAnyone || forOwner || forReviewer)) {
			ids[e.Seq] = true
		}
	}
	return ids
}

// isUnmergedPull goes by the address, since a comment's webhook does not tell a pull request's refs.
func (t Thread) isUnmergedPull() bool {
	return path.Base(path.Dir(t.Header.URL)) == "pull" && t.Header.Ended != Merged
}

// withText returns an activity with the present text of its comment, if that is known.
func (t Thread) withText(a Activity) Activity {
	if text, stored := t.Texts[a.Seq]; stored && a.isComment() {
		a.Text = text.Body
	}
	return a
}

// WaitingComments returns the comments and reviews that the thread's card may quote,
// the newest first. The [Stamp.Seq] of each is its id.
func (t Thread) WaitingComments() []Activity {
	quotable := t.quotable()
	var waiting []Activity
	for _, turn := range t.turns(Routing{}) {
		waiting = append(waiting, turn.Cause)
		for _, remark := range t.newestRemarks(turn) {
			waiting = append(waiting, remark.Activity, remark.First)
		}
	}
	waiting = slices.DeleteFunc(waiting, func(a Activity) bool { return !a.isComment() || !quotable[a.Seq] })
	slices.SortStableFunc(waiting, func(a, b Activity) int { return b.version().compare(a.version()) })
	return slices.CompactFunc(waiting, func(a, b Activity) bool { return a.Seq == b.Seq })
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
	t.Header.Title = ""
	t.Header.Text = ""
	t.Texts = nil
	it.Thread = &t
	return it
}
