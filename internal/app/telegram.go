package app

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

func (p *Pager) usesTelegramWebhook() bool { return p.Config.Telegram.Updates == config.UpdatesWebhook }

// receiveUpdates passes Telegram's updates to the actor until ctx ends.
func (p *Pager) receiveUpdates(ctx context.Context) {
	url := p.Config.TelegramHookURL()
	if p.usesTelegramWebhook() {
		if err := p.setValue(webhookValue, url); err != nil {
			p.log.Warn("Could not note the address of Telegram's webhook", "error", err)
		}
		p.Telegram.Listen(ctx, url, p.handleUpdate)
		return
	}
	lastURL, err := p.value(webhookValue)
	if err != nil {
		p.log.Warn("Could not read the address of Telegram's last webhook", "error", err)
	}
	p.Telegram.Poll(ctx, p.handleUpdate, url, lastURL)
}

func (p *Pager) telegramHandler() http.Handler {
	if p.usesTelegramWebhook() {
		return p.Telegram.WebhookHandler()
	}
	return http.NotFoundHandler()
}

// The chats are checked every chatCheckEvery, or chatCheckRetry after a failure.
const (
	chatCheckEvery = 5 * time.Minute
	chatCheckRetry = 10 * time.Second
)

// watchChats registers the chat commands, and keeps checking the chats until ctx ends.
// Health thus learns that Telegram refuses a chat before a card has to be sent there.
func (p *Pager) watchChats(ctx context.Context) {
	registered := false
	for {
		if !registered {
			err := p.Telegram.SetCommands(ctx, card.Commands())
			registered = err == nil
		}
		err := p.checkChats(ctx)
		wait := chatCheckEvery
		if err != nil || !registered {
			wait = chatCheckRetry
		}
		if backoff.Sleep(ctx, wait) != nil {
			return
		}
	}
}

// checkChats checks every chat, also after one has failed.
func (p *Pager) checkChats(ctx context.Context) error {
	chats, err := p.chats()
	errs := []error{err}
	for _, id := range chats {
		errs = append(errs, p.checkChat(ctx, id))
	}
	err = errors.Join(errs...)
	unanswered := errors.Is(err, telegram.ErrUnavailable) || errors.Is(err, telegram.ErrUnauthorized)
	if !unanswered {
		p.chatsChecked.Store(true)
	}
	return err
}

// checkChat asks Telegram about a chat and the bot's rights in it. If the group has become
// a supergroup while pager missed the update, it stores the new id.
func (p *Pager) checkChat(ctx context.Context, id int64) error {
	err := p.reconciler.CheckChat(ctx, id)
	if err == nil {
		_, err = p.Telegram.Chat(id, telegram.PriorityNormal).Rights(ctx)
	}
	if to := telegram.MovedTo(err); to != 0 {
		return p.Records.Update(func(tx *store.Tx) error { return p.Records.MoveChat(tx, id, to) })
	}
	return err
}

// chats returns the present ids of the chats in the settings. It returns them with an
// error too, as far as they could be read.
func (p *Pager) chats() ([]int64, error) {
	return records.Read(p.Records, func(tx *store.Tx) ([]int64, error) {
		var ids []int64
		var errs []error
		for _, configured := range p.Policy().Chats() {
			id, err := p.Records.CurrentChat(tx, configured)
			ids = append(ids, id)
			errs = append(errs, err)
		}
		return ids, errors.Join(errs...)
	})
}
