package show

import (
	"context"
	"errors"
	"strconv"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// pager makes topics as its [Layout] says. Each has an owner, under which it is stored:
// an item, a repository, or all dependency updates. A rule may name a topic instead.
// That one belongs to the people, and pager never makes or renames it.

// mainView is the topic id of a message that is in no topic.
const mainView = 0

// wantedTopic returns the owner and the name of the topic that pager should make for
// the item. The owner is empty if it should make none.
func (rd *render) wantedTopic() (owner, name string) {
	rec, layout := rd.rec, rd.reconciler.layout
	if layout == Plain || rec.Routing.Topic != 0 || rec.Kind == item.KindStorm {
		return "", ""
	}
	audience := rd.reconciler.chats.get(rd.targetChat).audience()
	if layout == ByItem {
		view, visible := audience.View(rec.Item)
		if !visible {
			return string(rec.ID), card.BlankTopic
		}
		return string(rec.ID), card.TopicName(view, rd.now)
	}
	if rec.Kind == item.KindDependency {
		return "dependencies", card.DependenciesTopic
	}
	if rec.Repo.ID == 0 {
		return "", ""
	}
	owner = repoTopicOwner(rec.Repo.ID)
	if audience.Public() && rec.Repo.Private {
		return owner, card.BlankTopic
	}
	return owner, rec.Repo.Name
}

// misnamedTopic reports whether the item has a topic with the wrong name. If so, it
// returns that topic with the right one.
func (rd *render) misnamedTopic() (topic records.Topic, misnamed bool, err error) {
	owner, name := rd.wantedTopic()
	if owner == "" {
		return rd.exposedTopic()
	}
	topic, err = rd.records.Topic(rd.targetChat, owner)
	if err != nil {
		return records.Topic{}, false, err
	}
	if topic.ID == 0 || topic.Name == name {
		return rd.exposedTopic()
	}
	topic.Name = name
	return topic, true, nil
}

// exposedTopic finds a topic that names something private in a public chat, and returns
// it with a blank name. The item may have left it behind, after a change of a rule or
// of the layout.
func (rd *render) exposedTopic() (topic records.Topic, found bool, err error) {
	var owners []string
	if _, hasPublicPart := rd.rec.Public(); !hasPublicPart {
		owners = append(owners, string(rd.rec.ID))
	}
	if rd.rec.Repo.Private {
		owners = append(owners, repoTopicOwner(rd.rec.Repo.ID))
	}
	for _, owner := range owners {
		topics, err := rd.records.TopicsOf(owner)
		if err != nil {
			return records.Topic{}, false, err
		}
		for _, topic := range topics {
			audience := rd.reconciler.chats.get(topic.Chat).audience()
			hasBecomePersonal := owner == string(rd.rec.ID) && !audience.Admits(rd.rec.Item)
			if topic.Name != card.BlankTopic && (audience.Public() || hasBecomePersonal) {
				topic.Name = card.BlankTopic
				return topic, true, nil
			}
		}
	}
	return records.Topic{}, false, nil
}

func repoTopicOwner(repo int64) string { return "repo/" + strconv.FormatInt(repo, 10) }

// sendInTopic sends a card to the item's topic, or to the main view if there is none
// that works. If sent.ID is set, the card is in the chat even if there is an error too.
func (rd *render) sendInTopic(ctx context.Context, info chatInfo, message *outgoing) (sent telegram.Sent, err error) {
	chat := rd.chat(rd.targetChat)
	owner, name := rd.wantedTopic()
	switch {
	case info.hasTopics && owner != "":
		sent, err = rd.sendInOwnTopic(ctx, owner, name, message)
	case info.hasTopics && rd.rec.Routing.Topic != 0:
		sent, err = message.send(ctx, chat, rd.rec.Routing.Topic)
	default:
		return message.send(ctx, chat, mainView)
	}

	chatRefusesTopics := errors.Is(err, telegram.ErrNoTopics)
	if chatRefusesTopics {
		info.hasTopics = false
		rd.reconciler.chats.put(rd.targetChat, info)
	}
	if chatRefusesTopics || isTopicUnusable(err) || errors.Is(err, errNoTopic) {
		return message.send(ctx, chat, mainView)
	}
	return sent, err
}

// sendInOwnTopic sends a card to an owner's topic. It makes the topic if there is none
// yet, or if it was deleted.
func (rd *render) sendInOwnTopic(ctx context.Context, owner, name string, message *outgoing) (telegram.Sent, error) {
	chat := rd.chat(rd.targetChat)
	topic, err := rd.records.Topic(rd.targetChat, owner)
	if err != nil {
		return telegram.Sent{}, err
	}
	topic.Name = name

	if topic.ID != 0 {
		sent, err := message.send(ctx, chat, topic.ID)
		if err == nil && sent.Topic != topic.ID {
			return sent, rd.forgetTopic(ctx, topic) // it landed outside, as when topics were turned off
		}
		if !errors.Is(err, telegram.ErrTopicGone) {
			return sent, err
		}
		if err := rd.confirmTopicGone(ctx, topic); err != nil {
			return telegram.Sent{}, err
		}
	}
	id, err := rd.createTopic(ctx, topic)
	if err != nil {
		return telegram.Sent{}, err
	}
	return message.send(ctx, chat, id)
}

// confirmTopicGone returns nil if a topic that a send called missing was really deleted,
// and errNoTopic if it was not. Telegram has at times called live topics missing. The
// only way to check is to rename the topic.
func (rd *render) confirmTopicGone(ctx context.Context, topic records.Topic) error {
	key := callKey{kind: checkTopicCall, chat: topic.Chat, topic: topic.ID}
	err := rd.rejected.try(key, func() error {
		if err := rd.renameTopic(ctx, rd.chat(topic.Chat), topic); err != nil {
			return badRequestAsNoTopic(err)
		}
		return errNoTopic
	})
	if errors.Is(err, telegram.ErrTopicGone) {
		return nil
	}
	return err
}

// createTopic makes a topic in the place of one that is gone or has no ID yet, and returns
// the new id. If another item that shares the topic has just done so, it returns that one's.
func (rd *render) createTopic(ctx context.Context, topic records.Topic) (int64, error) {
	storedID, unlock, err := rd.lockTopic(ctx, topic)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if storedID != 0 && storedID != topic.ID {
		return storedID, nil
	}

	key := callKey{kind: createTopicCall, chat: topic.Chat}
	err = rd.rejected.try(key, func() (err error) {
		topic.ID, err = rd.chat(topic.Chat).CreateTopic(ctx, topic.Name)
		return err
	})
	if err != nil {
		return 0, badRequestAsNoTopic(err)
	}
	rd.rejected.errs[key] = errNoTopic // if this topic fails too, another would only litter the chat
	return topic.ID, rd.recordTopic(topic)
}

// badRequestAsNoTopic adds errNoTopic to a refused call about a topic. Whatever Telegram's
// reason was, the card should still go to the main view.
func badRequestAsNoTopic(err error) error {
	if isBadRequest(err) && telegram.MovedTo(err) == 0 {
		return errors.Join(err, errNoTopic)
	}
	return err
}

// renameTopic gives a topic the name in topic.Name, and records that.
func (rd *render) renameTopic(ctx context.Context, chat telegram.Chat, topic records.Topic) error {
	err := chat.RenameTopic(ctx, topic.ID, topic.Name)
	if errors.Is(err, telegram.ErrUnavailable) {
		// Nobody knows what it is called now, so it must be renamed even if the item changes back.
		topic.Name = ""
		return errors.Join(err, rd.recordTopicIfCurrent(ctx, topic.ID, topic))
	}
	if err != nil {
		return err
	}
	return rd.recordTopicIfCurrent(ctx, topic.ID, topic)
}

func (rd *render) forgetTopic(ctx context.Context, topic records.Topic) error {
	return rd.recordTopicIfCurrent(ctx, topic.ID, records.Topic{Chat: topic.Chat, Owner: topic.Owner})
}

// recordTopicIfCurrent stores topic if its owner's topic still has the given id. Another
// item that shares the topic may have replaced it meanwhile.
func (rd *render) recordTopicIfCurrent(ctx context.Context, id int64, topic records.Topic) error {
	storedID, unlock, err := rd.lockTopic(ctx, topic)
	if err != nil {
		return err
	}
	defer unlock()
	if storedID != id {
		return nil
	}
	return rd.recordTopic(topic)
}

func (rd *render) recordTopic(topic records.Topic) error {
	return rd.reconciler.writeOrKeep(func(tx *store.Tx) error { return rd.records.SetTopic(tx, topic) })
}

// lockTopic returns the topic id that is stored for topic's owner. No other render
// changes it until unlock is called.
func (rd *render) lockTopic(ctx context.Context, topic records.Topic) (storedID int64, unlock func(), err error) {
	unlock, err = rd.reconciler.topicLocks.lock(ctx, topic.Owner)
	if err != nil {
		return 0, nil, err
	}
	// Another render may have made the topic, and failed to record it so far.
	if err := rd.reconciler.retryUnrecorded(); err != nil {
		unlock()
		return 0, nil, err
	}
	stored, err := rd.records.Topic(topic.Chat, topic.Owner)
	if err != nil {
		unlock()
		return 0, nil, err
	}
	return stored.ID, unlock, nil
}
