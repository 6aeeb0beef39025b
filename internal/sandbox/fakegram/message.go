package fakegram

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Message is a snapshot of a message. Its slices are shared with the server,
// which never changes them: read only.
type Message struct {
	Chat, ID int64
	Topic    int64 // 0 in the main view
	ReplyTo  int64
	From     User
	Date     time.Time

	Formatted        // what a reader sees
	HTML      string // the text as it was sent, if that was in HTML mode
	Buttons   [][]Button
	Silent    bool
	Preview   bool   // link previews were left on
	Reaction  string // the bot's
	Edits     int    // of the text or the buttons
	Deleted   bool

	service object // the field that makes it a service message, such as forum_topic_created
	media   object // the fields that make it a photo or a sticker
	edited  time.Time
}

// Labels returns the labels of the buttons, row by row.
func (m Message) Labels() []string {
	var labels []string
	for _, b := range slices.Concat(m.Buttons...) {
		labels = append(labels, b.Label)
	}
	return labels
}

// Button returns the first button with exactly this label.
func (m Message) Button(label string) (Button, bool) {
	i := slices.Index(m.Labels(), label)
	if i < 0 {
		return Button{}, false
	}
	return slices.Concat(m.Buttons...)[i], true
}

// Messages returns all that the bot and people have written in a chat, oldest
// first, deleted messages included. Service messages are left out.
func (s *Server) Messages(chat int64) []Message {
	defer s.lock()()
	var messages []Message
	if c := s.chats[chat]; c != nil {
		for _, m := range c.messages {
			if m.service == nil {
				messages = append(messages, *m)
			}
		}
	}
	return messages
}

// Shown returns the bot's messages that are still in a chat, oldest first.
func (s *Server) Shown(chat int64) []Message {
	return slices.DeleteFunc(s.Messages(chat), func(m Message) bool { return m.Deleted || m.From != s.bot })
}

// Message returns one message as it is now, deleted or not, or the zero
// Message if there never was one with this id.
func (s *Server) Message(chat, id int64) Message {
	defer s.lock()()
	if c := s.chats[chat]; c != nil && c.message(id) != nil {
		return *c.message(id)
	}
	return Message{}
}

// DeleteMessage deletes a message as an admin would. The bot is not told.
func (s *Server) DeleteMessage(chat, id int64) {
	defer s.change()()
	s.chat(chat).mustMessage(id).Deleted = true
}

func (c *chat) message(id int64) *Message {
	if id < 1 || id > int64(len(c.messages)) {
		return nil
	}
	return c.messages[id-1]
}

func (c *chat) mustMessage(id int64) *Message {
	m := c.message(id)
	if m == nil {
		panic(fmt.Sprintf("fakegram: no message %d in chat %d", id, c.ID))
	}
	return m
}

// liveMessage returns a message that has not been deleted, or nil.
func (c *chat) liveMessage(id int64) *Message {
	if m := c.message(id); m != nil && !m.Deleted {
		return m
	}
	return nil
}

// post adds m to the chat.
func (c *chat) post(m Message) *Message {
	m.Chat = c.ID
	m.ID = int64(len(c.messages) + 1)
	m.Date = time.Now()
	c.messages = append(c.messages, &m)
	return &m
}

// postServiceMessage posts a service message. The bot gets it even in privacy mode.
func (s *Server) postServiceMessage(c *chat, m Message, field string, value any) {
	m.service = object{field: value}
	s.queueMessage(c, c.post(m))
}

func (s *Server) queueMessage(c *chat, m *Message) {
	if !c.Kicked && c.Forbidden == "" {
		s.queue.add("message", c.ID, c.wireMessage(m))
	}
}

// wireMessage returns m with its reply_to_message. In a forum, a message that
// replies to nothing has the service message that created its topic there.
func (c *chat) wireMessage(m *Message) object {
	o := c.wireWithoutParent(m)
	parent := m.ReplyTo
	isForum := c.Kind == KindSupergroup && c.Topics
	if parent == 0 && isForum && m.Topic != m.ID {
		parent = m.Topic
	}
	if to := c.liveMessage(parent); to != nil {
		o["reply_to_message"] = c.wireWithoutParent(to)
	}
	return o
}

func (c *chat) wireWithoutParent(m *Message) object {
	o := object{"message_id": m.ID, "from": m.From.wire(), "chat": c.wire(), "date": m.Date.Unix()}
	if m.Topic != 0 && c.Topics {
		o["message_thread_id"] = m.Topic
		o["is_topic_message"] = true
	} else if c.Kind == KindSupergroup {
		setOptional(o, "message_thread_id", m.ReplyTo) // a thread of replies, not a topic
	}
	setOptional(o, "text", m.Text)
	if len(m.Entities) > 0 {
		o["entities"] = wireEntities(m.Entities)
	}
	if len(m.Buttons) > 0 {
		o["reply_markup"] = object{"inline_keyboard": m.Buttons}
	}
	if m.Edits > 0 {
		o["edit_date"] = m.edited.Unix()
	}
	maps.Copy(o, m.media)
	maps.Copy(o, m.service)
	return o
}
