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

// send gives the item a new card, and follows a chat that has moved.
func (sh *render) send(ctx context.Context) error {
	err := sh.sendHome(ctx)
	to := telegram.MovedTo(err)
	if to == 0 {
		return err
	}
	if err := sh.Records.Update(func(tx *store.Tx) error { return sh.Records.MoveChat(tx, sh.home, to) }); err != nil {
		return err
	}
	sh.live = sh.live && sh.rec.Card.Chat != sh.home
	sh.home = to
	return sh.sendHome(ctx)
}

func (sh *render) sendHome(ctx context.Context) error {
	readRoom := sh.room
	if sh.rec.DependsOnAudience() {
		readRoom = sh.confirmedRoom
	}
	room, err := readRoom(ctx, sh.home)
	if err != nil {
		return err
	}
	view, worthShowing := sh.openView(room.audience())
	if !worthShowing {
		return ErrPublic
	}
	if sh.rec.HasNewNeed(sh.now) { // the last action belongs to the old card, as to an earlier red streak
		view.Dialogue.Outcome = nil
	}
	nonce := rand.Text()[:8]
	drawn := card.Draw(view, nonce, sh.policy, sh.now)
	d := draft{rejectedCalls: sh.rejectedCalls, card: drawn}
	sound := sh.rec.SoundOfNewCard(sh.circumstances())

	var sent telegram.Sent
	err = sh.inTopic(ctx, room, func(topic int64) (int64, error) {
		err := d.write(write{verb: "send", chat: sh.home, target: topic}, func(m telegram.Message) (err error) {
			m.Topic, m.Silent = topic, !sound.Now
			sent, err = sh.chat(sh.home).Send(ctx, m)
			return err
		})
		return sent.Topic, err
	})
	if sent.ID == 0 {
		return err
	}
	c := records.Card{
		Message: records.Message{Chat: sh.home, Topic: sent.Topic, ID: sent.ID},
		Nonce:   nonce, Digest: drawn.Digest(),
	}
	return errors.Join(err, sh.shown(func(rec *records.Record) {
		sh.replaceCard(rec, c, sound, room.audience())
		rec.Item = rec.ShownIn(room.Public)
	}))
}

// replaceCard makes c the live card of rec, which may have changed since it was drawn.
func (sh *render) replaceCard(rec *records.Record, c records.Card, sound records.Sound, audience Audience) {
	if rec.Card.Nonce == c.Nonce {
		return // a write that seemed to fail has gone through
	}
	archiveNotice(&rec.Card)
	if rec.Card.Chat != c.Chat || audience.hidesPartOf(sh.rec.Item) {
		retireNotices(&rec.Card)
	}
	c.EarlierNotices = rec.Card.EarlierNotices
	need := sh.rec.Need(sh.now)
	c.Seen, c.SeenAtSound = need.Seen(), need.Seen()
	c.Sounded, c.Replaced, c.Fold = rec.Card.Sounded, rec.Card.Replaced, rec.Card.Fold
	c.RuleTopic, c.OwesSound = sh.rec.Routing.Topic, need.Silent || !sound.Due.IsZero()
	c.Settled = sh.rec.Status(sh.now) == item.StatusSettled
	if sh.live && rec.Card.ID != 0 {
		c.Replaced = append(c.Replaced, rec.Card.Message)
	}
	c.NoticeDue = sound.Due
	sent := item.HistoryEntry{Event: item.HistorySilentCard, Silence: sound.Silence}
	if sound.Now {
		c.Sounded = sh.now
		sent.Event = item.HistoryCard
	}
	rec.Card = c
	rec.AddHistory(sh.now, sent)
	if sh.rec.HasNewNeed(sh.now) && reflect.DeepEqual(rec.Dialogue.Outcome, sh.rec.Dialogue.Outcome) {
		rec.Dialogue.Outcome = nil
	}
	rec.Item = rec.Returned(sh.rec.Item, sh.now)
}

// A form says which fallbacks a card goes out with.
type form struct {
	plain bool // without markup
	bare  bool // without the buttons that are links
}

// A draft is a card on its way out, in the form that it has needed so far.
type draft struct {
	rejectedCalls
	form
	card card.Card
}

// write calls try until Telegram takes the card, or refuses it for a reason
// other than its formatting or a button's URL.
func (d *draft) write(w write, try func(telegram.Message) error) error {
	for {
		w.form = d.form
		m := telegram.Message{Text: d.card.Text, Buttons: d.card.Buttons, Plain: d.plain}
		switch err := d.once(w, func() error { return try(m) }); {
		case errors.Is(err, telegram.ErrFormatting) && !d.plain:
			d.plain = true
		case errors.Is(err, telegram.ErrButtonURL) && !d.bare:
			d.card, d.bare = d.card.WithoutLinkButtons(), true
		default:
			return err
		}
	}
}
