package item

import (
	"slices"
	"time"
)

// A notice repeats a thread's title and somebody's words, either of which may be withdrawn on
// GitHub later. So pager stores a digest of them, which tells when the notice must be edited.

// NewestTurn returns the waiting turn that began last, or the zero Turn.
func (it Item) NewestTurn(now time.Time) Turn {
	var newest Turn
	for _, turn := range it.Turns(now) {
		if !turn.Since.Before(newest.Since) {
			newest = turn
		}
	}
	return newest
}

// HeadlineDigest returns a digest of a thread's title and the words of its newest turn.
// It returns "" for an item of another kind.
func (it Item) HeadlineDigest(now time.Time) string {
	if it.Thread == nil {
		return ""
	}
	return it.Thread.digestWith(it.Thread.WordsOf(it.NewestTurn(now)))
}

// HeadlineStands reports whether the title and the words of an earlier [Item.HeadlineDigest]
// are still on GitHub. That is known only of a comment that still waits for an answer.
func (it Item) HeadlineStands(headline string) bool {
	t := it.Thread
	if t == nil {
		return true
	}
	words := []string{"", t.Header.Text}
	for _, comment := range t.WaitingComments() {
		words = append(words, comment.Text)
	}
	return slices.ContainsFunc(words, func(text string) bool { return t.digestWith(text) == headline })
}

// TitleDigest returns a digest of a thread's title, or "" for an item of another kind.
func (it Item) TitleDigest() string {
	if it.Thread == nil {
		return ""
	}
	return it.Thread.digestWith("")
}

func (t Thread) digestWith(words string) string { return digest(t.Header.Title + "\n" + words) }
