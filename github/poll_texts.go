package github

import (
	"context"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// addText keeps the text of a listed comment or review. If the stored text is the same,
// it keeps the stored stamp too, so that reading a comment again changes no record.
func (r *threadReader) addText(c comment) {
	text := c.text(item.SeqRead(r.began))
	if stored, isStored := r.stored.Texts[c.ID]; isStored {
		// An item drops the texts that no card can quote. That is no edit.
		onlyForgotten := stored.State == item.TextForgotten && stored.At.Equal(text.At)
		if textDiffers(text, stored) && !onlyForgotten {
			text.Changed = true
		} else {
			text.Stamp = stored.Stamp
		}
	}
	r.texts[c.ID] = text
}

// readTextChanges finds the edits and deletions of the stored thread's comments.
//
// A listing does not show deletions, so each waiting comment that was not listed is
// read by itself. To save calls, one that a person has since commented after is left
// to the hourly [poller.rereadWaitingComments].
func (r *threadReader) readTextChanges(ctx context.Context) error {
	p := r.poller
	it := item.Item{Subject: item.Subject{Kind: r.kind, Repo: p.repo, Facts: item.Facts{Thread: &r.stored}}}
	unlisted, err := p.client.rereadComments(ctx, it, func(waiting item.Activity) bool {
		_, listed := r.texts[waiting.Seq]
		return !listed && !r.hasCommentAfter(waiting.At)
	})
	if ignoreForbidden(err) != nil {
		return err
	}
	if len(unlisted) > 0 || r.changedSinceListing() {
		if err := p.confirmRepo(ctx); err != nil {
			return err
		}
	}
	r.textChanges = unlisted
	if len(r.texts) > 0 && r.isStored() {
		r.textChanges = append(r.textChanges, textSignal(it, r.texts))
	}
	return nil
}

// hasCommentAfter reports whether a person's comment that was listed is newer than a time.
func (r *threadReader) hasCommentAfter(at time.Time) bool {
	return slices.ContainsFunc(r.events, func(signal item.Signal) bool {
		event := signal.Event
		return event.Verb == item.Commented && !event.By.Bot && event.At.After(at)
	})
}

// changedSinceListing reports whether some text was written after the thread was listed.
// The repository may have become private in between.
func (r *threadReader) changedSinceListing() bool {
	for _, text := range r.texts {
		if text.At.After(r.listedUpdate) {
			return true
		}
	}
	return r.thread.Updated.After(r.listedUpdate)
}
