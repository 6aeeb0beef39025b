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
	case it.Working(now) != nil:
		return it, ErrBusy
	case it.Prompt != nil && it.Prompt.Button == Post && it.Prompt.By.ID != 0 && it.Prompt.By.ID != by.ID:
		return it, ErrSpokenFor
	case utf8.RuneCountInString(text) > MaxComment:
		return it, ErrTooLong
	}
	it.Prompt, it.Outcome = &Prompt{Button: Post, By: by, Text: text, Root: it.replyRoot()}, nil
	return it, nil
}

// replyRoot returns where a comment goes: under what the card quoted when the
// writing began, whatever has been said since.
func (it Item) replyRoot() int64 {
	switch {
	case it.Prompt != nil && (it.Prompt.Button == Reply || it.Prompt.Button == Post):
		return it.Prompt.Root
	case it.Thread != nil:
		return it.Thread.Quoted(it.Verdict).Root
	default:
		return 0
	}
}
