package control

import (
	"context"
	"errors"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A note is a message in reply to a free text, or else to an item's card, or else
// in the main chat.
type note struct {
	Message      int64         `json:"message,omitempty"`
	Item         item.ID       `json:"item,omitempty"`
	Repo         int64         `json:"repo,omitempty"`         // one that it is about, beside its item's
	Confidential bool          `json:"confidential,omitempty"` // it was when the note was made
	Sound        bool          `json:"sound,omitempty"`        // it sounds in quiet hours too
	Text         telegram.HTML `json:"text"`
}

func (c *Control) tell(tx *store.Tx, n note) error {
	_, err := c.notes.StartIn(tx, n)
	return err
}

var errPublic = errors.New("a note about a private matter is not shown in a public chat")

func (c *Control) sendNote(ctx context.Context, n note) (struct{}, error) {
	return struct{}{}, flow.Do(ctx, "send", func(ctx context.Context) error {
		to, confidential, err := c.place(n)
		if err != nil {
			return err
		}
		return retry.Classify(c.Reconciler.SendReply(ctx, show.Reply{
			To: to, Silent: !n.Sound && c.Reconciler.InQuietHours(c.Policy().Now()),
			Compose: func(audience show.Audience) (card.Card, error) {
				if confidential && audience.Public() {
					return card.Card{}, flow.NoRetry(errPublic)
				}
				return card.Card{Text: n.Text}, nil
			},
		}))
	})
}

// place returns the message that a note replies to, whose ID may be zero, and
// whether anything that the note touches is confidential now.
func (c *Control) place(n note) (to records.Message, confidential bool, err error) {
	err = c.Records.View(func(tx *store.Tx) error {
		t, textErr := records.Lookup(c.Records, tx, texts, messageKey(n.Message))
		rec, itemErr := c.Records.Get(tx, n.Item)
		askedAbout, aboutErr := c.Records.Get(tx, t.About)
		repo, repoErr := c.Records.Repo(tx, n.Repo)
		if err := errors.Join(textErr, itemErr, aboutErr, repoErr); err != nil {
			return err
		}
		confidential = n.Confidential || repo.Private || rec.Confidential() || askedAbout.Confidential()
		to, err = c.Reconciler.ReplyTarget(tx, t.Message, rec, c.Policy())
		return err
	})
	return to, confidential, err
}
