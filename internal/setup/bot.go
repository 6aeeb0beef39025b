package setup

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/telegram"
)

func (w *wizard) askBot(ctx context.Context) error {
	return w.askToken(ctx, tokenQuestion{
		help:     "In Telegram, send /newbot to @BotFather (https://t.me/BotFather). It answers with a token.",
		prompt:   "Bot token",
		drafted:  &w.draft.BotToken,
		existing: w.existing.Telegram.Token,
		check: func(answer string) (string, error) {
			token, err := config.ParseBotToken(answer)
			if err != nil {
				return "", fmt.Errorf("that %w", err)
			}
			return token, w.checkBot(ctx, token)
		},
	})
}

// checkBot sets w.telegram and w.bot. It refuses a bot that another program uses.
func (w *wizard) checkBot(ctx context.Context, token string) error {
	w.telegram = telegram.New(telegram.Config{
		Token: token, APIURL: w.draft.TelegramAPI, HTTP: &http.Client{Transport: w.cfg.Transport},
	})
	bot, err := w.telegram.Me(ctx)
	if errors.Is(err, telegram.ErrUnauthorized) {
		return errors.New("that token is not known to Telegram; copy all of it, the digits before the colon too")
	}
	if err != nil {
		return fmt.Errorf("cannot check it at %s: %w", w.draft.TelegramAPI, err)
	}
	w.bot = bot
	hook, err := w.telegram.WebhookInfo(ctx)
	if err != nil {
		return fmt.Errorf("cannot check it at %s: %w", w.draft.TelegramAPI, err)
	}
	if hook.URL != "" && hook.URL != w.existing.TelegramHookURL() {
		return fmt.Errorf("@%s sends its updates to another program's webhook; give pager a bot of its own", w.bot.Username)
	}
	w.console.printOK("The bot is @%s.", w.bot.Username)
	return nil
}
