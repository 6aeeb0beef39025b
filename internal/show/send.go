package show

import (
	"context"
	"crypto/rand"
	"errors"
	"reflect"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// nonceLength is how many random characters tell a card's buttons from those of any other card.
const nonceLength = 8

// sendCard gives the item a new card. It returns [ErrPublic] if the chat may not see it.
// If the group has become a supergroup, it stores the new id and sends the card there.
func (rd *render) sendCard(ctx context.Context) error {
	err := rd.sendToTargetChat(ctx)
	newID := telegram.MovedTo(err)
	if newID == 0 {
		return err
	}
	err = rd.records.Update(func(tx *store.Tx) error { return rd.records.MoveChat(tx, rd.targetChat, newID) })
	if err != nil {
		return err
	}
	if rd.rec.Card.Chat == rd.targetChat {
		rd.hasLiveCard = false
	}
	rd.targetChat = newID
	return rd.sendToTargetChat(ctx)
}

// targetChatInfo describes the chat that a new card goes to. If it matters to the card
// whether that chat is public, an old answer from Telegram is not trusted.
func (rd *render) targetChatInfo(ctx context.Context) (chatInfo, error) {
	if rd.rec.DependsOnAudience() {
		return rd.reconciler.confirmedChatInfo(ctx, rd.targetChat)
	}
	return rd.reconciler.chatInfo(ctx, rd.targetChat)
}

// sendToTargetChat draws a new card, sends it and records it.
func (rd *render) sendToTargetChat(ctx context.Context) error {
	chat, err := rd.targetChatInfo(ctx)
	if err != nil {
		return err
	}
	audience := chat.audience()
	if !audience.seesNeedOf(rd.rec.Item, rd.now) {
		return ErrPublic
	}
	visiblePart, _ := audience.View(rd.rec.Item) // seesNeedOf has found that there is one
	if rd.rec.HasNewNeed(rd.now) {
		visiblePart.Dialogue.Outcome = nil // the last action was about the old need, such as an earlier failure
	}
	sound := rd.rec.SoundOfNewCard(rd.circumstances())
	if sound.Escalates() {
		visiblePart = rd.rec.Escalate(visiblePart, rd.circumstances())
	}
	nonce := rand.Text()[:nonceLength]
	drawn := card.Draw(visiblePart, nonce, rd.policy, rd.now)

	message := outgoing{content: drawn, silent: !sound.Now, rejected: rd.rejected}
	sent, sendErr := rd.sendInTopic(ctx, chat, &message)
	if sent.ID == 0 {
		return sendErr
	}
	// The card is in the chat, so it is recorded even if something failed after the send.
	newCard := records.Card{
		Message: records.Message{Chat: rd.targetChat, Topic: sent.Topic, ID: sent.ID},
		Nonce:   nonce,
		Digest:  drawn.Digest(),
	}
	rd.rec.Told = rd.rec.ToldAfterNewCard(sound, rd.circumstances())
	recordErr := rd.recordRendered(func(rec *records.Record) {
		rd.replaceCard(rec, newCard, sound)
		rec.Item = rec.ShownIn(audience.Public())
	})
	return errors.Join(sendErr, recordErr)
}

// replaceCard makes c the live card of rec. That is the stored record, which may have
// changed since c was drawn from rd.rec.
func (rd *render) replaceCard(rec *records.Record, c records.Card, sound records.Sound) {
	old := rec.Card
	if old.Nonce == c.Nonce {
		return // an earlier try of this write seemed to fail, and went through
	}

	// What the new card takes over from the old one.
	retireNotice(&old)
	c.Fold = old.Fold
	c.Sounded = old.Sounded
	c.Replaced = old.Replaced
	if rd.hasLiveCard && old.ID != 0 {
		c.Replaced = append(c.Replaced, old.Message)
	}

	// What it shows.
	need := rd.rec.Need(rd.now)
	c.Seen = need.Seen()
	c.Settled = rd.status() == item.StatusSettled
	c.RuleTopic = rd.rec.Routing.Topic

	// Whether it sounded.
	c.SeenAtSound = need.Seen()
	c.OwesSound = need.Silent || !sound.Due.IsZero()
	c.NoticeDue = sound.Due
	entry := item.HistoryEntry{Event: item.HistorySilentCard, Silence: sound.Silence}
	if sound.Now {
		c.Sounded = rd.now
		entry.Event = item.HistoryCard
	}
	if sound.Escalates() {
		c.Sounded = rd.now
		rec.Item = rd.rec.Escalate(rec.Item, rd.circumstances())
	}

	rec.Card = c
	rec.AddHistory(rd.now, entry)
	sameOutcome := reflect.DeepEqual(rec.Dialogue.Outcome, rd.rec.Dialogue.Outcome)
	if sameOutcome && rd.rec.HasNewNeed(rd.now) {
		rec.Dialogue.Outcome = nil // the card was drawn without it
	}
	rec.Item = rec.Returned(rd.rec.Item, rd.now) // clears the snooze whose end has brought this card
}
