package show

import (
	"context"
	"errors"
	"slices"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// This file is about people's private chats: whether the bot can write there, and what
// it may say. Telegram gives a private chat the id of its person, which is positive.

// isPersonalChat reports whether a chat is a private one that the settings do not name
// as the main chat or in a rule.
func isPersonalChat(policy item.Policy, chat int64) bool {
	return chat > 0 && !slices.Contains(policy.Chats(), chat)
}

// readCanReach reports whether a person is on the team, and has started the bot.
func (rd *render) readCanReach(tx *store.Tx, person int64) (bool, error) {
	if _, onTeam := rd.policy.Team.FindByTelegramID(person); !onTeam {
		return false, nil
	}
	contact, err := rd.records.Contact(tx, person)
	return contact.Reachable, err
}

// updatePersonalCard updates the card of an item that is routed to a person's private chat.
// While the bot cannot write there, the item waits: see [records.Records.SetReachable].
func (rd *render) updatePersonalCard(ctx context.Context) error {
	reachable, err := records.Read(rd.records, func(tx *store.Tx) (bool, error) { return rd.readCanReach(tx, rd.targetChat) })
	if err != nil {
		return err
	}
	if reachable {
		err := rd.sendOrEditCard(ctx)
		if !errors.Is(err, telegram.ErrChatRefused) {
			return err
		}
	}
	hasCardElsewhere := rd.hasLiveCard && rd.rec.Card.Chat != rd.targetChat
	if !reachable && hasCardElsewhere && rd.rec.IsPersonal() { // its repository has become private
		if err := rd.editCard(ctx); !isOutOfReach(err) { // which blanks the card
			return err
		}
	}
	return rd.reconciler.writeOrKeep(func(tx *store.Tx) error {
		if reachable {
			if err := rd.records.SetReachable(tx, rd.targetChat, false); err != nil {
				return err
			}
		}
		// If the person starts the bot meanwhile, that changes the record, and it stays pending.
		return rd.records.MarkRendered(tx, rd.rec, rd.now, func(*records.Record) (needsCleanup bool) { return false })
	})
}

// isMember asks Telegram whether a person is in a chat. With an error, the answer is no.
func (r *Reconciler) isMember(ctx context.Context, chat, person int64) (bool, error) {
	return r.telegram.Chat(chat, telegram.PriorityNormal).HasMember(ctx, person)
}

// IsOutside reports whether Telegram says that a person is not in a chat. Without an answer it reports false.
func (r *Reconciler) IsOutside(ctx context.Context, chat, person int64) bool {
	outside, _ := r.telegram.Chat(chat, telegram.PriorityNormal).LacksMember(ctx, person)
	return outside
}

// audienceOfPerson returns the audience of a reply in a person's private chat. They may be
// told of the items of each chat that Telegram says they are in.
func (r *Reconciler) audienceOfPerson(ctx context.Context, person int64) (Audience, error) {
	policy := r.policy()
	routes := []int64{person}
	for _, configured := range policy.Chats() {
		chat, err := records.Read(r.records, func(tx *store.Tx) (int64, error) { return r.records.CurrentChat(tx, configured) })
		if err != nil {
			return Audience{}, err
		}
		member, err := r.isMember(ctx, chat, person)
		if mayPass(err) {
			return Audience{}, err // a later try can give the whole answer
		}
		if !member || chat == person {
			continue
		}
		if configured == policy.Chat {
			routes = append(routes, 0)
		} else {
			routes = append(routes, configured)
		}
	}
	return Audience{chat: person, routes: routes}, nil
}
