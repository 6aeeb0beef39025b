package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// rivalWait outlasts the pause that pollers usually make after a conflict.
const rivalWait = 4 * time.Second

func (e *exam) telegram(ctx context.Context) {
	bot, err := e.Telegram.Me(ctx)
	if err != nil {
		e.telegramFailed("check the bot", err)
		return
	}
	e.ok("the bot is @%s", bot.Username)
	for _, chat := range (item.Policy{Chat: e.Settings.Telegram.Chat, Rules: e.Settings.Rules}).Chats() {
		if err := e.chat(ctx, chat); err != nil {
			e.telegramFailed(fmt.Sprint("use the chat ", chat), err)
		}
	}
	if err := e.updates(ctx); err != nil {
		e.telegramFailed("check the bot's updates", err)
	}
}

func (e *exam) telegramFailed(doing string, err error) {
	fix := "check the network and telegram.api_url, or try again in a minute"
	switch {
	case errors.Is(err, telegram.ErrUnauthorized):
		fix = "get the current token from @BotFather, and set telegram.token"
	case errors.Is(err, telegram.ErrChatRefused):
		fix = `add the bot to the group and let it write, or unblock it; if the id is wrong, "pager setup" finds it`
	}
	e.add(Problem, fmt.Sprintf("cannot %s (%v)", doing, err), fix)
}

func (e *exam) chat(ctx context.Context, id int64) error {
	chat := e.Telegram.Chat(id, telegram.Urgent)
	info, err := chat.Info(ctx)
	if to := telegram.MovedTo(err); to != 0 {
		e.add(Note, fmt.Sprintf("the group %d has become a supergroup, which pager follows", id), fmt.Sprint("change its id in the settings to ", to))
		chat = e.Telegram.Chat(to, telegram.Urgent)
		info, err = chat.Info(ctx)
	}
	if err != nil {
		return err
	}
	rights, err := chat.Rights(ctx)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("the group %q", info.Title)
	if id > 0 {
		name = fmt.Sprint("the private chat ", id)
	}
	if info.Public {
		e.publicChats = append(e.publicChats, name)
	}
	if !rights.Write {
		e.add(Problem, "the bot may not write in "+name, "make it an admin there, or lift its restriction")
		return nil
	}
	e.ok("the bot may write in %s", name)
	e.topics(name, info, rights)
	return e.sample(ctx, name, chat)
}

func (e *exam) topics(chat string, info telegram.ChatInfo, rights telegram.Rights) {
	const orPlain = `, or set telegram.layout = "plain"`
	switch {
	case e.Settings.Telegram.Layout == config.LayoutPlain:
	case !info.Topics && info.Type == "private":
		e.add(Note, "topics are off in "+chat+", so all cards share one view", "turn on the bot's Threaded Mode with @BotFather"+orPlain)
	case !info.Topics:
		e.add(Note, "topics are off in "+chat+", so all cards share one view", "turn on Topics in the group's settings"+orPlain)
	case !rights.Topics:
		e.add(Problem, "the bot may not make topics in "+chat, `make it an admin with "Manage topics"`+orPlain)
		return
	}
	if !rights.Admin {
		e.add(Note, "the bot is not an admin of "+chat+", so it may see only commands and replies to its cards", "make it an admin")
	}
}

func (e *exam) sample(ctx context.Context, name string, chat telegram.Chat) error {
	if !e.Send {
		return nil
	}
	_, err := chat.Send(ctx, telegram.Message{
		Text:    "🩺 <b>A sample card</b> from <code>pager doctor</code>\nWhat needs you on GitHub will come here, with buttons that act on it.",
		Buttons: [][]telegram.Button{{{Label: "🔗 Open", URL: "https://github.com/notifications"}}},
	})
	if err == nil {
		e.ok("a sample card was sent to %s", name)
	}
	return err
}

func (e *exam) updates(ctx context.Context) error {
	hook, err := e.Telegram.WebhookInfo(ctx)
	if err != nil {
		return err
	}
	hooked := e.Settings.Telegram.Updates == config.UpdatesWebhook
	switch ours := hook.URL == e.Settings.TelegramHookURL(); {
	case hook.URL == "" && !hooked:
		return e.rival(ctx)
	case hook.URL == "" && e.Running == nil:
		e.add(Note, "Telegram has no webhook yet", `run "pager serve", which sets it`)
	case hook.URL == "":
		e.add(Problem, "Telegram has no webhook, so presses do not arrive", "see that public_url is https on port 443, 80, 88 or 8443, and restart pager")
	case !ours:
		e.add(Problem, "the bot has a webhook at "+host(hook.URL)+", which takes its updates",
			"if an earlier pager with this data folder set it, restart pager; if another program did, give pager a bot of its own, or call the Bot API's deleteWebhook")
	case !hooked:
		e.add(Note, "pager's own webhook is still set, though it now polls", `run "pager serve" anew, which removes it`)
	case hook.Failure() != "":
		e.add(Problem, fmt.Sprintf("Telegram's webhook is failing (%s), and %d updates wait", hook.Failure(), hook.Pending),
			`see that pager runs and public_url reaches it, or set telegram.updates = "poll"`)
	default:
		e.ok("Telegram posts updates to %s", hook.URL)
	}
	return nil
}

// rival looks for a second poller, unless pager is running: the look would
// disturb it, and its own report tells of one.
func (e *exam) rival(ctx context.Context) error {
	if e.Running != nil {
		return nil
	}
	found, err := e.Telegram.Rival(ctx, rivalWait)
	if found {
		e.add(Problem, "another program, or a pager with another data folder, is taking this bot's updates", "stop it, or give pager a bot of its own")
	} else if err == nil {
		e.ok("no other program was seen taking the bot's updates")
	}
	return err
}

// host returns the part of another program's URL that holds no secret.
func host(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Host
	}
	return "an unknown address"
}
