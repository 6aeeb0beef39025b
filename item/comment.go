package item

import (
	"time"
	"unicode/utf8"
)

// MaxComment is the longest comment, in characters, that a card shows whole.
// Nothing is posted that was not shown.
const MaxComment = 3000

// Compose returns the item with a comment on its card, to be posted or cancelled.
func (it Item) Compose(by User, text string, opts Options, now time.Time) (Item, error) {
	prompt := it.Dialogue.Prompt
	switch {
	case it.Thread == nil:
		return it, ErrNoComments
	case opts.ReadOnly:
		return it, ErrReadOnly
	case it.ActiveAction(now) != nil:
		return it, ErrBusy
	case prompt.isFor(Post) && prompt.isByAnother(by):
		return it, ErrOthersComment
	case utf8.RuneCountInString(text) > MaxComment:
		return it, ErrTooLong
	}
	preview := Prompt{Button: Post, By: by, Text: text, Review: prompt.takesReviewFrom(by)}
	if !preview.Review {
		preview.Root = it.replyRoot(now)
	}
	it.Dialogue.Prompt = &preview
	if outcome := it.Dialogue.Outcome; outcome != nil && outcome.Result != ResultUnknown {
		it.Dialogue.Outcome = nil
	}
	return it, nil
}

// takesReviewFrom reports whether a person's next text is a request for changes: they have
// pressed that button, or are correcting the text that they gave it.
func (p *Prompt) takesReviewFrom(person User) bool {
	return p != nil && p.By.ID == person.ID && (p.Button == RequestChanges || p.Review)
}

// actionButton returns the button whose action starts when the prompt is confirmed.
func (p Prompt) actionButton() Button {
	if p.Review {
		return RequestChanges
	}
	return p.Button
}

// An Unposted is a comment that was sent, and may or may not be on GitHub. Posting the
// same text again uses the same [Action.Key], so the comment cannot appear twice.
type Unposted struct {
	Digest string    `json:"digest"` // of its text
	Key    string    `json:"key"`
	First  time.Time `json:"first"` // when it was first confirmed
}

func (u *Unposted) hasText(b Button, text string) bool {
	return u != nil && u.Digest == postDigest(b, text)
}

// postDigest tells a comment from a review that has the same text.
func postDigest(b Button, text string) string {
	if b == RequestChanges {
		return digest(string(b) + "\x00" + text)
	}
	return digest(text)
}

// withCommentRestored puts the comment of a failed Post back on the card, so that
// nobody has to type it again.
func (it Item) withCommentRestored(a Action) Item {
	if it.Dialogue.Prompt == nil {
		it.Dialogue.Prompt = &Prompt{Button: Post, By: a.By, Text: a.Text, Root: a.Root, Review: a.Button == RequestChanges}
	}
	if a.Sent {
		it.Dialogue.Unposted = &Unposted{Digest: postDigest(a.Button, a.Text), Key: a.Key, First: a.Began()}
	}
	return it
}

// withCommentPosted takes a restored comment off the card, once it has been found on
// GitHub after all.
func (it Item) withCommentPosted(key string) Item {
	unposted := it.Dialogue.Unposted
	if unposted == nil || unposted.Key != key {
		return it
	}
	if prompt := it.Dialogue.Prompt; prompt.isFor(Post) && unposted.hasText(prompt.actionButton(), prompt.Text) {
		it.Dialogue.Prompt = nil
	}
	it.Dialogue.Unposted = nil
	return it
}

// replyRoot returns the [Activity.Root] of a new comment. The comment goes under what the
// card quoted when the person began to write, whatever has been said since.
func (it Item) replyRoot(now time.Time) int64 {
	prompt := it.Dialogue.Prompt
	switch {
	case prompt.isFor(Reply), prompt.isFor(Post):
		return prompt.Root
	case it.Thread != nil:
		return it.Quoted(now).Root
	default:
		return 0
	}
}
