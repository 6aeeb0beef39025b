package records

import (
	"cmp"
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// This file follows changes to a whole chat: a new id, a new privacy, or its removal
// from the settings.

var movedChats = store.NewTable[int64]("chats")

// keyInChat returns the sort key of a message or a topic.
func keyInChat(chat, id int64) string { return store.IntKey(chat) + store.IntKey(id) }

// cardsIn returns the span of [byCard] for one chat.
func cardsIn(chat int64) store.Span { return store.Prefix(store.IntKey(chat)) }

// MoveChat notes that a group has become a supergroup, which has a new id and none of
// the old messages. Each item with a card there gets a pending render.
func (r *Records) MoveChat(tx *store.Tx, from, to int64) error {
	ids, err := Keys[item.ID](byCard.Range(tx, cardsIn(from)), All)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := r.Redraw(tx, id); err != nil {
			return err
		}
	}
	return movedChats.Put(tx, store.IntKey(from), to)
}

// CurrentChat returns the id that a chat has now. See [Records.MoveChat].
func (r *Records) CurrentChat(tx *store.Tx, id int64) (int64, error) {
	moved, err := Lookup(r, tx, movedChats, store.IntKey(id))
	return cmp.Or(moved, id), err
}

// ConfiguredChat reports whether a chat is in the settings, under its old id or its new one.
// The private chat of each of the team counts too.
// It returns the chat as [item.Routing] has it: the id in the settings, or zero for the main chat.
func (r *Records) ConfiguredChat(tx *store.Tx, policy item.Policy, chat int64) (route int64, known bool, err error) {
	for _, configured := range policy.Chats() {
		current, err := r.CurrentChat(tx, configured)
		if err != nil {
			return 0, false, err
		}
		if chat != configured && chat != current {
			continue
		}
		if configured == policy.Chat {
			return 0, true, nil
		}
		return configured, true, nil
	}
	if _, onTeam := policy.Team.FindByTelegramID(chat); onTeam {
		return chat, true, nil
	}
	return 0, false, nil
}

// RedrawPrivate is for when a chat has become public or private. It has the cards and
// topics that depend on that rendered again.
func (r *Records) RedrawPrivate(chat int64) error {
	ids, err := Read(r, func(tx *store.Tx) ([]item.ID, error) {
		withCards, err := Keys[item.ID](byCard.Range(tx, cardsIn(chat)), All)
		if err != nil {
			return nil, err
		}
		withTopics, err := topicOwners(tx, chat)
		return append(withCards, withTopics...), err
	})
	if err != nil {
		return err
	}
	slices.Sort(ids)
	return r.updateEach(slices.Compact(ids), func(tx *store.Tx, rec Record) error {
		if !rec.DependsOnAudience() {
			return nil
		}
		return r.redrawWithTopic(tx, rec)
	})
}

// LeaveOtherChats gives up the cards in chats that are not in the settings. Those cards
// will lose their buttons, and their items count as never having had a card.
func (r *Records) LeaveOtherChats(policy item.Policy) error {
	others, err := Read(r, func(tx *store.Tx) ([]int64, error) { return r.otherChats(tx, policy) })
	if err != nil {
		return err
	}
	for _, chat := range others {
		ids, err := r.loadIDs(byCard, cardsIn(chat))
		if err != nil {
			return err
		}
		if err := r.updateEach(ids, r.giveUpCard); err != nil {
			return err
		}
	}
	return nil
}

func (r *Records) giveUpCard(tx *store.Tx, rec Record) error {
	old := rec.Card
	rec.Card = Card{Replaced: old.Replaced, Fold: old.Fold}
	if hasButtons := !old.Settled || rec.Dialogue.Prompt != nil; hasButtons {
		rec.Card.Replaced = append(rec.Card.Replaced, old.Message)
	}
	return r.Save(tx, rec, PriorityEdit)
}

// otherChats returns the chats that have cards and are not in the settings.
func (r *Records) otherChats(tx *store.Tx, policy item.Policy) ([]int64, error) {
	chats, err := chatsIn(tx, byCard)
	if err != nil {
		return nil, err
	}
	var others []int64
	for _, chat := range chats {
		_, known, err := r.ConfiguredChat(tx, policy, chat)
		if err != nil {
			return nil, err
		}
		if !known {
			others = append(others, chat)
		}
	}
	return others, nil
}

// chatsIn returns the chats in an index whose sort keys begin with a chat. It reads only
// one entry for each.
func chatsIn(tx *store.Tx, index *store.Index[Record]) ([]int64, error) {
	var chats []int64
	var rest store.Span
	for {
		entry, err := firstEntry(index.Range(tx, rest))
		if err != nil || entry.Key == "" {
			return chats, err
		}
		chat := store.KeyInt(entry.Sort)
		chats = append(chats, chat)
		rest.From = store.Prefix(store.IntKey(chat)).To
	}
}
