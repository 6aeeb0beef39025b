package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/telegram"
)

const (
	pollTimeout = 30 * time.Second // of one long poll for updates
	retryPause  = 3 * time.Second
)

// findChat settles on the chat of the draft, that of the existing settings, or the
// one in which the person sends the one-time code.
func (w *wizard) findChat(ctx context.Context) error {
	chat := w.existing.Telegram.Chat
	hasWorkingChat := chat != 0 && len(w.existing.Telegram.Users) > 0
	if w.draft.Chat == 0 && hasWorkingChat {
		keep, err := w.console.Confirm(ctx, fmt.Sprintf("Keep the chat %d and its people?", chat), true)
		if err != nil {
			return err
		}
		if keep {
			w.draft.Chat = chat
		}
	}
	if w.draft.Chat != 0 {
		err := w.checkChat(ctx)
		if err == nil {
			return w.saveDraft()
		}
		if !errors.Is(err, telegram.ErrChatRefused) {
			return fmt.Errorf(`cannot check the chat (%w); "pager setup" goes on from here`, err)
		}
		w.console.printError(err)
		w.draft.Chat = 0
		w.draft.Senders = nil
	}
	return w.awaitCode(ctx)
}

// awaitCode shows the one-time code, and polls until someone sends it in a chat
// that the bot can use.
func (w *wizard) awaitCode(ctx context.Context) error {
	// Telegram refuses to be polled while a webhook is set. pager sets it again when it starts.
	if w.existing.Telegram.Updates == config.UpdatesWebhook {
		if err := w.telegram.DeleteWebhook(ctx); err != nil {
			return err
		}
	}
	w.console.print(`
For a group, this link adds the bot with the rights that it needs:

    https://t.me/%[1]s?startgroup=%[2]s&admin=manage_topics+delete_messages

For a private chat, use https://t.me/%[1]s?start=%[2]s
If nothing happens here then, or you add the bot yourself, send this in the chat:

    /start@%[1]s %[2]s

Waiting for it…`, w.bot.Username, w.draft.Code)
	warned := false // of the present run of failures
	for w.draft.Chat == 0 && ctx.Err() == nil {
		err := w.telegram.Drain(ctx, pollTimeout, w.handleUpdate)
		if err == nil || ctx.Err() != nil {
			warned = false
			continue
		}
		if errors.Is(err, telegram.ErrConflict) {
			return fmt.Errorf(`another program is taking @%s's updates; stop it, and run "pager setup" again`, w.bot.Username)
		}
		if !warned {
			w.console.printWarning("Still trying after this: %v", err)
			warned = true
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// handleUpdate looks for the one-time code. The first chat in which it is sent
// becomes pager's chat, and everyone who sends it there is recorded as a sender.
func (w *wizard) handleUpdate(ctx context.Context, u telegram.Update) error {
	m := u.Message
	if m == nil {
		return nil
	}
	if m.MigrateTo != 0 && m.Chat == w.draft.Chat {
		w.draft.Chat = m.MigrateTo
		return w.saveDraft()
	}
	if !slices.Contains(strings.Fields(strings.ToUpper(m.Text)), w.draft.Code) {
		command, argument, _ := m.Command()
		if w.draft.Chat == 0 && command == "start" && argument != "" {
			w.console.printError(errors.New("the bot got another code; send the one above"))
		}
		return nil
	}
	if m.From.Bot {
		w.console.printError(errors.New("the code was sent anonymously, so pager cannot tell who you are; " +
			`turn off "Remain anonymous" and send it again`))
		return nil
	}
	if w.draft.Chat == 0 {
		return w.chooseChat(ctx, m.Chat, m.From)
	}
	known := slices.ContainsFunc(w.draft.Senders, func(s sender) bool { return s.ID == m.From.ID })
	if m.Chat != w.draft.Chat || known {
		return nil
	}
	if err := w.addSender(m.From); err != nil {
		return err
	}
	w.acknowledge(ctx, m)
	return nil
}

// chooseChat makes a chat pager's, if the bot can write there.
func (w *wizard) chooseChat(ctx context.Context, chat int64, from telegram.User) error {
	w.draft.Chat = chat
	err := w.checkChat(ctx)
	if err == nil {
		return w.addSender(from)
	}
	w.draft.Chat = 0
	if errors.Is(err, telegram.ErrChatRefused) {
		w.console.printError(fmt.Errorf("%w; let the bot write there, and send the code again", err))
		return nil
	}
	return err
}

func (w *wizard) addSender(user telegram.User) error {
	w.draft.Senders = append(w.draft.Senders, sender{User: user})
	return w.saveDraft()
}

// checkChat describes the chat on the console, or returns why the bot cannot use it.
func (w *wizard) checkChat(ctx context.Context) error {
	var (
		info   telegram.ChatInfo
		rights telegram.Rights
	)
	err := w.inChat(func(chat telegram.Chat) (err error) {
		info, err = chat.Info(ctx)
		if err != nil {
			return err
		}
		rights, err = chat.Rights(ctx)
		return err
	})
	switch {
	case err != nil:
		return err
	case !rights.Write:
		return fmt.Errorf("the %w: it may not send messages", telegram.ErrChatRefused)
	case w.draft.Chat > 0:
		w.console.printOK("Cards will go to your private chat with the bot.")
		return nil
	}
	w.console.printOK("Cards will go to the group %q.", info.Title)
	if !info.Topics || !rights.Topics {
		w.console.printWarning("For a topic per item, turn on Topics there " +
			`and make the bot an admin with "Manage topics". It works without, too.`)
	}
	if info.Public {
		w.console.printWarning("The group is public, so private repositories and security matters will not be shown in it.")
	}
	return nil
}

// inChat makes calls in the chat, following it if it has become a supergroup,
// as a group does when its topics are turned on.
func (w *wizard) inChat(calls func(telegram.Chat) error) error {
	err := calls(w.telegram.Chat(w.draft.Chat, telegram.PriorityUrgent))
	if to := telegram.MovedTo(err); to != 0 {
		w.draft.Chat = to
		return calls(w.telegram.Chat(w.draft.Chat, telegram.PriorityUrgent))
	}
	return err
}
