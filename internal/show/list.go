package show

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A List is a message that names several items: a page, a digest or the notice of a handoff.
// The zero List is no message.
type List struct {
	Content card.Card
	Items   []item.Item // those that it names, as its audience sees them
	Page    *records.Page
	Silent  bool
	ReplyTo records.Message // in the same chat; may be zero

	// Replaces is an earlier list to edit. If that is gone, a new message is sent, unless OnlyEdit is set.
	Replaces records.SentList
	OnlyEdit bool

	// Record, if it is not nil, is part of the write that notes the message. It must be safe to repeat.
	Record func(*store.Tx, records.Message) error
}

// SendList sends the list that compose makes for the readers of a chat. They may hear only of
// the items of that chat or, in a private chat, of the chats that its person is in. A chat's
// lists are composed and sent one at a time.
func (r *Reconciler) SendList(ctx context.Context, chat int64, priority telegram.Priority, compose Composer) error {
	unlock, err := r.listLocks.lock(ctx, "lists in "+strconv.FormatInt(chat, 10))
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.checkCanRecord(); err != nil {
		return err
	}
	audience, err := r.audienceOfList(ctx, chat)
	if err != nil {
		return err
	}
	list, err := compose(audience)
	if err != nil || list.Content.Text == "" {
		return err
	}
	sent, err := list.deliver(ctx, r.telegram.Chat(chat, priority))
	if err != nil || sent.Message.ID == 0 {
		return err
	}
	return r.writeOrKeep(func(tx *store.Tx) error {
		if err := r.records.SaveSentList(tx, sent); err != nil || list.Record == nil {
			return err
		}
		return list.Record(tx, sent.Message)
	})
}

// A Composer makes a list from what its audience may see.
type Composer func(Audience) (List, error)

func (r *Reconciler) audienceOfList(ctx context.Context, chat int64) (Audience, error) {
	policy := r.policy()
	if isPrivate := chat > 0; isPrivate {
		audience, err := r.audienceOfPerson(ctx, chat)
		if chat == policy.Chat {
			audience.routes = append(audience.routes, 0)
		}
		return audience, err
	}
	info, err := r.confirmedChatInfo(ctx, chat)
	if err != nil {
		return Audience{}, err
	}
	audience := info.audience()
	audience.routes = []int64{}
	return audience, r.records.View(func(tx *store.Tx) error {
		route, configured, err := r.records.ConfiguredChat(tx, policy, chat)
		if configured {
			audience.routes = append(audience.routes, route)
		}
		return err
	})
}

// deliver edits or sends the message, and returns what to remember of it. That has no
// message if there was only an edit to make, and it could not be made.
func (l List) deliver(ctx context.Context, chat telegram.Chat) (records.SentList, error) {
	sent := records.SentList{Digest: l.Content.Digest(), Page: l.Page}
	for _, it := range l.Items {
		sent.Confidential = sent.Confidential || it.Confidential()
		sent.Repos = append(sent.Repos, it.RepoIDs()...)
	}
	slices.Sort(sent.Repos)
	sent.Repos = slices.Compact(sent.Repos)

	message := outgoing{content: l.Content, replyTo: l.ReplyTo.ID, silent: l.Silent, rejected: newRejectedCalls()}
	if old := l.Replaces; old.Message.ID != 0 {
		var err error
		if old.Digest != sent.Digest {
			err = message.edit(ctx, chat, old.Message.ID)
		}
		if !isOutOfReach(err) {
			sent.Message = old.Message
			sent.Sent = old.Sent
			return sent, err
		}
	}
	if l.OnlyEdit {
		return records.SentList{}, nil
	}
	result, err := message.send(ctx, chat, l.ReplyTo.Topic)
	if isOutOfReach(err) && l.ReplyTo.ID != 0 {
		message.replyTo = 0
		result, err = message.send(ctx, chat, mainView)
	}
	sent.Message = records.Message{Chat: chat.ID(), Topic: result.Topic, ID: result.ID}
	sent.Sent = time.Now()
	return sent, err
}

// removePrivateLists deletes the lists in a public chat that name something which it may not see.
func (r *Reconciler) removePrivateLists(ctx context.Context, chat int64) error {
	private, err := records.Read(r.records, func(tx *store.Tx) ([]records.Message, error) { return r.privateLists(tx, chat) })
	if err != nil {
		return err
	}
	for _, message := range private {
		err := deleteOrEmpty(ctx, r.telegram.Chat(chat, telegram.PriorityNormal), message.ID, newRejectedCalls())
		if err != nil && !isOutOfReach(err) {
			return err
		}
		if err := r.records.Update(func(tx *store.Tx) error { return r.records.ForgetSentList(tx, message) }); err != nil {
			return err
		}
	}
	return nil
}

// privateLists goes by the present privacy of the repositories that each list names.
func (r *Reconciler) privateLists(tx *store.Tx, chat int64) ([]records.Message, error) {
	lists, err := r.records.SentLists(tx, chat, records.All)
	if err != nil {
		return nil, err
	}
	var private []records.Message
	for _, list := range lists {
		isPrivate := list.Confidential
		for _, id := range list.Repos {
			repo, err := r.records.Repo(tx, id)
			if err != nil {
				return nil, err
			}
			isPrivate = isPrivate || repo.Private
		}
		if isPrivate {
			private = append(private, list.Message)
		}
	}
	return private, nil
}
