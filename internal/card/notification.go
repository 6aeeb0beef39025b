package card

import (
	"cmp"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

func notificationTitle(it item.Item) string {
	if it.Notification.Secret {
		return "A security matter"
	}
	return cmp.Or(it.Notification.Title, "A notification")
}

// notificationReasons has the words for GitHub's reasons to notify someone.
var notificationReasons = map[string]telegram.HTML{
	"approval_requested": "A deployment waits for your approval.",
	"assign":             "You were assigned.",
	"author":             "There is news in something of yours.",
	"ci_activity":        "A run that you started has ended.",
	"invitation":         "You are invited.",
	"mention":            "You were mentioned.",
	"review_requested":   "Your review was asked for.",
	"team_mention":       "A team of yours was mentioned.",
}

func notificationContent(v view) content {
	n := v.item.Notification
	why := cmp.Or(notificationReasons[n.Why], "GitHub has notified you.")
	return content{icon: "📬", subtitle: name(n.Type), lines: []telegram.HTML{why}, notice: why, resolution: "Marked as done on GitHub"}
}

// The texts about following people into repositories that pager does not watch.
const (
	Following telegram.HTML = "pager now follows you into other repositories, with your own token. " +
		"What it finds there comes only to this chat. /unfollow stops that."
	NotFollowing    telegram.HTML = "pager no longer follows you into other repositories, and forgets what it found there."
	NowPersonal     telegram.HTML = "🔒 This is now shown only in its owner's private chat."
	FollowInPrivate telegram.HTML = "Send that to the bot in a private chat."
	CannotFollow    telegram.HTML = "pager cannot follow you. That needs a token of your own in the settings, " +
		"and <code>github.follow</code> and <code>github.poll</code> turned on."
)

// AskToStart tells a shared chat that a person has items which only their private chat may show.
func AskToStart(person item.Person) telegram.HTML {
	return "🔒 " + telegram.Mention(person.Telegram, person.GitHub) +
		", something waits for you that cannot be shown here. Open a private chat with this bot, and press Start."
}

// WhyNoRole explains why a repository that the settings name is not watched.
func WhyNoRole(repo string) string {
	return "The token's owner has no role in " + repo + ", so only what asks for a person whom pager follows pages there."
}
