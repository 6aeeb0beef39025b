package act

import (
	"cmp"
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
	toBot  bool // it is meant for the control repository, if for nothing else
}

func (a *Actor) message(ctx context.Context, m *telegram.Incoming) error {
	policy := a.Policy()
	if _, allowed := policy.Team.InChat(m.From.ID); m.MigrateTo == 0 && (!allowed || m.Service || m.Text == "") {
		return nil
	}
	toBot, err := a.speaksToBot(ctx, m, policy)
	if err != nil {
		return err
	}
	return a.Records.Update(func(tx *store.Tx) error {
		route, known, err := a.Records.Route(tx, policy, m.Chat)
		if err != nil || !known {
			return err
		}
		if m.MigrateTo != 0 {
			return a.Records.MoveChat(tx, m.Chat, m.MigrateTo)
		}
		if first, err := a.Records.Receive(tx, fmt.Sprint("message ", m.Chat, " ", m.ID)); !first || err != nil {
			return err
		}
		return hearing{a, m, tx, policy, route, toBot}.hear()
	})
}

// speaksToBot reports whether a text is in a private chat, or mentions the bot.
func (a *Actor) speaksToBot(ctx context.Context, m *telegram.Incoming, policy item.Policy) (bool, error) {
	if on := policy.Control && !policy.ReadOnly; !on || m.Private || !strings.Contains(m.Text, "@") {
		return on && m.Private, nil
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
		return h.commentCommand(argument)
	case command == "mute" || command == "unmute":
		return h.mute(command == "mute", strings.Fields(argument))
	case command == "why" && argument == "":
		rec, err := h.about()
		return cmp.Or(err, h.answer(reply{Command: command, Argument: string(rec.ID)}))
	case command == "why", command == "inbox", command == "status":
		return h.answer(reply{Command: command, Argument: telegram.Cut(argument, 500)})
	case command == "help", command == "start":
		return h.answer(reply{Text: card.Help()})
	case isCommand || otherBots.MatchString(h.Text):
		return nil
	}
	rec, err := h.addressed()
	switch mentionsBot := h.toBot && !h.Private; {
	case err != nil:
		return err
	case rec.Thread != nil && !mentionsBot:
		return h.compose(rec, h.Text)
	case h.toBot && h.route == 0: // an answer names its text by number alone, so texts are in one chat
		rec, err := h.about()
		return cmp.Or(err, h.Control.StartText(h.tx, h.Incoming, rec.Item))
	default:
		return nil
	}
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
	return h.Records.Find(h.tx, id)
}

// replying names the value that holds the item on which a person last pressed Reply.
func replying(person int64) string { return fmt.Sprint("replying ", person) }

// addressed returns the item that a text is meant for: the one whose card it
// replies to, or that is waiting for this person's comment. Other talk has none.
func (h hearing) addressed() (records.Record, error) {
	if h.ReplyTo != nil {
		return h.item(h.Records.ItemAt(h.tx, h.Chat, h.ReplyTo.ID))
	}
	id, err := h.Records.Value(h.tx, replying(h.From.ID))
	rec, err := h.item(item.ID(id), err)
	if err != nil || rec.ID == "" || rec.Card.Chat != h.Chat || rec.Card.Topic != h.Topic {
		return records.Record{}, err
	}
	if p := rec.Asking(h.policy.Options, h.policy.Now()); p == nil || p.Button != item.Reply || p.By.ID != h.From.ID {
		return records.Record{}, nil
	}
	return rec, nil
}

// about returns the item that a command is about: the addressed one, or the topic's.
func (h hearing) about() (records.Record, error) {
	if rec, err := h.addressed(); err != nil || rec.ID != "" {
		return rec, err
	}
	return h.item(h.Records.TopicOwner(h.tx, h.Chat, h.Topic))
}

func (h hearing) commentCommand(text string) error {
	rec, err := h.about()
	if err != nil {
		return err
	}
	if rec.ID == "" || text == "" {
		return h.answer(reply{Text: card.CommentUsage})
	}
	return h.compose(rec, text)
}

// compose puts a comment on an item's card, where it waits for Post.
func (h hearing) compose(rec records.Record, text string) (err error) {
	if rec.Item, err = rec.Compose(user(h.From), text, h.policy.Options, h.policy.Now()); err != nil {
		return h.answer(reply{Text: card.NotTaken(err)})
	}
	return h.Records.Save(h.tx, rec, records.RankPressed)
}
