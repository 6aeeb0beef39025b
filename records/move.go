package records

import (
	"errors"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// This file changes many items at once, after a change to their repository,
// their chat or the settings.

// anyRepo is where [byRepo] lists the updates, which span repositories.
const anyRepo = "*"

var byRepo = store.NewIndex("repo", func(rec Record) (string, bool) {
	if rec.Dependency != nil {
		return anyRepo, true
	}
	return store.IntKey(rec.Repo.ID), rec.Repo.ID != 0
})

// UpdateItemsOf gives every item in a repository its present name and privacy.
// So no reader of an item has to look its repository up to know who may see it.
func (r *Records) UpdateItemsOf(tx *store.Tx, repo item.Repo) error {
	for _, group := range []string{store.IntKey(repo.ID), anyRepo} {
		ids, err := Keys[item.ID](byRepo.Range(tx, store.Prefix(group)), All)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := r.with(tx, id, func(rec Record) error { return r.updateRepo(tx, rec, repo) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Records) updateRepo(tx *store.Tx, rec Record, repo item.Repo) error {
	renamed, privacyChanged := false, false
	for _, known := range rec.Repos() {
		if known.ID == repo.ID {
			renamed = renamed || known.Name != repo.Name
			privacyChanged = privacyChanged || known.Private != repo.Private
		}
	}
	if !renamed && !privacyChanged {
		return nil
	}
	now := time.Now()
	rec.Item = rec.WithRepo(repo)
	if err := r.refold(tx, &rec, now); err != nil {
		return err
	}
	if !privacyChanged && rec.Status(now) == item.StatusSettled {
		return r.put(tx, rec) // a new name is not worth an edit and a rename for each old card
	}
	return r.redraw(tx, rec)
}

// redraw has an item's card drawn again and its topic renamed. It can have a topic
// and no card, if that was deleted or could never be sent.
func (r *Records) redraw(tx *store.Tx, rec Record) error {
	if rec.Pending != nil || rec.Card.ID != 0 {
		return r.Save(tx, rec, PriorityEdit)
	}
	own, err := values(r, topics.Range(tx, store.Prefix(string(rec.ID)+" ")), 1)
	if err != nil {
		return err
	}
	if len(own) == 0 && rec.Card.Nonce == "" { // an item that has had a card may share a topic
		return r.Save(tx, rec, PriorityEdit)
	}
	rec.Pending = &PendingRender{Priority: PriorityCleanup, Since: time.Now()}
	return r.put(tx, rec)
}

// RedrawPrivate has a chat's cards and topics drawn again if they depend on whether it is public.
func (r *Records) RedrawPrivate(chat int64) error {
	ids, err := Read(r, func(tx *store.Tx) ([]item.ID, error) {
		withCards, cardsErr := Keys[item.ID](byCard.Range(tx, store.Prefix(store.IntKey(chat))), All)
		withTopics, topicsErr := topicOwners(tx, chat)
		return append(withCards, withTopics...), errors.Join(cardsErr, topicsErr)
	})
	if err != nil {
		return err
	}
	slices.Sort(ids)
	return r.each(slices.Compact(ids), func(tx *store.Tx, rec Record) error {
		if !rec.DependsOnAudience() {
			return nil
		}
		return r.redraw(tx, rec)
	})
}

// UpdateListed calls change, inside a write, with each item that is open or put off.
func (r *Records) UpdateListed(change func(*store.Tx, Record) error) error {
	return r.eachIn(byListing, store.Span{}, change)
}

// LeaveOtherChats gives up the cards in chats that the policy does not name. They
// are to lose their buttons, and their items are as if they had never had a card.
func (r *Records) LeaveOtherChats(policy item.Policy) error {
	left, err := Read(r, func(tx *store.Tx) ([]string, error) { return r.chatsLeft(tx, policy) })
	if err != nil {
		return err
	}
	for _, chat := range left {
		err := r.eachIn(byCard, store.Prefix(chat), func(tx *store.Tx, rec Record) error {
			old := rec.Card
			rec.Card = Card{Replaced: old.Replaced, Fold: old.Fold}
			if !old.Settled || rec.Dialogue.Prompt != nil {
				rec.Card.Replaced = append(rec.Card.Replaced, old.Message)
			}
			return r.Save(tx, rec, PriorityEdit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// chatsLeft returns the keys of the chats that have cards and are not in the policy.
func (r *Records) chatsLeft(tx *store.Tx, policy item.Policy) (left []string, err error) {
	chats, err := chatsIn(tx, byCard)
	if err != nil {
		return nil, err
	}
	for _, chat := range chats {
		_, known, err := r.ConfiguredChat(tx, policy, store.KeyInt(chat))
		if err != nil {
			return nil, err
		}
		if !known {
			left = append(left, chat)
		}
	}
	return left, nil
}

// changedAtOnce keeps each write short, so that no webhook waits for it.
const changedAtOnce = 200

// eachIn calls change with each item in a span of an index.
func (r *Records) eachIn(index *store.Index[Record], span store.Span, change func(*store.Tx, Record) error) error {
	ids, err := Read(r, func(tx *store.Tx) ([]item.ID, error) { return Keys[item.ID](index.Range(tx, span), All) })
	if err != nil {
		return err
	}
	return r.each(ids, change)
}

// each calls change with each of some items, a few to a write.
func (r *Records) each(ids []item.ID, change func(*store.Tx, Record) error) error {
	for few := range slices.Chunk(ids, changedAtOnce) {
		err := r.Update(func(tx *store.Tx) error {
			for _, id := range few {
				if err := r.with(tx, id, func(rec Record) error { return change(tx, rec) }); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
