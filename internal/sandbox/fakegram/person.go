package fakegram

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	answerWithin = 15 * time.Second
	maxAnswer    = 200
)

// Say writes plain text in a chat as a person, in the main view if topic is 0.
func (s *Server) Say(by User, chat, topic int64, text string) Message {
	return s.SayFormatted(by, chat, topic, parsePlain(text))
}

// SayFormatted is [Server.Say] for text with entities. [MustParseHTML] makes
// them; an app can also send ones that overlap, which HTML cannot.
func (s *Server) SayFormatted(by User, chat, topic int64, text Formatted) Message {
	defer s.change()()
	c := s.chat(chat)
	if topic != 0 {
		c.mustTopic(topic)
	}
	return s.say(c, Message{From: by, Topic: topic, Formatted: text})
}

// Reply writes plain text as a person, in reply to a message and in its topic.
func (s *Server) Reply(by User, to Message, text string) Message {
	return s.ReplyFormatted(by, to, parsePlain(text))
}

// ReplyFormatted is [Server.Reply] for text with entities.
func (s *Server) ReplyFormatted(by User, to Message, text Formatted) Message {
	return s.replyWith(to, Message{From: by, Formatted: text})
}

// ReplyPhoto replies with a photo. Such a message has no text: what was typed
// with it is its caption, which may be empty.
func (s *Server) ReplyPhoto(by User, to Message, caption string) Message {
	media := object{"photo": []object{{"file_id": "photo", "file_unique_id": "photo", "width": 1280, "height": 720}}}
	setOptional(media, "caption", caption)
	return s.replyWith(to, Message{From: by, media: media})
}

// ReplySticker replies with a sticker.
func (s *Server) ReplySticker(by User, to Message) Message {
	return s.replyWith(to, Message{From: by, media: object{"sticker": object{
		"file_id": "sticker", "file_unique_id": "sticker", "type": "regular", "emoji": "👍",
		"width": 512, "height": 512, "is_animated": false, "is_video": false,
	}}})
}

func (s *Server) replyWith(to, m Message) Message {
	defer s.change()()
	c := s.chat(to.Chat)
	m.Topic = c.mustMessage(to.ID).Topic
	m.ReplyTo = to.ID
	return s.say(c, m)
}

func (s *Server) say(c *chat, m Message) Message {
	posted := c.post(m)
	if c.botIsAdmin() || s.meantForBot(c, posted) {
		s.queueMessage(c, posted)
	}
	return *posted
}

// meantForBot reports whether privacy mode lets m through.
func (s *Server) meantForBot(c *chat, m *Message) bool {
	if parent := c.liveMessage(m.ReplyTo); parent != nil && parent.From == s.bot {
		return true
	}
	if len(m.Entities) == 0 || m.Entities[0].Type != "bot_command" || m.Entities[0].Offset != 0 {
		return false
	}
	if _, bot, named := strings.Cut(m.Entities[0].Text, "@"); named {
		return strings.EqualFold(bot, s.bot.Username)
	}
	return c.botHasWritten
}

// Answer is the bot's answer to a press.
type Answer struct {
	Text  string
	Alert bool
	After time.Duration // since the press
}

type press struct {
	at     time.Time
	answer *Answer
}

// Press presses the button with exactly this label, and returns the press's id. It
// uses the message as it is now, which may be newer than the snapshot given. It fails
// if the message is gone, or has no such button, or the button only opens a URL.
func (s *Server) Press(by User, on Message, label string) (id string, err error) {
	current := s.Message(on.Chat, on.ID)
	b, ok := current.Button(label)
	switch {
	case current.ID == 0 || current.Deleted:
		return "", fmt.Errorf("press %q: message %d is not in chat %d", label, on.ID, on.Chat)
	case !ok:
		return "", fmt.Errorf("press %q: message %d has the buttons %q", label, on.ID, current.Labels())
	case b.URL != "":
		return "", fmt.Errorf("press %q: it only opens %s", label, b.URL)
	default:
		return s.PressData(by, on, b.Data), nil
	}
}

// PressData sends a press with any data, as an app that shows old buttons
// does, and returns its id. On a deleted message it arrives as Telegram sends
// it: with the message's id but no date, text or topic.
func (s *Server) PressData(by User, on Message, data string) (id string) {
	defer s.change()()
	c := s.chat(on.Chat)
	message := object{"message_id": on.ID, "chat": c.wire(), "date": 0}
	if m := c.mustMessage(on.ID); !m.Deleted {
		message = c.wireMessage(m)
	}
	id = strconv.Itoa(9_000_001 + len(s.presses))
	s.presses[id] = &press{at: time.Now()}
	s.queue.add("callback_query", by.ID, object{
		"id": id, "from": by.wire(), "message": message, "chat_instance": strconv.FormatInt(c.ID, 10), "data": data,
	})
	return id
}

// Answer returns the answer to a press, if the bot has given it. The bot can
// answer once, within 15 seconds.
func (s *Server) Answer(press string) (Answer, bool) {
	defer s.lock()()
	if p := s.presses[press]; p != nil && p.answer != nil {
		return *p.answer, true
	}
	return Answer{}, false
}

// WaitAnswer waits for the answer to a press. It fails if ctx ends, or if the
// bot has not answered after 15 seconds of waiting.
func (s *Server) WaitAnswer(ctx context.Context, press string) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	var a Answer
	err := s.Wait(ctx, func() (ok bool) {
		a, ok = s.Answer(press)
		return ok
	})
	if err != nil {
		return Answer{}, fmt.Errorf("press %s has no answer: %w", press, err)
	}
	return a, nil
}

func (s *Server) answerCallbackQuery(p Params) *reply {
	pressed := s.presses[p["callback_query_id"]]
	switch {
	case !utf8.ValidString(p["text"]):
		return badRequest("strings must be encoded in UTF-8")
	case pressed == nil || pressed.answer != nil || time.Since(pressed.at) > answerWithin:
		return badRequest("query is too old and response timeout expired or query ID is invalid")
	case utf8.RuneCountInString(p["text"]) > maxAnswer:
		return badRequest("MESSAGE_TOO_LONG")
	default:
		pressed.answer = &Answer{Text: p["text"], Alert: p.Bool("show_alert"), After: time.Since(pressed.at)}
		return success(true)
	}
}
