package act

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/telegram"
)

// A hearing is one message on its way in.
type hearing struct {
	*Actor
	*telegram.Incoming
	tx     *store.Tx
	policy item.Policy
	route  int64
	toBot  bool // it is in a private chat, or mentions the bot
}

func (a *Actor) message(ctx context.Context, m *telegram.Incoming) error {
	policy := a.Policy()
	_, allowed := policy.Team.InChat(m.From.ID)
	if m.MigrateTo == 0 && (!allowed || m.Service) {
		return nil
	}
	toBot, err := a.speaksToBot(ctx, m)
	if err != nil {
		return err
	}
	return a.Records.Update(func(tx *store.Tx) error {
		route, known, err := a.Records.ConfiguredChat(tx, policy, m.Chat)
		if err != nil || !known {
			return err
		}
		if m.MigrateTo != 0 {
			return a.Records.MoveChat(tx, m.Chat, m.MigrateTo)
		}
		if first, err := a.Records.MarkSeen(tx, fmt.Sprint("message ", m.Chat, " ", m.ID)); !first || err != nil {
			return err
		}
		return hearing{a, m, tx, policy, route, toBot}.hear()
	})
}

// speaksToBot reports whether a text is in a private chat, or mentions the bot.
func (a *Actor) speaksToBot(ctx context.Context, m *telegram.Incoming) (bool, error) {
	if m.Private || !strings.Contains(m.Text, "@") {
		return m.Private, nil
	}
	if a.mention.Load() == nil {
		me, err := a.Telegram.Me(ctx)
		if err != nil {
			return false, err
		}
		a.mention.Store(regexp.MustCompile(`(?i)(^|\W)@` + regexp.QuoteMeta(me.Username) + `\b`))
	}
	return a.mention.Load().MatchString(m.Text), nil
}

func (h hearing) hear() error {
	command, argument, isCommand := h.Command()
	switch {
	case command == "comment":
		return h.commentCommand(h.CommandMarkdown())
	case command == "mute" || command == "unmute":
		return h.mute(command == "mute", strings.Fields(argument))
	case command == "why" && argument == "":
		rec, err := h.about()
		if err != nil {
			return err
		}
		return h.answer(reply{Command: command, Argument: string(rec.ID)})
	case command == "why", command == "inbox", command == "status":
		return h.answer(reply{Command: command, Argument: telegram.Cut(argument, 500)})
	case command == "help", command == "start":
		return h.answer(reply{Text: card.Help()})
	case isCommand:
		return h.answer(reply{Text: card.UnknownCommand})
	case otherBots.MatchString(h.Text):
		return nil
	default:
		return h.hearText()
	}
}

// hearText takes what is not a command. Talk between people is left alone;
// whatever is meant for pager gets a result or a reason.
func (h hearing) hearText() error {
	rec, err := h.addressed()
	if err != nil {
		return err
	}
	toOurMessage := h.ReplyTo != nil && h.ReplyTo.Ours
	mentionsBot := h.toBot && !h.Private
	// An answer names its text by number alone, so free texts are taken in one chat.
	forControl := h.toBot && h.policy.Control && !h.policy.ReadOnly && h.route == 0
	switch {
	case rec.ID == "" && !toOurMessage && !h.toBot:
		return nil
	case h.Text == "":
		return h.answer(reply{Text: card.OnlyText})
	case forControl && (mentionsBot || rec.Thread == nil):
		about, err := h.about()
		if err != nil {
			return err
		}
		return h.Control.StartText(h.tx, h.Incoming, about.Item)
	case rec.ID != "":
		return h.compose(rec, h.Markdown)
	case toOurMessage:
		return h.replyToDeadMessage()
	default:
		return h.answer(reply{Text: card.NotUnderstood})
	}
}

// replyToDeadMessage takes a reply to a message of pager's that names no item, such
// as a replaced card without its buttons. In an item's topic it is about that item.
func (h hearing) replyToDeadMessage() error {
	rec, err := h.about()
	if err != nil {
		return err
	}
	if rec.ID == "" {
		return h.answer(reply{Text: card.NotACard})
	}
	return h.compose(rec, h.Markdown)
}

var otherBots = regexp.MustCompile(`^/\w+@\w+`)

func (h hearing) answer(r reply) error {
	r.Chat, r.Route, r.Topic, r.ReplyTo = h.Chat, h.route, h.Topic, h.ID
	return h.reply(h.tx, r)
}

// item returns a zero record for one that is missing or damaged.
func (h hearing) item(id item.ID, err error) (records.Record, error) {
	if err != nil || id == "" {
		return records.Record{}, err
	}
	return h.Records.Get(h.tx, id)
}

// addressed returns the item that a text is meant for: the one whose card it
// replies to, or that is waiting for this person's comment. Other talk has none.
func (h hearing) addressed() (records.Record, error) {
	if h.ReplyTo == nil {
		return h.expected()
	}
	rec, err := h.item(h.Records.ItemAt(h.tx, h.Chat, h.ReplyTo.ID))
	if err != nil || rec.ID != "" || !h.ReplyTo.Ours || len(h.ReplyTo.Data) == 0 {
		return rec, err
	}
	// A card that has been replaced may still have its buttons, which name its item.
	if data, _ := card.ParseData(h.ReplyTo.Data[0]); data.Nonce != "" {
		return h.item(data.Item, nil)
	}
	return records.Record{}, nil
}

// about returns the item that a command is about: the addressed one, or the topic's.
func (h hearing) about() (records.Record, error) {
	if rec, err := h.addressed(); err != nil || rec.ID != "" {
		return rec, err
	}
	return h.item(h.Records.TopicOwner(h.tx, h.Chat, h.Topic))
}
