package show

import (
	"context"
	"errors"
	"strconv"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// mainView is the topic of a message that is in none.
const mainView = 0

// wantedTopic returns the owner and the name of the item's topic. The owner is
// empty if the item goes in no topic that pager makes.
func (sh *showing) wantedTopic() (owner, name string) {
	switch rec := sh.rec; {
	case sh.Layout == Plain, rec.Verdict.Topic != 0, rec.Kind == item.KindStorm:
		return "", ""
	case sh.Layout == ByItem:
		return string(rec.ID), card.TopicName(rec.Item, sh.now)
	case rec.Kind == item.KindDependency:
		return "dependencies", card.DependenciesTopic
	case rec.Repo.ID == 0:
		return "", ""
	default:
		return "repo/" + strconv.FormatInt(rec.Repo.ID, 10), rec.Repo.Name
	}
}

// inTopic calls send with the item's topic, which it makes if need be, and with
// the main view if that cannot be had. send returns where the message landed.
func (sh *showing) inTopic(ctx context.Context, r room, send func(topic int64) (int64, error)) error {
	var err error
	switch owner, name := sh.wantedTopic(); {
	case r.Topics && owner != "":
		err = sh.inOwnTopic(ctx, owner, name, send)
	case r.Topics && sh.rec.Verdict.Topic != 0:
		_, err = send(sh.rec.Verdict.Topic)
	default:
		_, err = send(mainView)
		return err
	}
	if errors.Is(err, telegram.ErrNoTopics) {
		r.Topics = false
		sh.remember(sh.home, r.ChatInfo)
	} else if !errors.Is(err, telegram.ErrTopicGone) && !errors.Is(err, telegram.ErrTopicClosed) {
		return err
	}
	_, err = send(mainView)
	return err
}

// inOwnTopic makes at most one topic: Telegram has at times called live topics
// missing, and making more would only litter the chat.
func (sh *showing) inOwnTopic(ctx context.Context, owner, name string, send func(topic int64) (int64, error)) error {
	if owner != string(sh.rec.ID) {
		unlock, err := sh.locks.lock(ctx, owner)
		if err != nil {
			return err
		}
		defer unlock()
	}
	topic, err := sh.Records.Topic(sh.home, owner)
	if err != nil {
		return err
	}
	chat := sh.chat(sh.home)
	if topic.ID != 0 {
		landed, err := send(topic.ID)
		if err == nil && landed != topic.ID {
			return sh.forget(topic) // the message is shown, but outside the topic
		}
		if !errors.Is(err, telegram.ErrTopicGone) {
			return err
		}
		// Giving a topic the name it has tells a live one from a deleted one.
		if checked := chat.RenameTopic(ctx, topic.ID, topic.Name); checked == nil {
			return err
		} else if !errors.Is(checked, telegram.ErrTopicGone) {
			return checked
		}
	}
	if topic.ID, err = chat.CreateTopic(ctx, name); err != nil {
		return err
	}
	topic.Name = name
	if err := sh.Records.SetTopic(topic); err != nil {
		return err
	}
	_, err = send(topic.ID)
	return err
}

func (sh *showing) forget(topic records.Topic) error {
	topic.ID = 0
	return sh.Records.SetTopic(topic)
}

// misnamedTopic returns the item's topic under the name it should have, if it
// has another. Otherwise the ID is zero.
func (sh *showing) misnamedTopic() (records.Topic, error) {
	owner, name := sh.wantedTopic()
	if owner == "" {
		return records.Topic{}, nil
	}
	topic, err := sh.Records.Topic(sh.home, owner)
	if err != nil || topic.Name == name {
		return records.Topic{}, err
	}
	topic.Name = name
	return topic, nil
}
