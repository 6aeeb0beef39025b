package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/telegram"
)

const (
	codeWait   = 30 * time.Second // of one poll
	retryPause = 3 * time.Second
)

// askToken fills *token with one that check takes. One from the draft is checked
// again, and asked for only if it fails.
func (w *wizard) askToken(ctx context.Context, help, prompt string, token *string, present config.Secret, check func(string) (string, error)) error {
	q := question{prompt: prompt + " (not shown)", secret: true, fallback: cmp.Or(*token, present.Reveal())}
	q.check = func(answer string) error {
		if answer == "" {
			return errors.New("nothing was pasted")
		}
		taken, err := check(answer)
		if err == nil {
			*token = taken
		}
		return err
	}
	if *token != "" {
		err := q.check(*token)
		if err == nil || ctx.Err() != nil {
			return err
		}
		w.complain(err)
	}
	if q.fallback != "" {
		q.prompt = prompt + " (not shown; Enter keeps the one you have)"
	}
	w.say("\n%s", help)
	if err := w.ask(ctx, q); err != nil {
		return err
	}
	return w.save()
}

func (w *wizard) askBot(ctx context.Context) error {
	const help = "In Telegram, send /newbot to @BotFather (https://t.me/BotFather). It answers with a token."
	return w.askToken(ctx, help, "Bot token", &w.BotToken, w.present.Telegram.Token, func(answer string) (string, error) {
		token, err := config.ParseBotToken(answer)
		if err != nil {
			return "", fmt.Errorf("that %w", err)
		}
		return token, w.checkBot(ctx, token)
	})
}

func (w *wizard) checkBot(ctx context.Context, token string) (err error) {
	w.telegram = telegram.New(telegram.Config{Token: token, APIURL: w.TelegramAPI, HTTP: &http.Client{Transport: w.Transport}})
	if w.bot, err = w.telegram.Me(ctx); errors.Is(err, telegram.ErrUnauthorized) {
		return errors.New("that token is not known to Telegram; copy all of it, the digits before the colon too")
	} else if err != nil {
		return fmt.Errorf("cannot check it at %s: %w", w.TelegramAPI, err)
	}
	hook, err := w.telegram.WebhookInfo(ctx)
	if err != nil {
		return fmt.Errorf("cannot check it at %s: %w", w.TelegramAPI, err)
	}
	if hook.URL != "" && hook.URL != w.present.TelegramHookURL() {
		return fmt.Errorf("@%s sends its updates to another program's webhook; give pager a bot of its own", w.bot.Username)
	}
	w.done("The bot is @%s.", w.bot.Username)
	return nil
}

func (w *wizard) findChat(ctx context.Context) error {
	if chat := w.present.Telegram.Chat; w.Chat == 0 && chat != 0 && len(w.present.Telegram.Users) > 0 {
		keep, err := w.confirm(ctx, fmt.Sprintf("Keep the chat %d and its people?", chat), true)
		if err != nil {
			return err
		}
		if keep {
			w.Chat = chat
		}
	}
	if w.Chat != 0 {
		err := w.checkChat(ctx)
		if err != nil && !errors.Is(err, telegram.ErrChatRefused) {
			return fmt.Errorf(`cannot check the chat (%w); "pager setup" goes on from here`, err)
		} else if err == nil {
			return w.save()
		}
		w.complain(err)
		w.Chat, w.Senders = 0, nil
	}
	return w.awaitCode(ctx)
}

func (w *wizard) awaitCode(ctx context.Context) error {
	if w.present.Telegram.Updates == config.UpdatesWebhook { // pager sets it again when it starts
		if err := w.telegram.DeleteWebhook(ctx); err != nil {
			return err
		}
	}
	w.say(`
Add the bot to a group, or open a private chat with it, and send this there:

    /start@%[1]s %[2]s

These links do the same: https://t.me/%[1]s?startgroup=%[2]s for a group,
https://t.me/%[1]s?start=%[2]s for a private chat.
Teammates who will press buttons should send it too, before your last answer.
Waiting for it…`, w.bot.Username, w.Code)
	for failing := false; w.Chat == 0 && ctx.Err() == nil; {
		err := w.telegram.Drain(ctx, codeWait, w.hear)
		switch {
		case err == nil || ctx.Err() != nil:
			failing = false
			continue
		case errors.Is(err, telegram.ErrConflict):
			return fmt.Errorf(`another program is taking @%s's updates; stop it, and run "pager setup" again`, w.bot.Username)
		case !failing:
			w.note("Still trying after this: %v", err)
		}
		failing = true
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// hear takes the first chat in which the code is sent, and then those who send it there.
func (w *wizard) hear(ctx context.Context, u telegram.Update) error {
	m := u.Message
	switch {
	case m == nil:
		return nil
	case m.MigrateTo != 0 && m.Chat == w.Chat:
		w.Chat = m.MigrateTo
		return w.save()
	case !slices.Contains(strings.Fields(strings.ToUpper(m.Text)), w.Code):
		if name, code, _ := m.Command(); w.Chat == 0 && name == "start" && code != "" {
			w.complain(errors.New("the bot got another code; send the one above"))
		}
		return nil
	case m.From.Bot:
		w.complain(errors.New(`the code was sent anonymously, so pager cannot tell who you are; turn off "Remain anonymous" and send it again`))
		return nil
	case w.Chat == 0:
		w.Chat = m.Chat
		if err := w.checkChat(ctx); errors.Is(err, telegram.ErrChatRefused) {
			w.Chat = 0
			w.complain(fmt.Errorf("%w; let the bot write there, and send the code again", err))
			return nil
		} else if err != nil {
			w.Chat = 0
			return err
		}
	case m.Chat != w.Chat || slices.ContainsFunc(w.Senders, func(s sender) bool { return s.ID == m.From.ID }):
		return nil
	}
	w.Senders = append(w.Senders, sender{User: m.From})
	return w.save()
}

// checkChat says what the chat is like, or why the bot cannot use it.
func (w *wizard) checkChat(ctx context.Context) error {
	var (
		info   telegram.ChatInfo
		rights telegram.Rights
	)
	err := w.inChat(func(chat telegram.Chat) (err error) {
		if info, err = chat.Info(ctx); err == nil {
			rights, err = chat.Rights(ctx)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case !rights.Write:
		return fmt.Errorf("the %w: it may not send messages", telegram.ErrChatRefused)
	case w.Chat > 0:
		w.done("Cards will go to your private chat with the bot.")
		return nil
	}
	w.done("Cards will go to the group %q.", info.Title)
	if !info.Topics || !rights.Topics {
		w.note(`For a topic per item, turn on Topics there and make the bot an admin with "Manage topics". It works without, too.`)
	}
	if info.Public {
		w.note("The group is public, so private repositories and security matters will not be shown in it.")
	}
	return nil
}

// inChat makes calls in the chat, following it if it has become a supergroup,
// as a group does when its topics are turned on.
func (w *wizard) inChat(calls func(telegram.Chat) error) error {
	err := calls(w.telegram.Chat(w.Chat, telegram.Urgent))
	if to := telegram.MovedTo(err); to != 0 {
		w.Chat = to
		return calls(w.telegram.Chat(w.Chat, telegram.Urgent))
	}
	return err
}
