package act

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/internal/why"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A reply is pager's answer to a command: a text, or the command to answer from
// the records as they are when the chat has room.
type reply struct {
	Chat     int64         `json:"chat"`
	Route    int64         `json:"route,omitempty"` // the chat as verdicts name it
	Topic    int64         `json:"topic,omitempty"`
	ReplyTo  int64         `json:"reply_to,omitempty"`
	Edit     int64         `json:"edit,omitempty"` // a message to change instead
	Text     telegram.HTML `json:"text,omitempty"`
	Command  string        `json:"command,omitempty"`
	Argument string        `json:"argument,omitempty"`
	Page     int           `json:"page,omitempty"`
}

func (a *Actor) defineReplies() (err error) {
	spec := flow.Spec[reply]{Name: "reply", Policy: flow.Doubling, Tries: 8}
	a.replies, err = flow.Define(a.Engine, spec, func(ctx context.Context, r reply) (struct{}, error) {
		err := flow.Do(ctx, "send", func(ctx context.Context) error { return retry.Classify(a.send(ctx, r)) })
		if err != nil { // whoever gets no answer asks again, so this is not worth a card
			return struct{}{}, retry.NotDone(retry.Reason(err))
		}
		return struct{}{}, nil
	})
	return err
}

func (a *Actor) reply(tx *store.Tx, r reply) error {
	_, err := a.replies.StartIn(tx, r)
	return err
}

func (a *Actor) send(ctx context.Context, r reply) error {
	return a.Reconciler.SendReply(ctx, show.Reply{
		To: records.Message{Chat: r.Chat, Topic: r.Topic, ID: r.ReplyTo}, Edit: r.Edit, Silent: true,
		Compose: func(audience show.Audience) (card.Card, error) { return a.compose(r, audience) },
	})
}

func (a *Actor) compose(r reply, audience show.Audience) (card.Card, error) {
	switch r.Command {
	case "inbox":
		return a.inbox(r, audience)
	case "why":
		text, err := a.why(r, audience)
		return card.Card{Text: text}, err
	case "status":
		verdict, details := a.Status()
		if audience.Public() { // the details name repositories
			return card.Card{Text: card.Reply(verdict)}, nil
		}
		return card.Card{Text: card.Reply(details)}, nil
	default:
		return card.Card{Text: r.Text}, nil
	}
}

func (a *Actor) inbox(r reply, audience show.Audience) (card.Card, error) {
	recs, err := records.Read(a.Records, func(tx *store.Tx) ([]records.Record, error) {
		return a.Records.Inbox(tx, r.Route, r.Page*card.InboxSize, card.InboxSize+1)
	})
	if err != nil {
		return card.Card{}, err
	}
	page := card.InboxListing{Number: r.Page, HasNext: len(recs) > card.InboxSize}
	now := time.Now()
	for _, rec := range recs[:min(len(recs), card.InboxSize)] {
		view, visible := audience.View(rec.Item)
		if visible && view.Status(now) != item.StatusSettled {
			page.Items = append(page.Items, view)
		} else {
			page.Withheld++
		}
	}
	return card.Inbox(page, now), nil
}

// why tells the main chat of any item, and another chat only of its own.
func (a *Actor) why(r reply, audience show.Audience) (telegram.HTML, error) {
	policy := a.Policy()
	stories, err := records.Read(a.Records, func(tx *store.Tx) ([]why.Story, error) {
		return why.Explain(a.Records, tx, policy, r.Argument)
	})
	if errors.Is(err, why.ErrAddress) {
		return card.Reply(err.Error()), nil
	}
	if slices.ContainsFunc(stories, func(s why.Story) bool {
		anotherChats := s.Item != "" && r.Route != 0 && s.Route != r.Route
		return anotherChats || s.Confidential && audience.Public()
	}) {
		return card.NotHere, nil
	}
	var lines []telegram.HTML
	for _, story := range stories[:min(len(stories), 2)] {
		lines = append(lines, telegram.Bold(card.Reply(story.Verdict)))
		for _, note := range story.Trail[max(0, len(story.Trail)-6):] {
			lines = append(lines, card.HistoryLine(note.At, note.Text, policy))
		}
	}
	return telegram.Join("\n", lines...), err
}
