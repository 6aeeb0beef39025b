package github

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// noteText keeps what a listed comment or review says. One that is known already
// keeps its version, so that reading it again changes no record.
func (s *threadReader) noteText(c comment) {
	text := c.text(item.SeqRead(s.at))
	stored, known := s.known.Texts[c.ID]
	stillForgotten := stored.State == item.TextForgotten && stored.At.Equal(text.At)
	switch {
	case !known:
	case stillForgotten || !textDiffers(text, stored):
		text.Stamp = stored.Stamp
	default:
		text.Changed = true
	}
	s.texts[c.ID] = text
}

// readWithdrawn finds the edits and deletions of the comments that the item has.
// A listing shows no deletion, so a comment that waits and was not listed is read by
// itself. One that a newer comment follows is left to [poller.rereadQuotes].
func (s *threadReader) readWithdrawn(ctx context.Context) error {
	it := item.Item{Subject: item.Subject{Kind: s.kind, Repo: s.repo, Facts: item.Facts{Thread: &s.known}}}
	unlisted, err := s.rereadComments(ctx, it, func(w item.Activity) bool {
		_, listed := s.texts[w.Seq]
		return !listed && !s.spokenAfter(w)
	})
	if err := ignoreForbidden(err); err != nil {
		return err
	}
	if len(unlisted) > 0 || s.changedSinceListing() {
		if err := s.confirmAgain(ctx); err != nil {
			return err
		}
	}
	s.withdrawn = unlisted
	if len(s.texts) > 0 && s.known.Number != 0 {
		s.withdrawn = append(s.withdrawn, textSignal(it, s.texts))
	}
	return nil
}

// spokenAfter reports whether a person's comment that was listed is newer than a word.
func (s *threadReader) spokenAfter(w item.Activity) bool {
	return slices.ContainsFunc(s.deeds, func(signal item.Signal) bool {
		return signal.Event.Verb == item.Commented && !signal.Event.By.Bot && signal.Event.At.After(w.At)
	})
}

// changedSinceListing reports whether something was written after the listing, and
// so perhaps after the repository was last seen to be public.
func (s *threadReader) changedSinceListing() bool {
	for _, text := range s.texts {
		if text.At.After(s.listed) {
			return true
		}
	}
	return s.thread.Updated.After(s.listed)
}

// quotesAnHour bounds the threads whose comments one repair reads. With more
// than that, each hour takes the next ones.
const quotesAnHour = 30

// rereadQuotes finds the edits and deletions that left their thread's updated_at
// as it was. It returns what it learned, and the first failure.
func (l *poller) rereadQuotes(ctx context.Context) (signals []item.Signal, failure error) {
	items, failure := l.Unsettled()
	items = slices.DeleteFunc(items, func(it item.Item) bool { return it.Thread == nil || len(it.Thread.WaitingComments()) == 0 })
	slices.SortFunc(items, func(a, b item.Item) int { return cmp.Compare(a.ID, b.ID) })
	first := int(time.Now().Unix()/3600) * quotesAnHour
	for n := range min(len(items), quotesAnHour) {
		it := items[(first+n)%len(items)]
		it.Repo = l.repo
		found, err := l.rereadComments(ctx, it, func(item.Activity) bool { return true })
		signals = append(signals, found...)
		if affectsAllCalls(ctx, err) {
			return signals, err
		}
		failure = cmp.Or(failure, ignoreDenied(err))
	}
	return signals, failure
}
