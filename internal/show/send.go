package show

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// send gives the item a new card, and follows a chat that has moved.
func (sh *showing) send(ctx context.Context) error {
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

func (sh *showing) sendHome(ctx context.Context) error {
	room, err := sh.enter(ctx, sh.home)
	if err != nil {
		return err
	}
	nonce := rand.Text()[:8]
	drawn := card.Draw(sh.fitFor(room), nonce, sh.policy, sh.now)
	d := draft{detour: sh.detour, card: drawn}
	loud := sh.isNews() && sh.mayRing()

	var sent telegram.Sent
	err = sh.inTopic(ctx, room, func(topic int64) (int64, error) {
		err := d.write(write{verb: "send", chat: sh.home, target: topic}, func(m telegram.Message) (err error) {
			m.Topic, m.Silent = topic, !loud
			sent, err = sh.chat(sh.home).Send(ctx, m)
			return err
		})
		return sent.Topic, err
	})
	if sent.ID == 0 {
		return err
	}
	return errors.Join(err, sh.shown(func(rec *records.Record) {
		sh.replaceCard(rec, records.Card{
			Message: records.Message{Chat: sh.home, Topic: sent.Topic, ID: sent.ID},
			Nonce:   nonce, Digest: drawn.Digest(),
		}, loud)
	}))
}

// isNews reports whether a new card tells of something, rather than standing in
// for a deleted card or answering someone's own wish or doing.
func (sh *showing) isNews() bool {
	c, need := sh.rec.Card, sh.rec.Need(sh.now)
	if sh.rec.Status(sh.now) != item.StatusOpen || c.Wanted || need.Lull && !sh.rec.Returning(sh.now) {
		return false
	}
	return c.Nonce == "" || sh.rerouted() && c.Chat != sh.home || sh.rec.Returning(sh.now) ||
		need.NewsSince(c.Seen) != item.NoNews || need.PartsSince(c.Heard) >= item.Call
}

// replaceCard makes c the live card of rec, which may have changed since it was drawn.
func (sh *showing) replaceCard(rec *records.Record, c records.Card, loud bool) {
	c.Seen = sh.rec.Need(sh.now).Seen()
	c.Heard, c.Sounded, c.Old, c.Fold = c.Seen, rec.Card.Sounded, rec.Card.Old, rec.Card.Fold
	c.Ruled, c.Hushed = sh.rec.Verdict.Topic, sh.rec.Need(sh.now).Silent
	if sh.live {
		c.Old = append(c.Old, rec.Card.Message)
	}
	note := "a card was sent silently"
	if loud {
		c.Sounded, note = sh.now, "a card was sent"
	}
	rec.Card = c
	rec.Note(sh.now, note)
	rec.Item = rec.Returned(sh.rec.Item, sh.now)
}

// A form says which fallbacks a card goes out with.
type form struct {
	plain bool // without markup
	bare  bool // without the buttons that are links
}

// A draft is a card on its way out, in the form that it has needed so far.
type draft struct {
	detour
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
