package app

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// webhookValue names the URL that pager last gave Telegram, by which it knows
// its own webhook after public_url has changed or gone.
const webhookValue = "telegram webhook"

func (p *Pager) hooked() bool { return p.Config.Telegram.Updates == config.UpdatesWebhook }

// hearTelegram takes Telegram's updates until ctx ends.
func (p *Pager) hearTelegram(ctx context.Context) {
	url := p.Config.TelegramHookURL()
	if p.hooked() {
		if err := p.Records.Update(func(tx *store.Tx) error { return p.Records.SetValue(tx, webhookValue, url) }); err != nil {
			p.log.Warn("Could not note the address of Telegram's webhook", "error", err)
		}
		p.Telegram.Listen(ctx, url, p.actor.Handle)
		return
	}
	last, err := records.Read(p.Records, func(tx *store.Tx) (string, error) { return p.Records.Value(tx, webhookValue) })
	if err != nil {
		p.log.Warn("Could not read the address of Telegram's last webhook", "error", err)
	}
	p.Telegram.Poll(ctx, p.actor.Handle, url, last)
}

func (p *Pager) routeTelegram(mux *http.ServeMux) {
	door := http.NotFoundHandler()
	if p.hooked() {
		door = p.Telegram.WebhookHandler()
	}
	mux.Handle("POST /telegram", door)
}

// greet registers the chat commands, and then keeps looking in on the chats, so
// that health knows of a refusal before a card is lost to it, and of its end.
func (p *Pager) greet(ctx context.Context) {
	for registered := false; ; {
		registered = registered || p.Telegram.SetCommands(ctx, card.Commands()) == nil
		wait := 5 * time.Minute
		if err := p.visitChats(ctx); err != nil || !registered {
			wait = 10 * time.Second
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

func (p *Pager) visitChats(ctx context.Context) error {
	chats, err := p.chats()
	for _, id := range chats {
		err = errors.Join(err, p.visitChat(ctx, id))
	}
	if !errors.Is(err, telegram.ErrUnavailable) && !errors.Is(err, telegram.ErrUnauthorized) {
		p.chatsChecked.Store(true)
	}
	return err
}

// visitChat also follows a group whose notice of becoming a supergroup was missed.
func (p *Pager) visitChat(ctx context.Context, id int64) error {
	err := p.reconciler.CheckChat(ctx, id)
	if err == nil {
		_, err = p.Telegram.Chat(id, telegram.PriorityNormal).Rights(ctx)
	}
	if to := telegram.MovedTo(err); to != 0 {
		return p.Records.Update(func(tx *store.Tx) error { return p.Records.MoveChat(tx, id, to) })
	}
	return err
}

// chats returns the ids that the chats in the settings have now.
func (p *Pager) chats() ([]int64, error) {
	return records.Read(p.Records, func(tx *store.Tx) (ids []int64, err error) {
		for _, set := range p.settings.policy().Chats() {
			id, readErr := p.Records.CurrentChat(tx, set)
			ids, err = append(ids, id), errors.Join(err, readErr)
		}
		return ids, err
	})
}
