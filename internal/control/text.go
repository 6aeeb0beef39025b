package control

import (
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
	// A card quotes text that may be withdrawn on GitHub, so none is stored here.
	// The card of About is drawn at the dispatch, and is also the payload's Reply
	// if ToCard is set.
	About  item.ID `json:"about,omitempty"`
	ToCard bool    `json:"to_card,omitempty"`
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
	now := time.Now().UTC()
	o := outgoing{
		Payload: textPayload{Text: telegram.Cut(m.Text, 4000), Message: m.ID, Language: c.Language},
		Lapse:   now.Add(item.ActionTimeout), About: about.ID,
	}
	if to := m.ReplyTo; to != nil {
		cardOf, err := c.Records.ItemAt(tx, m.Chat, to.ID)
		if err != nil {
			return err
		}
		o.ToCard = about.ID != "" && (cardOf == about.ID || to.Ours && len(to.Data) > 0)
		if !o.ToCard {
			o.Payload.Reply = telegram.Cut(to.Text, maxReply)
		}
	}
	if _, err := c.sendTexts.StartIn(tx, o); err != nil {
		return err
	}
	tx.AfterCommit(c.Records.Wake)
	place := records.Message{Chat: m.Chat, Topic: m.Topic, ID: m.ID}
	return c.setText(tx, text{Message: place, Sent: now, State: waiting, About: about.ID})
}

// maxReply is how many characters of the text replied to are sent along.
const maxReply = 1000

// payload returns what is dispatched, with the text's item as it is now.
func (c *Control) payload(o outgoing) (textPayload, error) {
	p := o.Payload
	rec, err := records.Read(c.Records, func(tx *store.Tx) (records.Record, error) { return c.Records.Get(tx, o.About) })
	if err != nil || rec.ID == "" {
		return p, err
	}
	p.Thing = newThing(rec.Item, c.Policy())
	if o.ToCard {
		p.Reply = telegram.Cut(p.Thing.Text.Visible(), maxReply)
	}
	return p, nil
}

func newThing(it item.Item, policy item.Policy) *thing {
	it.Dialogue.Prompt = nil // somebody's unposted words
	now := policy.Now()
	t := &thing{ID: it.ID, Kind: it.Kind, Repo: it.Repo.Name, State: it.Status(now), Links: []string{}, Text: card.Draw(it, "", policy, now).Text}
	if url := it.URL(); url != "" {
		t.Links = append(t.Links, url)
	}
	if it.Thread != nil {
		t.Number = it.Thread.Number
	}
	return t
}

func (c *Control) sendText(ctx context.Context, o outgoing) (string, error) {
	result, failure := c.dispatchText(ctx, o)
	if result == maybeSent {
		return "", retry.Unknown(maybeSent)
	}
	if failure == nil {
		return result, nil
	}
	message, why := o.Payload.Message, retry.Reason(failure)
	return retry.Result(flow.Transact(ctx, "report", func(tx *store.Tx) (string, error) {
		if err := c.textEnded(tx, message, unanswered); err != nil {
			return "", err
		}
		return retry.NotDone(why).Error(), c.tell(tx, note{Message: message, Text: card.NotSent(why)})
	}))
}

func (c *Control) dispatchText(ctx context.Context, o outgoing) (string, error) {
	repo, err := c.privateRepo(ctx, o.Lapse, unwatched)
	if err != nil {
		return "", err
	}
	payload, err := c.payload(o)
	if err != nil {
		return "", err
	}
	return dispatch(ctx, c, repo, "pager-text", payload, o.Lapse)
}
