package fakegram

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxText        = 4096  // code points, after parsing
	maxRawText     = 32768 // bytes, before
	maxEntityBytes = 9500  // of links, with their URLs
	deleteWithin   = 48 * time.Hour
)

// readContent returns a message with the text and buttons that p gives.
func readContent(p Params) (Message, *reply) {
	var (
		m   Message
		err error
	)
	text := p["text"]
	switch {
	case text == "":
		return m, badRequest("message text is empty")
	case len(text) > maxRawText:
		return m, badRequest("text is too long")
	case strings.EqualFold(p["parse_mode"], "HTML"):
		m.HTML = text
		m.Formatted, err = ParseHTML(text)
		if err != nil {
			return m, badRequest(err.Error())
		}
	case p["parse_mode"] != "":
		return m, badRequest("unsupported parse_mode")
	case !utf8.ValidString(text):
		return m, badRequest("strings must be encoded in UTF-8")
	default:
		m.Formatted = parsePlain(text)
	}
	var preview struct {
		Off bool `json:"is_disabled"`
	}
	if refusal := p.decode("link_preview_options", &preview); refusal != nil {
		return m, refusal
	}
	m.Preview = !preview.Off && !p.Bool("disable_web_page_preview")
	refusal := readButtons(p, &m.Buttons)
	return m, refusal
}

// checkLength refuses text that is blank or too long. The wording of the
// latter depends on the method.
func checkLength(f Formatted, tooLong string) *reply {
	size := 0
	for _, e := range f.Entities {
		if e.URL != "" {
			size += 16 + len(e.URL)
		}
	}
	switch {
	case f.Text == "":
		return badRequest("text must be non-empty")
	case utf8.RuneCountInString(f.Text) > maxText:
		return badRequest(tooLong)
	case size > maxEntityBytes:
		return badRequest("ENTITIES_TOO_LONG")
	}
	return nil
}

func (s *Server) sendMessage(p Params) *reply {
	m, refusal := readContent(p)
	if refusal != nil {
		return refusal
	}
	c, refusal := s.targetChat(p)
	if refusal != nil {
		return refusal
	}
	m.From = s.bot
	m.Silent = p.Bool("disable_notification")
	if refusal := c.placeInTopic(&m, p); refusal != nil {
		return refusal
	}
	if refusal := c.placeAsReply(&m, p); refusal != nil {
		return refusal
	}
	refusal = cmp.Or(checkLength(m.Formatted, "message is too long"), c.checkMayWrite(m.Topic), checkButtons(m.Buttons))
	if refusal != nil {
		return refusal
	}
	c.botHasWritten = true
	return success(c.wireMessage(c.post(m)))
}

func (c *chat) placeInTopic(m *Message, p Params) *reply {
	id := p.Int("message_thread_id")
	groupWithoutTopics := !c.Topics && c.Kind != KindPrivate // it ignores the parameter
	if id == 0 || groupWithoutTopics {
		return nil
	}
	if !c.Topics || c.liveTopic(id) == nil {
		return badRequest("message thread not found")
	}
	m.Topic = id
	return nil
}

func (c *chat) placeAsReply(m *Message, p Params) *reply {
	to := struct {
		ID       int64 `json:"message_id"`
		Optional bool  `json:"allow_sending_without_reply"`
	}{ID: p.Int("reply_to_message_id"), Optional: p.Bool("allow_sending_without_reply")}
	if refusal := p.decode("reply_parameters", &to); refusal != nil {
		return refusal
	}
	if parent := c.liveMessage(to.ID); parent != nil {
		m.ReplyTo = to.ID
		if c.Topics {
			m.Topic = cmp.Or(m.Topic, parent.Topic)
		}
	} else if to.ID != 0 && !to.Optional {
		return badRequest("message to be replied not found")
	}
	return nil
}

func (c *chat) checkMayWrite(topic int64) *reply {
	if c.Role == Muted {
		return badRequest("not enough rights to send text messages to the chat")
	}
	t := c.liveTopic(topic)
	if t != nil && t.Closed && !t.ByBot && !c.managesTopics() {
		return badRequest("TOPIC_CLOSED")
	}
	return nil
}

// targetMessage returns the message that a call names. The verb goes into the
// refusal: "message to edit not found".
func (s *Server) targetMessage(p Params, verb string) (*chat, *Message, *reply) {
	c, refusal := s.targetChat(p)
	if refusal != nil {
		return nil, nil, refusal
	}
	m := c.liveMessage(p.Int("message_id"))
	if m == nil {
		return nil, nil, badRequest("message to " + verb + " not found")
	}
	return c, m, nil
}

func (s *Server) editMessageText(p Params) *reply {
	content, refusal := readContent(p)
	if refusal != nil {
		return refusal
	}
	return s.edit(p, func(m *Message) {
		m.Formatted = content.Formatted
		m.HTML = content.HTML
		m.Preview = content.Preview
		m.Buttons = content.Buttons
	})
}

func (s *Server) editMessageReplyMarkup(p Params) *reply {
	var buttons [][]Button
	if refusal := readButtons(p, &buttons); refusal != nil {
		return refusal
	}
	return s.edit(p, func(m *Message) { m.Buttons = buttons })
}

func (s *Server) edit(p Params, apply func(*Message)) *reply {
	c, m, refusal := s.targetMessage(p, "edit")
	if refusal != nil {
		return refusal
	}
	if m.From != s.bot || m.service != nil {
		return badRequest("message can't be edited")
	}
	next := *m
	apply(&next)
	if refusal := cmp.Or(checkLength(next.Formatted, "MESSAGE_TOO_LONG"), checkButtons(next.Buttons)); refusal != nil {
		return refusal
	}
	if next.Text == m.Text && slices.Equal(next.Entities, m.Entities) && slices.EqualFunc(next.Buttons, m.Buttons, slices.Equal) {
		return badRequest("message is not modified: specified new message content and reply markup " +
			"are exactly the same as a current content and reply markup of the message")
	}
	next.Edits++
	next.edited = time.Now()
	*m = next
	return success(c.wireMessage(m))
}

func (s *Server) deleteMessage(p Params) *reply {
	c, m, refusal := s.targetMessage(p, "delete")
	if refusal != nil {
		return refusal
	}
	own := m.From == s.bot && m.service == nil
	allowed := own || c.botIsAdmin()
	tooOld := time.Since(m.Date) >= deleteWithin
	startsTopic := m.service[topicCreated] != nil
	if !allowed || tooOld || startsTopic {
		if c.Kind == KindSupergroup {
			return badRequest("message can't be deleted")
		}
		return badRequest("message can't be deleted for everyone")
	}
	m.Deleted = true
	return success(true)
}

const reactions = "❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u200d🔥 🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 " +
	"💋 🖕 😈 😴 😭 🤓 👻 👨\u200d💻 👀 🎃 🙈 😇 😨 🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u200d♂ 🤷 🤷\u200d♀ 😡"

func (s *Server) setMessageReaction(p Params) *reply {
	var list []struct{ Type, Emoji string }
	if refusal := p.decode("reaction", &list); refusal != nil {
		return refusal
	}
	c, m, refusal := s.targetMessage(p, "react")
	switch {
	case refusal != nil:
		return refusal
	case len(list) == 0:
		m.Reaction = ""
	case len(list) > 1:
		return badRequest("REACTIONS_TOO_MANY")
	case c.NoReactions || list[0].Type != "emoji" || !slices.Contains(strings.Fields(reactions), list[0].Emoji):
		return badRequest("REACTION_INVALID")
	default:
		m.Reaction = list[0].Emoji
	}
	return success(true)
}
