package control

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// TextsStep returns the schedule's step for free texts. It marks a text as unanswered
// after an hour without an answer, and stops tracking it after a week.
func (c *Control) TextsStep() schedule.Step {
	return schedule.Step{Name: "texts", Due: c.dueTexts, Next: c.nextTextDue, Do: c.expireText}
}

// dueTexts returns the keys of the texts that are due at or before now.
func (c *Control) dueTexts(now time.Time) ([]string, error) {
	due := store.Span{To: store.TimeKey(now.Add(time.Nanosecond))}
	return records.Read(c.Records, func(tx *store.Tx) ([]string, error) {
		return records.Keys[string](textsByDue.Range(tx, due), records.All)
	})
}

// nextTextDue returns the first time after the given one at which a text is due, or the zero time.
func (c *Control) nextTextDue(after time.Time) (time.Time, error) {
	later := store.Span{From: store.TimeKey(after.Add(time.Nanosecond))}
	return records.Read(c.Records, func(tx *store.Tx) (time.Time, error) {
		for first, err := range textsByDue.Range(tx, later) {
			return store.KeyTime(first.Sort), err
		}
		return time.Time{}, nil
	})
}

// expireText times out a waiting text, and deletes any other, if it is still due.
func (c *Control) expireText(ctx context.Context, key string) error {
	text, err := c.loadText(key)
	if err != nil || text.due().After(time.Now()) {
		return err
	}
	if text.State != textWaiting {
		return c.Records.Update(func(tx *store.Tx) error { return texts.Delete(tx, key) })
	}
	if err := c.showTimeout(ctx, text); err != nil {
		return err
	}
	return c.Records.Update(func(tx *store.Tx) error { return c.storeTimeout(tx, key) })
}

// showTimeout gives a text the reaction for "unanswered". It returns an error only if
// the schedule should try again.
func (c *Control) showTimeout(ctx context.Context, text trackedText) error {
	err := c.Reconciler.React(ctx, text.Message, textUnanswered.reaction(), telegram.PriorityLow)
	if _, limited := errors.AsType[*telegram.LimitError](err); limited {
		return schedule.ErrNotNow
	}
	if canNeverReact(err) || time.Since(text.Sent) >= textRetention {
		return nil
	}
	return err
}

// canNeverReact reports whether the error of a reaction means that no later try can work.
func canNeverReact(err error) bool {
	chatWasReplaced := telegram.MovedTo(err) != 0
	return chatWasReplaced || errors.Is(err, telegram.ErrMessageGone) || errors.Is(err, telegram.ErrNoReaction)
}

func (c *Control) storeTimeout(tx *store.Tx, key string) error {
	text, err := c.getText(tx, key)
	if err != nil || text.ID == 0 {
		return err
	}
	if text.State != textWaiting {
		// The answer came during showTimeout, which may have replaced its reaction. Show that again.
		return c.putText(tx, text)
	}
	text.State = textUnanswered
	return texts.Put(tx, key, text)
}
