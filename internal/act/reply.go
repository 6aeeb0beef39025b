package act

import (
	"context"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A reply is pager's answer to a typed message. It has either a fixed text, or a command
// that is answered from the records at the moment of sending. The answer to Diff is one too.
//
// It is the input of the flow "reply". Its JSON, and the names of that flow and its
// step, are stored data.
type reply struct {
	Chat    int64 `json:"chat"`
	Route   int64 `json:"route,omitempty"` // the chat as an item's routing names it: 0 for the main chat
	Topic   int64 `json:"topic,omitempty"`
	ReplyTo int64 `json:"reply_to,omitempty"`
	Edit    int64 `json:"edit,omitempty"` // a message to edit, in place of sending a new one

	// Owner is whose private chat it is. It keeps what they asked from the dashboard.
	Owner item.Owner `json:"owner,omitzero"`

	Text     telegram.HTML `json:"text,omitempty"`
	Command  string        `json:"command,omitempty"`
	Argument string        `json:"argument,omitempty"`
	Page     int           `json:"page,omitempty"`   // of the inbox, counted from zero
	Person   int64         `json:"person,omitempty"` // whose inbox it is, by Telegram id; zero for the whole chat's

	Diff *diffRequest `json:"diff,omitempty"`
}

func (a *Actor) defineReplyFlow() (err error) {
	spec := flow.Spec[reply]{Name: "reply", Key: reply.diffKey, Join: true, Policy: flow.Doubling, Tries: 8}
	a.replyFlow, err = flow.Define(a.Engine, spec, a.runReply)
	return err
}

// startReply has a reply sent once the transaction is committed.
func (a *Actor) startReply(tx *store.Tx, r reply) error {
	_, err := a.replyFlow.StartIn(tx, r)
	return err
}

// runReply is the flow "reply".
func (a *Actor) runReply(ctx context.Context, r reply) (struct{}, error) {
	err := flow.Do(ctx, "send", func(ctx context.Context) error {
		return retry.Classify(a.sendReply(ctx, r))
	})
	if err != nil {
		// Whoever gets no answer asks again, so a lost reply is not worth a trouble card.
		return struct{}{}, retry.NotDone(retry.Reason(err))
	}
	return struct{}{}, nil
}

func (a *Actor) sendReply(ctx context.Context, r reply) error {
	if r.Diff != nil {
		return a.sendDiff(ctx, *r.Diff)
	}
	return a.Reconciler.SendReply(ctx, show.Reply{
		To:      records.Message{Chat: r.Chat, Topic: r.Topic, ID: r.ReplyTo},
		Edit:    r.Edit,
		Silent:  true,
		Compose: func(audience show.Audience) (card.Card, error) { return a.composeReply(r, audience) },
	})
}

// composeReply makes a reply's message from what the chat's readers may see.
func (a *Actor) composeReply(r reply, audience show.Audience) (card.Card, error) {
	switch r.Command {
	case "inbox":
		return a.composeInbox(r, audience)
	case "why":
		return a.composeWhy(r, audience)
	case "status":
		summary, details := a.Status()
		if audience.Public() || !audience.MayHearOf(0) { // the details name repositories
			return card.Card{Text: card.Reply(summary)}, nil
		}
		return card.Card{Text: card.Reply(details)}, nil
	default:
		return card.Card{Text: r.Text}, nil
	}
}
