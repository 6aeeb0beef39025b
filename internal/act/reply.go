package act

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/internal/retry"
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
		// Whoever gets no answer asks again, so a failure is not worth a card.
		flow.Attempt(ctx, "send", func(ctx context.Context) (struct{}, error) {
			return struct{}{}, retry.Sort(a.send(ctx, r))
		})
		return struct{}{}, nil
	})
	return err
}

func (a *Actor) reply(tx *store.Tx, r reply) error {
	_, err := a.replies.StartIn(tx, r)
	return err
}

func (a *Actor) send(ctx context.Context, r reply) error {
	public, err := a.Shower.IsPublic(ctx, r.Chat)
	if err != nil {
		return err
	}
	c := card.Card{Text: r.Text}
	switch r.Command {
	case "inbox":
		c, err = a.inbox(r, public)
	case "why":
		c.Text, err = a.why(r, public)
	case "status":
		verdict, details := a.Status()
		if c.Text = card.Reply(details); public {
			c.Text = card.Reply(verdict)
		}
	}
	if err != nil {
		return err
	}
	chat := a.Telegram.Chat(r.Chat, telegram.Prompt)
	m := telegram.Message{Text: c.Text, Buttons: c.Buttons, Topic: r.Topic, ReplyTo: r.ReplyTo, Silent: true}
	if r.Edit != 0 {
		return chat.Edit(ctx, r.Edit, m)
	}
	_, err = chat.Send(ctx, m)
	return err
}

func (a *Actor) inbox(r reply, public bool) (card.Card, error) {
	recs, err := records.Read(a.Records, func(tx *store.Tx) ([]records.Record, error) {
		return a.Records.Inbox(tx, r.Route, r.Page*card.InboxSize, card.InboxSize+1)
	})
	if err != nil {
		return card.Card{}, err
	}
	var items []item.Item
	for _, rec := range recs[:min(len(recs), card.InboxSize)] {
		if rec.Repo, err = a.Records.Current(rec.Repo); err != nil { // it may have become private
			return card.Card{}, err
		}
		if !public || !rec.Confidential() {
			items = append(items, rec.Item)
		}
	}
	return card.Inbox(items, r.Page, len(recs) > card.InboxSize, time.Now()), nil
}

// why tells the main chat of any item, and another chat only of its own.
func (a *Actor) why(r reply, public bool) (telegram.HTML, error) {
	policy := a.Policy()
	stories, err := records.Read(a.Records, func(tx *store.Tx) ([]intake.Story, error) {
		return intake.Why(a.Records, tx, policy, r.Argument)
	})
	if errors.Is(err, intake.ErrAddress) {
		return card.Reply(err.Error()), nil
	}
	if slices.ContainsFunc(stories, func(s intake.Story) bool {
		return public && s.Confidential || s.Item != "" && r.Route != 0 && s.Route != r.Route
	}) {
		return card.NotHere, nil
	}
	var lines []telegram.HTML
	for _, story := range stories[:min(len(stories), 2)] {
		lines = append(lines, telegram.Bold(card.Reply(story.Verdict)))
		for _, note := range story.Trail[max(0, len(story.Trail)-6):] {
			lines = append(lines, card.Happened(note.At, note.Text, policy))
		}
	}
	return telegram.Join("\n", lines...), err
}
