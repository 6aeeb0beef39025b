package show

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// mainView is the topic of a message that is in none.
const mainView = 0

// errNoTopic sends one card to the main view, in a chat that has topics.
var errNoTopic = errors.New("no topic can be had")

// wantedTopic returns the owner and the name of the item's topic. The owner is
// empty if the item goes in no topic that pager makes.
func (sh *render) wantedTopic() (owner, name string) {
	room, _ := sh.lastRoom(sh.home)
	view, visible := room.audience().View(sh.rec.Item)
	switch rec := sh.rec; {
	case sh.Layout == Plain, rec.Routing.Topic != 0, rec.Kind == item.KindStorm:
		return "", ""
	case sh.Layout == ByItem && visible:
		return string(rec.ID), card.TopicName(view, sh.now)
	case sh.Layout == ByItem:
		return string(rec.ID), card.BlankTopic
	case rec.Kind == item.KindDependency:
		return "dependencies", card.DependenciesTopic
	case rec.Repo.ID == 0:
		return "", ""
	}
	owner = "repo/" + strconv.FormatInt(sh.rec.Repo.ID, 10)
	if room.audience().Public() && sh.rec.Repo.Private {
		return owner, card.BlankTopic
	}
	return owner, sh.rec.Repo.Name
}

// inTopic calls send with the item's topic, which it makes if need be, and with
// the main view if that cannot be had. send returns where the message landed.
func (sh *render) inTopic(ctx context.Context, r room, send func(topic int64) (int64, error)) error {
	var err error
	switch owner, name := sh.wantedTopic(); {
	case r.Topics && owner != "":
		err = sh.inOwnTopic(ctx, owner, name, send)
	case r.Topics && sh.rec.Routing.Topic != 0:
		_, err = send(sh.rec.Routing.Topic)
	default:
		_, err = send(mainView)
		return err
	}
	if errors.Is(err, telegram.ErrNoTopics) {
		r.Topics = false
		sh.remember(sh.home, r)
	} else if !errors.Is(err, errNoTopic) && !errors.Is(err, telegram.ErrTopicGone) && !errors.Is(err, telegram.ErrTopicClosed) {
		return err
	}
	_, err = send(mainView)
	return err
}

func (sh *render) inOwnTopic(ctx context.Context, owner, name string, send func(topic int64) (int64, error)) error {
	topic, err := sh.Records.Topic(sh.home, owner)
	if err != nil {
		return err
	}
	if topic.Name = name; topic.ID != 0 {
		landed, err := send(topic.ID)
		if err == nil && landed != topic.ID {
			return sh.forget(ctx, topic) // the message is shown, but outside the topic
		}
		if errors.Is(err, telegram.ErrTopicGone) {
			err = sh.confirmGone(ctx, topic)
		}
		if !errors.Is(err, telegram.ErrTopicGone) {
			return err
		}
	}
	id, err := sh.replaceTopic(ctx, topic)
	if err == nil {
		_, err = send(id)
	}
	return err
}

// confirmGone returns [telegram.ErrTopicGone] if a topic that a send found missing
// was deleted, and errNoTopic if not: Telegram has at times called live topics missing.
func (sh *render) confirmGone(ctx context.Context, topic records.Topic) error {
	return sh.once(write{verb: "check", chat: topic.Chat, target: topic.ID}, func() error {
		return cmp.Or(orNoTopic(sh.renameTopic(ctx, sh.chat(topic.Chat), topic)), errNoTopic)
	})
}

// replaceTopic makes a topic in the place of one that is gone or never was, unless
// another item that shares it just has. It makes at most one for a card, since
// more would only litter the chat.
func (sh *render) replaceTopic(ctx context.Context, topic records.Topic) (id int64, err error) {
	err = sh.holdTopic(ctx, topic, func(stored int64) error {
		if id = stored; id != 0 && id != topic.ID {
			return nil
		}
		create := write{verb: "create", chat: topic.Chat}
		err := sh.once(create, func() (err error) {
			id, err = sh.chat(topic.Chat).CreateTopic(ctx, topic.Name)
			return err
		})
		if err != nil {
			return orNoTopic(err)
		}
		topic.ID, sh.refused[create] = id, errNoTopic
		return sh.recordTopic(topic)
	})
	return id, err
}

// orNoTopic adds errNoTopic to the refusal of a call about a topic: whatever
// Telegram's reason, it must not cost the card.
func orNoTopic(err error) error {
	if isRefusal(err) && telegram.MovedTo(err) == 0 {
		return errors.Join(err, errNoTopic)
	}
	return err
}

// renameTopic gives a topic its name. After a rename that got no answer nobody
// knows what it is called, so it is renamed even if the item changes back.
func (sh *render) renameTopic(ctx context.Context, chat telegram.Chat, topic records.Topic) error {
	err := chat.RenameTopic(ctx, topic.ID, topic.Name)
	if errors.Is(err, telegram.ErrUnavailable) {
		topic.Name = ""
	} else if err != nil {
		return err
	}
	return errors.Join(err, sh.amendTopic(ctx, topic.ID, topic))
}

func (sh *render) forget(ctx context.Context, topic records.Topic) error {
	return sh.amendTopic(ctx, topic.ID, records.Topic{Chat: topic.Chat, Owner: topic.Owner})
}

// amendTopic stores topic, unless another has meanwhile replaced the one with the given id.
func (sh *render) amendTopic(ctx context.Context, id int64, topic records.Topic) error {
	return sh.holdTopic(ctx, topic, func(stored int64) error {
		if stored != id {
			return nil
		}
		return sh.recordTopic(topic)
	})
}

func (sh *render) recordTopic(topic records.Topic) error {
	return sh.record(func(tx *store.Tx) error { return sh.Records.SetTopic(tx, topic) })
}

// holdTopic calls do with the id that is stored for a topic's owner, which no
// other item changes until do returns.
func (sh *render) holdTopic(ctx context.Context, topic records.Topic, do func(stored int64) error) error {
	unlock, err := sh.topicLocks.lock(ctx, topic.Owner)
	if err != nil {
		return err
	}
	defer unlock()
	if err := sh.recordAgain(); err != nil { // another item may just have made the topic
		return err
	}
	stored, err := sh.Records.Topic(topic.Chat, topic.Owner)
	if err != nil {
		return err
	}
	return do(stored.ID)
}

// misnamedTopic returns the item's topic under the name it should have, if it
// has another. Otherwise the ID is zero.
func (sh *render) misnamedTopic() (records.Topic, error) {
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
