package main

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// greet registers the chat commands, and then keeps looking in on the chats, so
// that health knows of a refusal before a card is lost to it, and of its end.
func (p *pager) greet(ctx context.Context) {
	for registered := false; ; {
		registered = registered || p.telegram.SetCommands(ctx, card.Commands()) == nil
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

func (p *pager) visitChats(ctx context.Context) (err error) {
	for _, set := range p.settings.policy().Chats() {
		chat, readErr := records.Read(p.records, func(tx *store.Tx) (int64, error) { return p.records.Chat(tx, set) })
		_, infoErr := p.telegram.Chat(chat, telegram.Normal).Info(ctx)
		err = errors.Join(err, readErr, infoErr)
	}
	return err
}
