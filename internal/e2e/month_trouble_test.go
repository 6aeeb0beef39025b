package e2e

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func (m *month) breakSomething() {
	pick(m,
		m.breakTelegram, m.breakTelegram, m.changeTheChat,
		m.breakGitHub, m.breakGitHub, m.changeGitHub, m.loseAnswer,
		m.breakHook, m.breakHook,
		m.changePrivacy, m.restart, m.fillDisk,
	)()
}

func (m *month) changePrivacy() {
	pick(m, m.toggleRepoPrivacy, m.toggleRepoPrivacy, m.toggleChatPrivacy)()
}

func (m *month) restart() {
	if m.oneIn(2) {
		m.actOnGitHub()
	}
	m.restartAfter(pick(m, 0, time.Duration(m.random.IntN(600))*time.Second))
}

// telegramRefusals are the descriptions of a 400 that each method can get at any time.
var telegramRefusals = [][]string{
	{
		"sendMessage", "can't parse entities: Unclosed start tag at byte offset 3", "message is too long",
		"text is too long", "ENTITIES_TOO_LONG",
		"BUTTON_URL_INVALID", "inline keyboard button URL 'x' is invalid: Wrong HTTP URL",
		"BUTTON_DATA_INVALID", "reply markup is too long",
		"message text is empty", "text must be encoded in UTF-8", "message thread not found", "TOPIC_CLOSED", "TOPIC_DELETED",
		"message to be replied not found", "not enough rights to send text messages to the chat", "chat not found",
	},
	{
		"editMessageText",
		"MESSAGE_TOO_LONG",
		"can't parse entities: Unexpected end tag at byte offset 3",
		"BUTTON_URL_INVALID",
		"message can't be edited",
	},
	{"deleteMessage", "message can't be deleted", "message can't be deleted for everyone"},
	{
		"createForumTopic",
		"not enough rights to create a topic",
		"the chat is not a forum",
		"BOT_FORUM_CREATE_FORBIDDEN",
		"name must be non-empty",
	},
	{
		"editForumTopic",
		"not enough rights to edit the topic",
		"TOPIC_ID_INVALID",
		"TOPIC_NOT_MODIFIED",
		"the chat is not a supergroup forum",
	},
}

func (m *month) breakTelegram() {
	refusals := pick(m, telegramRefusals...)
	fault := fakegram.Fault{Method: pick(m, refusals[0], refusals[0], "sendMessage", "getChat"), Times: 1 + m.random.IntN(4)}
	switch m.random.IntN(5) {
	case 0, 1:
		fault.Method, fault.Effect = refusals[0], fakegram.Refuse(400, "Bad Request: "+pick(m, refusals[1:]...))
	case 2:
		fault.Effect = fakegram.LoseAnswer()
		m.lostSends += fault.Times * oneIf(fault.Method == "sendMessage")
	default:
		fault.Effect = pick(m, fakegram.BadGateway(), fakegram.Hang(), fakegram.Flood(20*time.Second), m.slowly(),
			fakegram.Refuse(400, "Bad Request: something new"), fakegram.Refuse(401, "Unauthorized"),
			fakegram.Refuse(403, "Forbidden: bot is not a member of the supergroup chat"))
	}
	m.fixes = append(m.fixes, m.telegram.Inject(fault))
}

// slowCall is how long a slow Telegram takes over one call.
const slowCall = 5 * time.Second

// slowly has Telegram take its time over a call, and notes when that began.
func (m *month) slowly() fakegram.Effect {
	return fakegram.After(func(context.Context) {
		m.slowCalls.Store(time.Now(), true)
		time.Sleep(slowCall)
	})
}

// wasSlow reports whether a slow call to Telegram was under way between two times.
func (m *month) wasSlow(from, until time.Time) bool {
	for key := range m.slowCalls.Range {
		if began, _ := key.(time.Time); !began.After(until) && !began.Add(slowCall).Before(from) {
			return true
		}
	}
	return false
}

// changeTheChat does what an admin, or a second pager, might.
func (m *month) changeTheChat() {
	chat := m.chat
	change := func(harm, fix func(*fakegram.Chat)) {
		m.telegram.ChangeChat(chat, harm)
		m.fixes = append(m.fixes, func() { m.telegram.ChangeChat(chat, fix) })
	}
	switch roll := m.random.IntN(4); {
	case chat == basicGroup:
		m.chat = mainChat - 1
		m.telegram.Migrate(m.person, chat, m.chat)
	case roll == 0:
		change(func(c *fakegram.Chat) { c.Role = pick(m, fakegram.Member, fakegram.Muted) },
			func(c *fakegram.Chat) { c.Role = fakegram.Admin })
	case roll == 1:
		change(func(c *fakegram.Chat) { c.Topics = false }, func(c *fakegram.Chat) { c.Topics = true })
	case roll == 2:
		m.telegram.Kick(chat)
		m.advance(time.Duration(m.random.IntN(600)) * time.Second)
		m.actOnGitHub()
		m.waitIdle()
		m.telegram.Readmit(chat)
	default:
		m.telegram.Inject(fakegram.Fault{Method: "getUpdates", Times: 1, Effect: pick(m, fakegram.BadGateway(), fakegram.LoseAnswer(),
			fakegram.Refuse(409,
				"Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"))})
		m.advance(2 * time.Minute)
	}
}

// githubRefusals are what a write can get at any time.
var githubRefusals = []refusal{
	{status: 400, message: "Bad Request"}, {
		status: 403, message: "Resource not accessible by personal access token",
	}, {status: 403, message: "This workflow is already running"},
	{
		status: 403, message: "This workflow run cannot be retried",
	}, {status: 404, message: "Not Found"}, {status: 405, message: "Pull Request is not mergeable"},
	{
		status: 405, message: "Base branch was modified. Review and try the merge again.",
	}, {status: 405, message: "At least 1 approving review is required by reviewers with write access."},
	{
		status: 409, message: "Head branch was modified. Review and try the merge again.",
	}, {status: 410, message: "Issues are disabled for this repo"},
	{status: 422, message: "Validation Failed"}, {
		status: 422, message: "No pending deployment requests to approve or reject",
	}, {status: 503, message: "Service Unavailable"},
}

func (m *month) breakGitHub() {
	fault := fakehub.Fault{Method: pick(m, "", "GET", "POST", "PUT", "PATCH"), Times: 1 + m.random.IntN(4)}
	if r := pick(m, githubRefusals...); fault.Method != "" && fault.Method != http.MethodGet && m.oneIn(2) {
		fault.Path, fault.Reply = "/repos/*/*/"+pick(m, "issues", "pulls", "actions", "*alerts")+"/*", fakehub.Status(r.status,
			fmt.Sprintf(`{"message":%q}`, r.message))
	} else {
		status := pick(m, http.StatusForbidden, http.StatusTooManyRequests)
		fault.Reply = pick(m, fakehub.SecondaryLimit(status, pick(m, 0, time.Minute)),
			fakehub.PrimaryLimit(status, time.Now().Add(5*time.Minute)))
		if !m.oneIn(3) { // unlike a rate limit, these can follow a call that was carried out
			fault.After, fault.Reply = m.oneIn(2), pick(m, fakehub.BadGateway, fakehub.Hang, fakehub.Disconnect)
		}
	}
	m.fixes = append(m.fixes, m.github.Inject(fault))
}

func (m *month) changeGitHub() {
	pick(m,
		m.rename,
		m.reuseName,
		func() {
			m.github.RevokeToken(githubToken)
			m.fixes = append(m.fixes, func() { m.setTokenExpiry(time.Time{}) })
		},
		func() {
			m.network.Down(githubHost)
			m.fixes = append(m.fixes, func() { m.network.Up(githubHost) })
		},
	)()
}

func (m *month) breakHook() {
	if m.hook != nil {
		pick(m,
			func() { m.hook.SetMode(pick(m, fakehub.Hold, fakehub.Hold, fakehub.Drop, fakehub.Deliver)) },
			func() { m.hook.Send(pick(m, m.hook.Deliveries()...).Webhook) },
			m.releaseShuffled,
		)()
	}
}

func (m *month) releaseShuffled() {
	held := m.hook.TakeHeld()
	m.random.Shuffle(len(held), func(i, j int) { held[i], held[j] = held[j], held[i] })
	for _, w := range held {
		m.hook.Send(w)
	}
}

// endFaults removes every fault, and gives pager time for its slowest poll.
func (m *month) endFaults() {
	for _, fix := range m.fixes {
		fix()
	}
	m.fixes = nil
	if m.hook != nil {
		m.hook.SetMode(fakehub.Deliver)
		m.releaseShuffled()
		ping := m.hook.Deliveries()[0].Webhook
		defer m.hook.Send(ping) // or a hook that was broken would be so for hours
	}
	m.advance(80 * time.Minute)
}

// loseAnswer has someone confirm an action, and GitHub carry out its write and lose
// the answer. An outage may follow, in which pager gives up or the person cancels.
func (m *month) loseAnswer() {
	about, card, buttonText := m.prepareAction()
	if about == nil {
		return
	}
	lose := pick(m, fakehub.BadGateway, fakehub.Hang, fakehub.Disconnect)
	outage := !m.oneIn(3)
	reply := func(w http.ResponseWriter, r *http.Request) {
		if outage {
			m.network.Down(githubHost)
		}
		lose(w, r)
	}
	var fixes []func()
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch} {
		fixes = append(fixes,
			m.github.Inject(fakehub.Fault{Method: method, Path: "/repositories/*", Times: 1, After: true, Reply: reply}))
	}
	if hook := about.repo.hook; hook != nil && outage { // or a webhook would tell what happened
		hook.SetMode(fakehub.Drop)
		fixes = append(fixes, func() { hook.SetMode(fakehub.Deliver) })
	}
	m.pressIfOffered(about, card, buttonText)
	m.advance(pick(m, 5*time.Second, time.Minute, 12*time.Minute))
	m.pressIfOffered(about, card, pick(m, "Cancel", "Post"))
	m.advance(5 * time.Second)
	m.checkNewWrites()
	for _, fix := range fixes {
		fix()
	}
	m.network.Up(githubHost)
}
