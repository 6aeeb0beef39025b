package act

import (
	"fmt"
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// writingTime is how long after Reply a person's next text is taken as their
// comment even if the card has stopped asking for it, as when its item settles.
const writingTime = time.Hour

// replying names the value that holds the item on which a person last pressed
// Reply and, after a space, when.
func replying(person int64) string { return fmt.Sprint("replying ", person) }

// expectComment notes that a person's next text is a comment on an item.
func (a *Actor) expectComment(tx *store.Tx, person int64, id item.ID) error {
	return a.Records.SetValue(tx, replying(person), string(id)+" "+time.Now().UTC().Format(time.RFC3339))
}

// stopExpecting takes that note back, if it is about the item.
func (a *Actor) stopExpecting(tx *store.Tx, person int64, id item.ID) error {
	value, err := a.Records.Value(tx, replying(person))
	if err != nil || !strings.HasPrefix(value, string(id)) {
		return err
	}
	return a.Records.SetValue(tx, replying(person), "")
}

// expected returns the item for which the sender has pressed Reply, or the zero record.
func (h hearing) expected() (records.Record, error) {
	value, err := h.Records.Value(h.tx, replying(h.From.ID))
	id, when, _ := strings.Cut(value, " ")
	rec, err := h.item(item.ID(id), err)
	if err != nil || rec.ID == "" {
		return records.Record{}, err
	}
	pressed, _ := time.Parse(time.RFC3339, when) // a note without a time is as good as an old one
	prompt := rec.ActivePrompt(h.policy.Options, h.policy.Now())
	stillAsks := prompt != nil && prompt.Button == item.Reply && prompt.By.ID == h.From.ID
	if time.Since(pressed) < writingTime || stillAsks && h.isBeside(rec.Card) {
		return rec, nil
	}
	return records.Record{}, nil
}

// isBeside reports whether the message is in the same chat and topic as a card.
func (h hearing) isBeside(c records.Card) bool { return c.Chat == h.Chat && c.Topic == h.Topic }

func (h hearing) commentCommand(text string) error {
	rec, err := h.about()
	if err != nil {
		return err
	}
	if rec.ID == "" || text == "" {
		return h.answer(reply{Text: card.CommentUsage})
	}
	return h.compose(rec, text)
}

// compose puts a comment on an item's card, where it waits for Post.
func (h hearing) compose(rec records.Record, text string) error {
	if err := h.stopExpecting(h.tx, h.From.ID, rec.ID); err != nil {
		return err
	}
	now := h.policy.Now()
	composed, refusal := rec.Compose(user(h.From), text, h.policy.Options, now)
	switch {
	case refusal != nil:
		return h.answer(reply{Text: card.NotTaken(refusal)})
	case rec.Card.Blank:
		return h.answer(reply{Text: card.NotHere})
	case rec.Card.ID == 0 && rec.Status(now) != item.StatusOpen:
		return h.answer(reply{Text: card.NoCard})
	}
	rec.Item = composed
	rec.Card.Requested = rec.Card.Requested || rec.Card.ID == 0
	if err := h.Records.Save(h.tx, rec, records.PriorityPress); err != nil {
		return err
	}
	toAnotherMessage := h.ReplyTo != nil && h.ReplyTo.ID != rec.Card.ID && h.ReplyTo.ID != rec.Card.Notice
	if toAnotherMessage || !h.isBeside(rec.Card) { // they cannot see the card change
		return h.answer(reply{Text: card.OnItsCard})
	}
	return nil
}
