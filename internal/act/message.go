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

// maxArgumentLength is how many characters of a command's argument are used.
const maxArgumentLength = 500

// commandForAnotherBot matches a command such as /start@other_bot. Check for pager's own
// commands first, because it matches those too.
var commandForAnotherBot = regexp.MustCompile(`^/\w+@\w+`)

// A messageHandler handles one message from a known person, in one transaction.
type messageHandler struct {
	actor   *Actor
	tx      *store.Tx
	message *telegram.Incoming
	policy  item.Policy
	route   int64 // the chat as an item's routing names it: 0 for the main chat
	isToBot bool  // the message is in a private chat, or mentions the bot
}

// handleMessage stores the effect of a message. Strangers and unknown chats get no answer.
func (a *Actor) handleMessage(ctx context.Context, message *telegram.Incoming) error {
	policy := a.Policy()
	_, isKnownPerson := policy.Team.FindByTelegramID(message.From.ID)
	isTypedByKnownPerson := isKnownPerson && !message.Service
	becameSupergroup := message.MigrateTo != 0
	if !isTypedByKnownPerson && !becameSupergroup {
		return nil
	}
	isToBot, err := a.isToBot(ctx, message)
	if err != nil {
		return err
	}
	return a.Records.Update(func(tx *store.Tx) error {
		route, isKnownChat, err := a.Records.ConfiguredChat(tx, policy, message.Chat)
		if err != nil || !isKnownChat {
			return err
		}
		if becameSupergroup {
			return a.Records.MoveChat(tx, message.Chat, message.MigrateTo)
		}
		first, err := a.Records.MarkSeen(tx, fmt.Sprint("message ", message.Chat, " ", message.ID))
		if err != nil || !first {
			return err
		}
		if message.Private {
			if err := a.Records.SetReachable(tx, message.Chat, true); err != nil {
				return err
			}
		}
		h := messageHandler{actor: a, tx: tx, message: message, policy: policy, route: route, isToBot: isToBot}
		return h.handle()
	})
}

// isToBot reports whether a message is in a private chat, or mentions the bot. The first
// message with an @ makes it ask Telegram for the bot's username.
func (a *Actor) isToBot(ctx context.Context, message *telegram.Incoming) (bool, error) {
	if message.Private {
		return true, nil
	}
	if !strings.Contains(message.Text, "@") {
		return false, nil
	}
	if a.botMention.Load() == nil {
		me, err := a.Telegram.Me(ctx)
		if err != nil {
			return false, err
		}
		a.botMention.Store(regexp.MustCompile(`(?i)(^|\W)@` + regexp.QuoteMeta(me.Username) + `\b`))
	}
	return a.botMention.Load().MatchString(message.Text), nil
}

func (h messageHandler) handle() error {
	if command, argument, isCommand := h.message.Command(); isCommand {
		return h.handleCommand(command, argument)
	}
	if commandForAnotherBot.MatchString(h.message.Text) {
		return nil
	}
	return h.handleText()
}

func (h messageHandler) handleCommand(command, argument string) error {
	switch command {
	case "comment":
		return h.handleCommentCommand()
	case "mute", "unmute":
		return h.handleMuteCommand(command, argument)
	case "follow", "unfollow":
		return h.handleFollowCommand(command == "follow")
	case "oncall":
		return h.handleOnCallCommand(argument)
	case "away":
		return h.handleAwayCommand(argument)
	case "digest":
		return h.handleDigestCommand()
	case "why":
		return h.handleWhyCommand(argument)
	case "inbox":
		return h.handleInboxCommand(argument)
	case "status":
		return h.replyToCommand(command, argument)
	case "start":
		if h.message.Private && h.route != 0 {
			return h.replyWith(card.Started)
		}
		return h.replyWith(card.Help())
	case "help":
		return h.replyWith(card.Help())
	default:
		return h.replyWith(card.UnknownCommand)
	}
}

// handleText handles a message that is not a command. Talk between people is ignored.
// Whatever is meant for pager is either used, or answered with the reason why not.
func (h messageHandler) handleText() error {
	rec, err := h.addressedItem()
	if err != nil {
		return err
	}
	repliesToBot := h.message.ReplyTo != nil && h.message.ReplyTo.Ours
	isForPager := rec.ID != "" || repliesToBot || h.isToBot
	switch {
	case !isForPager:
		return nil
	case h.message.Text == "":
		return h.replyWith(card.OnlyText)
	case h.isForControlRepo(rec):
		return h.sendToControlRepo()
	case rec.ID != "":
		return h.composeComment(rec, h.message.Markdown)
	case repliesToBot:
		return h.handleReplyWithoutCard()
	default:
		return h.replyWith(card.NotUnderstood)
	}
}

// isForControlRepo reports whether a text goes to the control repository, given the item
// that it addresses, if any.
func (h messageHandler) isForControlRepo(addressed records.Record) bool {
	// A job's answer names the text by its message id alone, so only one chat can send texts.
	isMainChat := h.route == 0
	mayDispatch := h.policy.Control && !h.policy.ReadOnly && isMainChat
	if !mayDispatch || !h.isToBot {
		return false
	}
	// In a private chat every text is to the bot. There, one that can be a comment is a comment.
	isComment := h.message.Private && addressed.Thread != nil
	return !isComment
}

func (h messageHandler) sendToControlRepo() error {
	about, err := h.addressedOrTopicItem()
	if err != nil {
		return err
	}
	if about.IsOwned() { // others can read the control repository
		about = records.Record{}
	}
	return h.actor.Control.StartText(h.tx, h.message, about.Item)
}

// handleReplyWithoutCard handles a reply to a message of pager's that names no item, such
// as an old card that has lost its buttons. In an item's topic, it is a comment on that item.
func (h messageHandler) handleReplyWithoutCard() error {
	rec, err := h.addressedOrTopicItem()
	if err != nil {
		return err
	}
	if rec.ID != "" {
		return h.composeComment(rec, h.message.Markdown)
	}
	noticed, err := h.itemOfPrivateNotice()
	if err != nil {
		return err
	}
	if noticed.ID == "" {
		return h.replyWith(card.NotACard)
	}
	return h.replyWith(card.ReplyToTheCard(card.MessageURL(noticed.Card.Chat, noticed.Card.Topic, noticed.Card.ID)))
}

// searchedForNotice is how many of a person's open items are searched for a private notice.
const searchedForNotice = 200

// itemOfPrivateNotice returns the open item whose private notice the message replies to, or
// the zero record.
func (h messageHandler) itemOfPrivateNotice() (records.Record, error) {
	if !h.message.Private {
		return records.Record{}, nil
	}
	person, _ := h.policy.Team.FindByTelegramID(h.message.From.ID)
	routes := h.policy.Chats()
	routes[0] = 0 // the main chat
	open, err := h.actor.Records.InboxOf(h.tx, person, routes, 0, searchedForNotice)
	for _, rec := range open {
		if rec.Told.NoticeTo(person.Telegram).Message == h.message.ReplyTo.ID {
			return rec, nil
		}
	}
	return records.Record{}, err
}

// addressedItem returns the item whose card the message replies to, or else the item that
// is waiting for the sender's comment. It returns the zero record if there is neither.
func (h messageHandler) addressedItem() (records.Record, error) {
	replied := h.message.ReplyTo
	if replied == nil {
		return h.itemExpectingComment()
	}
	id, err := h.actor.Records.ItemOfMessage(h.tx, h.message.Chat, replied.ID)
	if err != nil {
		return records.Record{}, err
	}
	rec, err := h.record(id)
	if err != nil || rec.ID != "" {
		return rec, err
	}
	// No record names an old card, but if it still has buttons, they name its item.
	if !replied.Ours || len(replied.Data) == 0 {
		return records.Record{}, nil
	}
	data, _ := card.ParseData(replied.Data[0]) // data that does not parse has no nonce
	if data.Nonce == "" {
		return records.Record{}, nil // only a card's buttons have one; the inbox's do not
	}
	return h.record(data.Item)
}

// addressedOrTopicItem is [messageHandler.addressedItem], but falls back on the item in
// whose topic the message was written.
func (h messageHandler) addressedOrTopicItem() (records.Record, error) {
	rec, err := h.addressedItem()
	if err != nil || rec.ID != "" {
		return rec, err
	}
	id, err := h.actor.Records.TopicOwner(h.tx, h.message.Chat, h.message.Topic)
	if err != nil {
		return records.Record{}, err
	}
	return h.record(id)
}

// record returns an item's record. Its ID is empty if the item is missing, damaged or
// another person's own.
func (h messageHandler) record(id item.ID) (records.Record, error) {
	if id == "" {
		return records.Record{}, nil
	}
	rec, err := h.actor.Records.Get(h.tx, id)
	if !rec.MayPress(h.message.From.ID) {
		return records.Record{}, err
	}
	return rec, err
}

// replyWith has a fixed text sent in reply to the message.
func (h messageHandler) replyWith(text telegram.HTML) error {
	return h.startReply(reply{Text: text})
}

// replyToCommand has a command answered from the records, as they are when the reply is sent.
func (h messageHandler) replyToCommand(command, argument string) error {
	return h.startReply(reply{Command: command, Argument: telegram.Cut(argument, maxArgumentLength)})
}

func (h messageHandler) startReply(r reply) error {
	r.Chat = h.message.Chat
	r.Route = h.route
	r.Topic = h.message.Topic
	if h.message.Private {
		r.Owner = item.Owner{Telegram: h.message.From.ID}
	}
	r.ReplyTo = h.message.ID
	return h.actor.startReply(h.tx, r)
}
