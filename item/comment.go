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
	switch {
	case it.Thread == nil:
		return it, ErrNoComments
	case opts.ReadOnly:
		return it, ErrReadOnly
	case it.ActiveAction(now) != nil:
		return it, ErrBusy
	case it.Dialogue.Prompt != nil && it.Dialogue.Prompt.Button == Post && it.Dialogue.Prompt.isByAnother(by):
		return it, ErrOthersComment
	case utf8.RuneCountInString(text) > MaxComment:
		return it, ErrTooLong
	}
	it.Dialogue.Prompt = &Prompt{Button: Post, By: by, Text: text, Root: it.replyRoot()}
	if it.Dialogue.Outcome != nil && it.Dialogue.Outcome.Result != ResultUnknown {
		it.Dialogue.Outcome = nil
	}
	return it, nil
}

// An Unposted is a comment that may be on GitHub. Posting the same text again
// uses the same key, and so looks for it first.
type Unposted struct {
	Digest string    `json:"digest"` // of its text
	Key    string    `json:"key"`
	First  time.Time `json:"first"` // when it was first confirmed
}

func (u *Unposted) holds(text string) bool { return u != nil && u.Digest == digest(text) }

// notPosted puts a comment back on the card, so that nobody has to type it again.
func (it Item) notPosted(a Action) Item {
	if it.Dialogue.Prompt == nil {
		it.Dialogue.Prompt = &Prompt{Button: Post, By: a.By, Text: a.Text, Root: a.Root}
	}
	if a.Sent {
		it.Dialogue.Unposted = &Unposted{Digest: digest(a.Text), Key: a.Key, First: a.Began()}
	}
	return it
}

// posted takes a comment off the card once it has been found on GitHub after all.
func (it Item) posted(key string) Item {
	if it.Dialogue.Unposted == nil || it.Dialogue.Unposted.Key != key {
		return it
	}
	if it.Dialogue.Prompt != nil && it.Dialogue.Prompt.Button == Post && it.Dialogue.Unposted.holds(it.Dialogue.Prompt.Text) {
		it.Dialogue.Prompt = nil
	}
	it.Dialogue.Unposted = nil
	return it
}

// replyRoot returns where a comment goes: under what the card quoted when the
// writing began, whatever has been said since.
func (it Item) replyRoot() int64 {
	switch {
	case it.Dialogue.Prompt != nil && (it.Dialogue.Prompt.Button == Reply || it.Dialogue.Prompt.Button == Post):
		return it.Dialogue.Prompt.Root
	case it.Thread != nil:
		return it.Thread.Quoted(it.Routing).Root
	default:
		return 0
	}
}
