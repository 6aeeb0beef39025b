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

// A text is a free text that was dispatched. Its words are not kept.
type text struct {
	records.Message
	Sent     time.Time `json:"sent"`
	Reaction string    `json:"reaction"` // the one it should have
}

// keptTexts is how long a late answer still finds its text's topic.
const keptTexts = 7 * 24 * time.Hour

// due is when the text is given up on or, after that, forgotten.
func (t text) due() time.Time {
	if t.Reaction == card.Seen {
		return t.Sent.Add(item.JobPatience)
	}
	return t.Sent.Add(keptTexts)
}

var (
	textsByDue = store.NewIndex("due", func(t text) (string, bool) { return store.TimeKey(t.due()), true })
	texts      = store.NewTable("texts", textsByDue)
)

func messageKey(id int64) string { return strconv.FormatInt(id, 10) }

// findText returns the zero text for one that is unknown or damaged.
func findText(tx *store.Tx, key string) (text, error) {
	t, err := texts.Get(tx, key)
	if _, damaged := errors.AsType[*store.DamagedError](err); damaged || errors.Is(err, store.ErrNotFound) {
		return text{}, nil
	}
	return t, err
}

func (c *Control) loadText(key string) (text, error) {
	return records.Read(c.Records, func(tx *store.Tx) (text, error) { return findText(tx, key) })
}

type textPayload struct {
	Text     string `json:"text"`
	Message  int64  `json:"message"`
	Reply    string `json:"reply,omitempty"`
	Thing    *thing `json:"thing,omitempty"`
	Language string `json:"language"`
}

// A thing is the item in whose topic a text was written.
type thing struct {
	ID     item.ID       `json:"id"`
	Kind   item.Kind     `json:"kind"`
	Repo   string        `json:"repo"`
	State  item.Status   `json:"state"`
	Number int           `json:"number,omitempty"`
	Links  []string      `json:"links"`
	Text   telegram.HTML `json:"text"` // its card
}

// StartText has a free text dispatched.
func (c *Control) StartText(tx *store.Tx, m *telegram.Incoming, about item.Item) error {
	policy := c.Policy()
	p := textPayload{Text: telegram.Cut(m.Text, 4000), Message: m.ID, Language: c.Language}
	if m.ReplyTo != nil {
		p.Reply = telegram.Cut(m.ReplyTo.Text, 1000)
	}
	if now := policy.Now(); about.ID != "" {
		about.Prompt = nil // somebody's unposted words
		p.Thing = &thing{ID: about.ID, Kind: about.Kind, Repo: about.Repo.Name, State: about.Status(now), Links: []string{}}
		p.Thing.Text = card.Draw(about, "", policy, now).Text
		if url := about.Summary().URL; url != "" {
			p.Thing.Links = append(p.Thing.Links, url)
		}
		if about.Thread != nil {
			p.Thing.Number = about.Thread.Number
		}
	}
	_, err := c.sendTexts.StartIn(tx, p)
	tx.AfterCommit(c.Records.Wake)
	return cmp.Or(err, c.setText(tx, text{records.Message{Chat: m.Chat, Topic: m.Topic, ID: m.ID}, time.Now().UTC(), card.Seen}))
}

func (c *Control) sendText(ctx context.Context, p textPayload) (string, error) {
	lapse, err := flow.Step(ctx, "read the text's time", func(context.Context) (time.Time, error) {
		t, err := c.loadText(messageKey(p.Message))
		return t.Sent.Add(item.Lapse), err
	})
	if err != nil {
		return "", err
	}
	result, failure := dispatch(ctx, c, "pager-text", p, lapse)
	if failure == nil {
		return result, nil
	}
	return flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		said := note{Message: p.Message, Text: card.NotSent(retry.Reason(failure))}
		return "not done: " + retry.Reason(failure), cmp.Or(c.textEnded(tx, p.Message, card.Unanswered), c.tell(tx, said))
	})
}

// setText stores a text, and has its reaction shown.
func (c *Control) setText(tx *store.Tx, t text) error {
	_, err := c.reactions.StartIn(tx, t.ID)
	return cmp.Or(err, texts.Put(tx, messageKey(t.ID), t))
}

// textEnded gives a text its last reaction. One that is unknown is left alone.
func (c *Control) textEnded(tx *store.Tx, message int64, reaction string) error {
	t, err := findText(tx, messageKey(message))
	if t.Reaction = reaction; err != nil || t.ID == 0 {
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
			err = c.Telegram.Chat(t.Chat, telegram.Prompt).React(ctx, t.ID, t.Reaction)
		}
		return struct{}{}, retry.Sort(err)
	}).Value, nil
}

// TextsStep returns the step that gives up on texts which have had no answer in
// an hour, and forgets old ones.
func (c *Control) TextsStep() schedule.Step {
	return schedule.Step{Name: "texts", Due: c.dueTexts, Next: c.nextText, Do: c.giveUp}
}

func (c *Control) dueTexts(now time.Time) ([]string, error) {
	return records.Read(c.Records, func(tx *store.Tx) (keys []string, _ error) {
		for entry, err := range textsByDue.Range(tx, store.Span{To: store.TimeKey(now.Add(1))}) {
			if err != nil {
				return nil, err
			}
			keys = append(keys, entry.Key)
		}
		return keys, nil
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
	if t.Reaction != card.Seen {
		return c.Records.Update(func(tx *store.Tx) error { return texts.Delete(tx, key) })
	}
	err = c.Telegram.Chat(t.Chat, telegram.Normal).React(ctx, t.ID, card.Unanswered)
	if _, limited := errors.AsType[*telegram.LimitError](err); limited {
		return schedule.ErrNotNow
	}
	// A text that is gone, or a chat that allows no reactions, will not get better.
	if err != nil && !errors.Is(err, telegram.ErrMessageGone) && !errors.Is(err, telegram.ErrNoReaction) {
		return err
	}
	return c.Records.Update(func(tx *store.Tx) error {
		if t, err = findText(tx, key); err != nil || t.Reaction != card.Seen {
			return cmp.Or(err, c.setText(tx, t)) // the answer came meanwhile, and its reaction goes on top
		}
		t.Reaction = card.Unanswered
		return texts.Put(tx, key, t)
	})
}
