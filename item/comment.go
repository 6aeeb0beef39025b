package item

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// MaxComment is the longest comment, in characters, that a card shows whole.
// Nothing is posted that was not shown.
const MaxComment = 3000

// The reasons for which a comment is not taken.
var (
	ErrNoComments = errors.New("this item takes no comments")
	ErrReadOnly   = errors.New("pager is read-only")
	ErrBusy       = errors.New("an action is under way")
	ErrSpokenFor  = errors.New("somebody else's comment is waiting on the card")
	ErrTooLong    = fmt.Errorf("a comment can have %d characters at most", MaxComment)
)

// Compose returns the item with a comment on its card, to be posted or cancelled.
func (it Item) Compose(by User, text string, opts Options, now time.Time) (Item, error) {
	switch {
	case it.Thread == nil:
		return it, ErrNoComments
	case opts.ReadOnly:
		return it, ErrReadOnly
	case it.ActiveAction(now) != nil:
		return it, ErrBusy
	case it.Prompt != nil && it.Prompt.Button == Post && it.Prompt.By.ID != 0 && it.Prompt.By.ID != by.ID:
		return it, ErrSpokenFor
	case utf8.RuneCountInString(text) > MaxComment:
		return it, ErrTooLong
	}
	it.Prompt = &Prompt{Button: Post, By: by, Text: text, Root: it.replyRoot()}
	if it.Outcome != nil && !it.Outcome.Unknown {
		it.Outcome = nil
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
	if it.Prompt == nil {
		it.Prompt = &Prompt{Button: Post, By: a.By, Text: a.Text, Root: a.Root}
	}
	if a.Sent {
		it.Unposted = &Unposted{Digest: digest(a.Text), Key: a.Key, First: a.Began()}
	}
	return it
}

// posted takes a comment off the card once it has been found on GitHub after all.
func (it Item) posted(key string) Item {
	if it.Unposted == nil || it.Unposted.Key != key {
		return it
	}
	if it.Prompt != nil && it.Prompt.Button == Post && it.Unposted.holds(it.Prompt.Text) {
		it.Prompt = nil
	}
	it.Unposted = nil
	return it
}

// replyRoot returns where a comment goes: under what the card quoted when the
// writing began, whatever has been said since.
func (it Item) replyRoot() int64 {
	switch {
	case it.Prompt != nil && (it.Prompt.Button == Reply || it.Prompt.Button == Post):
		return it.Prompt.Root
	case it.Thread != nil:
		return it.Thread.Quoted(it.Routing).Root
	default:
		return 0
	}
}
