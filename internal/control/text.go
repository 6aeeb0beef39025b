package control

import (
	"cmp"
	"context"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// An outgoing is a free text that is still to be dispatched.
type outgoing struct {
	Payload textPayload `json:"payload"`
	Lapse   time.Time   `json:"lapse"`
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
	p := textPayload{Text: telegram.Cut(m.Text, 4000), Message: m.ID, Language: c.Language}
	if m.ReplyTo != nil {
		p.Reply = telegram.Cut(m.ReplyTo.Text, 1000)
	}
	if about.ID != "" {
		p.Thing = newThing(about, c.Policy())
	}
	now := time.Now().UTC()
	_, err := c.sendTexts.StartIn(tx, outgoing{p, now.Add(item.Lapse)})
	tx.AfterCommit(c.Records.Wake)
	return cmp.Or(err, c.setText(tx, text{records.Message{Chat: m.Chat, Topic: m.Topic, ID: m.ID}, now, waiting}))
}

func newThing(it item.Item, policy item.Policy) *thing {
	it.Prompt = nil // somebody's unposted words
	now := policy.Now()
	t := &thing{ID: it.ID, Kind: it.Kind, Repo: it.Repo.Name, State: it.Status(now), Links: []string{}, Text: card.Draw(it, "", policy, now).Text}
	if url := it.Summary().URL; url != "" {
		t.Links = append(t.Links, url)
	}
	if it.Thread != nil {
		t.Number = it.Thread.Number
	}
	return t
}

func (c *Control) sendText(ctx context.Context, o outgoing) (string, error) {
	result, failure := dispatch(ctx, c, "pager-text", o.Payload, o.Lapse)
	if failure == nil {
		return result, nil
	}
	message, why := o.Payload.Message, retry.Reason(failure)
	return flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		return "not done: " + why, cmp.Or(c.textEnded(tx, message, unanswered), c.tell(tx, note{Message: message, Text: card.NotSent(why)}))
	})
}
