package control

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// A text is where a free text is in the chat, and how it stands.
type text struct {
	records.Message
	Sent  time.Time `json:"sent"`
	State textState `json:"state"`
	About item.ID   `json:"about,omitempty"` // the item in whose topic it was written
}

type textState string

const (
	waiting    textState = "waiting"
	answered   textState = "answered"
	unanswered textState = "unanswered"
)

func (s textState) reaction() string {
	switch s {
	case waiting:
		return card.Seen
	case answered:
		return card.Answered
	default:
		return card.Unanswered
	}
}

// keptTexts is how long a late answer still finds its text's topic.
const keptTexts = 7 * 24 * time.Hour

// due is when the text is given up on or, after that, forgotten.
func (t text) due() time.Time {
	if t.State == waiting {
		return t.Sent.Add(item.JobTimeout)
	}
	return t.Sent.Add(keptTexts)
}

var (
	textsByDue = store.NewIndex("due", func(t text) (string, bool) { return store.TimeKey(t.due()), true })
	texts      = store.NewTable("texts", textsByDue)
)

func messageKey(id int64) string { return strconv.FormatInt(id, 10) }

func (c *Control) loadText(key string) (text, error) {
	return records.Read(c.Records, func(tx *store.Tx) (text, error) { return records.Lookup(c.Records, tx, texts, key) })
}

// setText stores a text, and has its reaction shown.
func (c *Control) setText(tx *store.Tx, t text) error {
	_, err := c.reactions.StartIn(tx, t.ID)
	return cmp.Or(err, texts.Put(tx, messageKey(t.ID), t))
}

// textEnded ends a text's wait. One that is unknown is left alone.
func (c *Control) textEnded(tx *store.Tx, message int64, state textState) error {
	t, err := records.Lookup(c.Records, tx, texts, messageKey(message))
	if t.State = state; err != nil || t.ID == 0 {
		return err
	}
	return c.setText(tx, t)
}

// react shows the reaction that a text should have by now. One that a chat does
// not allow is no loss.
func (c *Control) react(ctx context.Context, message int64) (struct{}, error) {
	return flow.Attempt(ctx, "react", func(ctx context.Context) (struct{}, error) {
		t, err := c.loadText(messageKey(message))
		if err == nil && t.ID != 0 {
			err = c.Reconciler.React(ctx, t.Message, t.State.reaction(), telegram.PriorityHigh)
		}
		return struct{}{}, retry.Classify(err)
	}).Value, nil
}

// TextsStep returns the step that gives up on texts which have had no answer in
// an hour, and forgets old ones.
func (c *Control) TextsStep() schedule.Step {
	return schedule.Step{Name: "texts", Due: c.dueTexts, Next: c.nextText, Do: c.giveUp}
}

func (c *Control) dueTexts(now time.Time) ([]string, error) {
	due := store.Span{To: store.TimeKey(now.Add(1))}
	return records.Read(c.Records, func(tx *store.Tx) ([]string, error) {
		return records.Keys[string](textsByDue.Range(tx, due), records.All)
	})
}

func (c *Control) nextText(after time.Time) (time.Time, error) {
	return records.Read(c.Records, func(tx *store.Tx) (time.Time, error) {
		for entry, err := range textsByDue.Range(tx, store.Span{From: store.TimeKey(after.Add(1))}) {
			return store.KeyTime(entry.Sort), err
		}
		return time.Time{}, nil
	})
}

func (c *Control) giveUp(ctx context.Context, key string) error {
	t, err := c.loadText(key)
	if err != nil || t.due().After(time.Now()) {
		return err
	}
	if t.State != waiting {
		return c.Records.Update(func(tx *store.Tx) error { return texts.Delete(tx, key) })
	}
	err = c.Reconciler.React(ctx, t.Message, unanswered.reaction(), telegram.PriorityLow)
	if _, limited := errors.AsType[*telegram.LimitError](err); limited {
		return schedule.ErrNotNow
	}
	if err != nil && !outOfReach(err) && time.Since(t.Sent) < keptTexts {
		return err
	}
	return c.Records.Update(func(tx *store.Tx) error {
		if t, err = records.Lookup(c.Records, tx, texts, key); err != nil || t.State != waiting {
			return cmp.Or(err, c.textEnded(tx, t.ID, t.State)) // the answer came meanwhile, and its reaction goes on top
		}
		t.State = unanswered
		return texts.Put(tx, key, t)
	})
}

// outOfReach reports whether a text can never have the reaction that was refused.
func outOfReach(err error) bool {
	refusal, ok := errors.AsType[*telegram.Error](err)
	return ok && refusal.MigrateTo != 0 || errors.Is(err, telegram.ErrMessageGone) || errors.Is(err, telegram.ErrNoReaction)
}
