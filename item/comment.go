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
	it.Dialogue.Prompt = &Prompt{Button: Post, By: by, Text: text, Root: it.replyRoot(now)}
	if outcome := it.Dialogue.Outcome; outcome != nil && outcome.Result != ResultUnknown {
		it.Dialogue.Outcome = nil
	}
	return it, nil
}

// An Unposted is a comment that was sent, and may or may not be on GitHub. Posting the
// same text again uses the same [Action.Key], so the comment cannot appear twice.
type Unposted struct {
	Digest string    `json:"digest"` // of its text
	Key    string    `json:"key"`
	First  time.Time `json:"first"` // when it was first confirmed
}

func (u *Unposted) hasText(text string) bool { return u != nil && u.Digest == digest(text) }

// withCommentRestored puts the comment of a failed Post back on the card, so that
// nobody has to type it again.
func (it Item) withCommentRestored(a Action) Item {
	if it.Dialogue.Prompt == nil {
		it.Dialogue.Prompt = &Prompt{Button: Post, By: a.By, Text: a.Text, Root: a.Root}
	}
	if a.Sent {
		it.Dialogue.Unposted = &Unposted{Digest: digest(a.Text), Key: a.Key, First: a.Began()}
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
	if prompt := it.Dialogue.Prompt; prompt.isFor(Post) && unposted.hasText(prompt.Text) {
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
