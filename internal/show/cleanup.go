package show

import (
	"context"
	"errors"
	"slices"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
	"github.com/pager/pager/telegram"
)

// The cleanup is what can wait until an item's card is up to date: removing replaced
// cards and notices, and renaming the topic.

// The most calls that each part makes. A schedule's step begins it only with that many left.
const (
	callsToRemove = 2 // a deletion, and an edit if that is refused
	callsToRename = 3 // up to two to ask about the chat, and the rename
)

func (rd *render) onlyCleanupIsPending() bool {
	return rd.rec.Pending != nil && rd.rec.Pending.Priority == records.PriorityCleanup
}

// cleanUp does the cleanup, and clears the pending mark unless the item has changed meanwhile.
func (rd *render) cleanUp(ctx context.Context) error {
	if err := rd.removeAndRename(ctx, rd.rec.Card.Replaced); err != nil {
		return err
	}
	return rd.recordChange(func(rec *records.Record) {
		if rec.Revision == rd.rec.Revision {
			rec.Pending = nil
		}
	})
}

// removeAndRename tries every part of the cleanup, even after one has failed. It returns
// the first real failure if there is one, so that a mere wait cannot hide it.
func (rd *render) removeAndRename(ctx context.Context, replaced []records.Message) error {
	var errs []error
	for _, old := range replaced {
		errs = append(errs, rd.removeMessage(ctx, old))
	}
	errs = append(errs, rd.renameTopics(ctx))
	for _, err := range errs {
		if err != nil && !mustWait(err) {
			return err
		}
	}
	return errors.Join(errs...)
}

// removeMessage deletes a replaced card or notice, and takes it off the record. In a chat
// that the settings no longer name, it only removes the buttons.
func (rd *render) removeMessage(ctx context.Context, old records.Message) error {
	if schedule.CallsLeft(ctx) < callsToRemove {
		return schedule.ErrNotNow
	}
	configured, err := records.Read(rd.records, func(tx *store.Tx) (bool, error) {
		_, configured, err := rd.records.ConfiguredChat(tx, rd.policy, old.Chat)
		return configured, err
	})
	if err != nil {
		return err
	}
	chat := rd.reconciler.telegram.Chat(old.Chat, telegram.PriorityLow)
	if configured {
		err = deleteOrEmpty(ctx, chat, old.ID, rd.rejected)
	} else {
		err = chat.RemoveButtons(ctx, old.ID)
	}
	mayLackBot := !configured || isPersonalChat(rd.policy, old.Chat)
	botHasLeft := mayLackBot && errors.Is(err, telegram.ErrChatRefused)
	if err != nil && !isOutOfReach(err) && !botHasLeft {
		return err
	}
	return rd.recordChange(func(rec *records.Record) {
		rec.Card.Replaced = slices.DeleteFunc(rec.Card.Replaced, func(m records.Message) bool { return m == old })
	})
}

// deleteOrEmpty deletes a message. If Telegram will not, as after 48 hours, it replaces
// the text, since pager is about to forget the message and could not hide it later.
func deleteOrEmpty(ctx context.Context, chat telegram.Chat, message int64, rejected rejectedCalls) error {
	key := callKey{kind: deleteCall, chat: chat.ID(), message: message}
	err := rejected.try(key, func() error { return chat.Delete(ctx, message) })
	if errors.Is(err, telegram.ErrCannotDelete) {
		return chat.Edit(ctx, message, telegram.Message{Text: card.Retired, Plain: true})
	}
	return err
}

// renameTopics gives each of the item's topics the name that it should have.
func (rd *render) renameTopics(ctx context.Context) error {
	for {
		topic, misnamed, err := rd.misnamedTopic()
		if err != nil || !misnamed {
			return err
		}
		if err := rd.renameOrForget(ctx, topic); err != nil {
			return err
		}
	}
}

// renameOrForget renames a topic, or forgets it if it is out of the bot's reach for good.
func (rd *render) renameOrForget(ctx context.Context, topic records.Topic) error {
	if schedule.CallsLeft(ctx) < callsToRename {
		return schedule.ErrNotNow
	}
	// The name depends on whether the chat is public, so refresh that and look again.
	_, err := rd.reconciler.chatInfo(ctx, topic.Chat)
	if err == nil {
		present, misnamed, readErr := rd.misnamedTopic()
		if readErr != nil || !misnamed || present != topic {
			return readErr
		}
		err = rd.renameTopic(ctx, rd.reconciler.telegram.Chat(topic.Chat, telegram.PriorityLow), topic)
	}
	isGone := errors.Is(err, telegram.ErrTopicGone) || errors.Is(err, telegram.ErrNotForum) || telegram.MovedTo(err) != 0
	botHasLeft := topic.Chat != rd.targetChat && errors.Is(err, telegram.ErrChatRefused)
	if isGone || botHasLeft {
		return rd.forgetTopic(ctx, topic)
	}
	return err
}
