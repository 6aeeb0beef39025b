package card

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// Commands returns the menu of chat commands.
func Commands() []telegram.Command {
	return []telegram.Command{
		{Name: "inbox", Description: "What is open, urgent and oldest first; add mine for your turns"},
		{Name: "comment", Description: "TEXT: draft a comment on this item"},
		{Name: "why", Description: "URL: why something did or did not page"},
		{Name: "mute", Description: "owner/name 2h, or owner/* 2h: no sound from there, urgent cards aside"},
		{Name: "unmute", Description: "owner/name: sound again"},
		{Name: "digest", Description: "What waits for you, and your news"},
		{Name: "oncall", Description: "Who is on call; add bob 2d to hand over, reset, or test"},
		{Name: "away", Description: "14d: no notices, mentions or pages for that long; off to come back"},
		{Name: "follow", Description: "In a private chat: page me for other people's repositories too"},
		{Name: "unfollow", Description: "In a private chat: stop that"},
		{Name: "status", Description: "Whether pager itself is well"},
		{Name: "help", Description: "What the buttons and commands do"},
	}
}

// Help explains the buttons and the commands.
func Help() telegram.HTML {
	help := telegram.HTML(`What needs a person on GitHub becomes a card here, and settles when GitHub says so.

⏰ <b>Later</b> brings it back at a time you choose.
✔️ <b>Done</b> puts it away until there is news.
🔕 <b>Ignore</b> keeps it quiet, unless something new is urgent.

Reply to a card to comment on GitHub. Nothing is posted until you press Post.

Start the bot in a private chat, and your own turns sound only there.
`)
	for _, c := range Commands() {
		help += "\n/" + telegram.HTML(c.Name) + " " + telegram.Escape(c.Description)
	}
	return help
}

// The replies to commands that were not understood.
const (
	MuteUsage      telegram.HTML = "Name a repository that pager has heard from or a pattern such as <code>owner/*</code>, and a time: <code>/mute owner/name 2h</code>"
	CommentUsage   telegram.HTML = "Write <code>/comment your text</code> in an item's topic, or reply to its card."
	NotHere        telegram.HTML = "That cannot be shown in this chat."
	UnknownCommand telegram.HTML = "pager has no such command. /help lists them."
)

// The replies to texts that are meant for pager.
const (
	NotUnderstood telegram.HTML = "Nothing was done with that. Reply to a card to comment on GitHub, or see /help."
	NotACard      telegram.HTML = "That message is not a live card, so nothing was done with your text. /inbox has what is open."
	NoCard        telegram.HTML = "That item no longer has a card, so nothing was done with your text."
	OnlyText      telegram.HTML = "pager takes only text, so nothing was done with that."
	OnItsCard     telegram.HTML = "Your comment is on its item's newest card, and is not posted until you press Post there."
)

// Muted confirms /mute, or /unmute if until is zero.
func Muted(until time.Time, isPattern bool, policy item.Policy) telegram.HTML {
	whose := telegram.HTML("That repository's")
	if isPattern {
		whose = "Those repositories'"
	}
	if until.IsZero() {
		return "🔔 " + whose + " cards make a sound again."
	}
	return "🔕 " + whose + " cards come without a sound until " + formatTime(until, policy) + ", unless they are urgent."
}

// Reply returns pager's own plain text as a reply.
func Reply(s string) telegram.HTML { return telegram.Escape(telegram.Cut(capitalize(s), 3000)) }

// HistoryLine returns a line of an item's history, with its time, for /why.
func HistoryLine(at time.Time, what string, policy item.Policy) telegram.HTML {
	return telegram.Italic(formatTime(at, policy)) + " " + oneLine(what, 250)
}

// WhyHeading names the item that a part of an answer to /why is about.
func WhyHeading(where, title string) telegram.HTML {
	return telegram.Join(" ", oneLine(where, 100), oneLine(title, 100))
}

// WhyLeftOut ends an answer to /why that covers only the first few of its items.
func WhyLeftOut(n int) telegram.HTML {
	return "This leaves out " + count(n, "more item", "more items") + ". <code>pager why</code> and the dashboard explain them all."
}
