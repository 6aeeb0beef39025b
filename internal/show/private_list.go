package show

import (
	"context"
	"slices"
	"strconv"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// addToList tells a person of their turns in the item by a line in their [records.NoticeList].
// It edits the list that they have, unless that is too old or the plan needs a sound from it.
func (rd *render) addToList(ctx context.Context, person int64, plan records.NoticePlan) error {
	// Renders in different chats may add to one list.
	unlock, err := rd.reconciler.listLocks.lock(ctx, strconv.FormatInt(person, 10))
	if err != nil {
		return err
	}
	defer unlock()
	if err := rd.reconciler.checkCanRecord(); err != nil {
		return err
	}
	contact, err := records.Read(rd.records, func(tx *store.Tx) (records.Contact, error) { return rd.records.Contact(tx, person) })
	if err != nil {
		return err
	}
	list := contact.List.With(rd.rec.ID, plan.Sounds, rd.now)
	drawn, err := rd.drawList(ctx, person, list)
	if err != nil {
		return err
	}
	list.Message, err = rd.editOrSend(ctx, person, list.Message, outgoing{content: drawn, silent: !plan.Sounds, rejected: rd.rejected})
	if err != nil {
		return err
	}
	return rd.recordTold(
		func(rec *records.Record) { rec.NoteNotice(rec.Told.NoticeTo(person), plan, rd.now) },
		func(tx *store.Tx) error {
			return rd.records.ChangeContact(tx, person, func(c *records.Contact) { c.List = list })
		},
	)
}

// drawList draws those of a list's items that still wait for the person, in chats that they are in.
func (rd *render) drawList(ctx context.Context, person int64, list records.NoticeList) (card.Card, error) {
	audience, err := rd.reconciler.audienceOfPerson(ctx, person)
	if err != nil {
		return card.Card{}, err
	}
	if !audience.MayHearOf(rd.rec.Routing.Chat) {
		return card.Card{}, errNotMember
	}
	var all []card.Waiting
	for _, id := range list.Items {
		rec, err := rd.records.Load(id)
		if err != nil {
			return card.Card{}, err
		}
		if rec.ID != "" {
			all = append(all, waitingFor(rd.loginOf(person), rec, audience, rd.now))
		}
	}
	all = slices.DeleteFunc(all, func(w card.Waiting) bool { return len(w.Turns) == 0 })
	return card.PrivateList(all, list.More), nil
}

// editOrSend edits a message in a person's chat, or sends a new one if that is zero or
// gone. It returns the id of the message.
func (rd *render) editOrSend(ctx context.Context, person, id int64, message outgoing) (int64, error) {
	if id != 0 {
		err := message.edit(ctx, rd.privateChat(person), id)
		if !isOutOfReach(err) {
			return id, err
		}
	}
	sent, err := message.send(ctx, rd.privateChat(person), mainView)
	return sent.ID, err
}
