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

// otherPollerWait is how long to listen for another program that polls the bot. It
// is longer than the pause that bot libraries usually make after a 409 Conflict.
const otherPollerWait = 4 * time.Second

func (c *checker) checkTelegram(ctx context.Context) {
	bot, err := c.in.Telegram.Me(ctx)
	if err != nil {
		c.telegramFailed("check the bot", err)
		return
	}
	c.findings.ok("the bot is @%s", bot.Username)
	policy := item.Policy{Chat: c.in.Settings.Telegram.Chat, Rules: c.in.Settings.Rules}
	for _, chat := range policy.Chats() {
		if err := c.checkChat(ctx, chat); err != nil {
			c.telegramFailed(fmt.Sprint("use the chat ", chat), err)
		}
	}
	if err := c.checkUpdates(ctx); err != nil {
		c.telegramFailed("check the bot's updates", err)
	}
}

func (c *checker) telegramFailed(doing string, err error) {
	fix := "check the network and telegram.api_url, or try again in a minute"
	switch {
	case errors.Is(err, telegram.ErrUnauthorized):
		fix = "get the current token from @BotFather, and set telegram.token"
	case errors.Is(err, telegram.ErrChatRefused):
		fix = `add the bot to the group and let it write, or unblock it; if the id is wrong, "pager setup" finds it`
	}
	c.findings.add(Problem, fmt.Sprintf("cannot %s (%v)", doing, err), fix)
}

func (c *checker) checkChat(ctx context.Context, id int64) error {
	chat := c.in.Telegram.Chat(id, telegram.PriorityUrgent)
	info, err := chat.Info(ctx)
	if to := telegram.MovedTo(err); to != 0 {
		c.findings.add(Note, fmt.Sprintf("the group %d has become a supergroup, which pager follows", id),
			fmt.Sprint("change its id in the settings to ", to))
		chat = c.in.Telegram.Chat(to, telegram.PriorityUrgent)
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
		c.publicChats = append(c.publicChats, name)
	}
	if !rights.Write {
		c.findings.add(Problem, "the bot may not write in "+name, "make it an admin there, or lift its restriction")
		return nil
	}
	c.findings.ok("the bot may write in %s", name)
	// Being an admin is part of the fix for topics, so it is not asked for twice.
	if c.checkTopics(name, info, rights) && !rights.Admin {
		c.findings.add(Note, "the bot is not an admin of "+name+", so it may see only commands and replies to its cards",
			"make it an admin")
	}
	return c.sendSample(ctx, name, chat)
}

// checkTopics returns false if the bot lacks a right to topics that it needs.
func (c *checker) checkTopics(chat string, info telegram.ChatInfo, rights telegram.Rights) bool {
	if c.in.Settings.Telegram.Layout == config.LayoutPlain {
		return true
	}
	const orPlain = `, or set telegram.layout = "plain"`
	if !info.Topics {
		fix := "turn on Topics in the group's settings"
		if info.Type == "private" {
			fix = "turn on the bot's Threaded Mode with @BotFather"
		}
		c.findings.add(Note, "topics are off in "+chat+", so all cards share one view", fix+orPlain)
		return true
	}
	if !rights.Topics {
		c.findings.add(Problem, "the bot may not make topics in "+chat, `make it an admin with "Manage topics"`+orPlain)
	}
	return rights.Topics
}

func (c *checker) sendSample(ctx context.Context, name string, chat telegram.Chat) error {
	if !c.in.Send {
		return nil
	}
	_, err := chat.Send(ctx, telegram.Message{
		Text: "🩺 <b>A sample card</b> from <code>pager doctor</code>\n" +
			"What needs you on GitHub will come here, with buttons that act on it.",
		Buttons: [][]telegram.Button{{{Label: "🔗 Open", URL: "https://github.com/notifications"}}},
	})
	if err == nil {
		c.findings.ok("a sample card was sent to %s", name)
	}
	return err
}

// checkUpdates checks that the bot's updates, and so its presses, can reach pager.
func (c *checker) checkUpdates(ctx context.Context) error {
	hook, err := c.in.Telegram.WebhookInfo(ctx)
	if err != nil {
		return err
	}
	wantsWebhook := c.in.Settings.Telegram.Updates == config.UpdatesWebhook
	switch {
	case hook.URL == "" && !wantsWebhook:
		return c.checkOtherPoller(ctx)
	case hook.URL == "" && c.in.Running == nil:
		c.findings.add(Note, "Telegram has no webhook yet", `run "pager serve", which sets it`)
	case hook.URL == "":
		c.findings.add(Problem, "Telegram has no webhook, so presses do not arrive",
			"see that public_url is https on port 443, 80, 88 or 8443, and restart pager")
	case hook.URL != c.in.Settings.TelegramHookURL():
		c.findings.add(Problem, "the bot has a webhook at "+hostOf(hook.URL)+", which takes its updates",
			"if an earlier pager with this data folder set it, restart pager; "+
				"if another program did, give pager a bot of its own, or call the Bot API's deleteWebhook")
	case !wantsWebhook:
		c.findings.add(Note, "pager's own webhook is still set, though it now polls", `run "pager serve" anew, which removes it`)
	case hook.Failure() != "":
		c.findings.add(Problem, fmt.Sprintf("Telegram's webhook is failing (%s), and %d updates wait", hook.Failure(), hook.Pending),
			`see that pager runs and public_url reaches it, or set telegram.updates = "poll"`)
	default:
		c.findings.ok("Telegram posts updates to %s", hook.URL)
	}
	return nil
}

// checkOtherPoller looks for another program that polls the bot. It does nothing
// while pager is running: polling would disturb pager, whose health report covers this.
func (c *checker) checkOtherPoller(ctx context.Context) error {
	if c.in.Running != nil {
		return nil
	}
	found, err := c.in.Telegram.HasOtherPoller(ctx, otherPollerWait)
	if found {
		c.findings.add(Problem, "another program, or a pager with another data folder, is taking this bot's updates",
			"stop it, or give pager a bot of its own")
	} else if err == nil {
		c.findings.ok("no other program was seen taking the bot's updates")
	}
	return err
}

// hostOf returns only the host of another program's URL, since the rest may be a secret.
func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Host
	}
	return "an unknown address"
}
