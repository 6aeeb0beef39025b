package fakegram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	topicCreated = "forum_topic_created"
	iconColor    = 7322096
	maxTopicName = 128
)

// Topic is a snapshot of a topic.
type Topic struct {
	ID      int64
	Name    string
	ByBot   bool // the bot made it
	Closed  bool
	Deleted bool
}

// Topics returns a chat's topics, oldest first, deleted ones included.
func (s *Server) Topics(chat int64) []Topic {
	defer s.lock()()
	var topics []Topic
	if c := s.chats[chat]; c != nil {
		for _, t := range c.topics {
			topics = append(topics, *t)
		}
	}
	return topics
}

// CreateTopic makes a topic as a person and returns its id.
func (s *Server) CreateTopic(by User, chat int64, name string) int64 {
	defer s.change()()
	return s.addTopic(s.chat(chat), by, topicName(name)).ID
}

// CloseTopic closes a topic as a person. The bot can still write in it if it
// made the topic or is an [Admin].
func (s *Server) CloseTopic(by User, chat, id int64) {
	defer s.change()()
	c := s.chat(chat)
	c.mustTopic(id).Closed = true
	s.postServiceMessage(c, Message{From: by, Topic: id}, "forum_topic_closed", object{})
}

// DeleteTopic deletes a topic and its messages. The bot is not told.
func (s *Server) DeleteTopic(chat, id int64) {
	defer s.change()()
	c := s.chat(chat)
	c.deleteTopic(c.mustTopic(id))
}

func (c *chat) deleteTopic(t *Topic) {
	t.Deleted = true
	for _, m := range c.messages {
		if m.Topic == t.ID {
			m.Deleted = true
		}
	}
}

func (s *Server) deleteForumTopic(p Params) *reply {
	c, refusal := s.targetForum(p)
	if refusal != nil {
		return refusal
	}
	t := c.liveTopic(p.Int("message_thread_id"))
	switch {
	case t == nil:
		return badRequest("TOPIC_ID_INVALID")
	case !c.botIsAdmin():
		return badRequest("not enough rights to delete the topic")
	}
	c.deleteTopic(t)
	return success(true)
}

func (s *Server) createForumTopic(p Params) *reply {
	c, refusal := s.targetForum(p)
	name := topicName(p["name"])
	switch {
	case refusal != nil:
		return refusal
	case !c.managesTopics():
		return badRequest("not enough rights to create a topic")
	case name == "":
		return badRequest("name must be non-empty")
	}
	return success(object{"message_thread_id": s.addTopic(c, s.bot, name).ID, "name": name, "icon_color": iconColor})
}

func (s *Server) editForumTopic(p Params) *reply {
	c, refusal := s.targetForum(p)
	if refusal != nil {
		return refusal
	}
	id := p.Int("message_thread_id")
	name := topicName(p["name"])
	t := c.liveTopic(id)
	switch {
	case id <= 0:
		return badRequest("invalid forum topic identifier specified")
	case p["name"] == "":
		return success(true) // there is nothing to change, and Telegram checks nothing
	case name == "":
		return badRequest("name must be non-empty")
	case t == nil:
		return badRequest("TOPIC_ID_INVALID")
	case !t.ByBot && !c.managesTopics():
		return badRequest("not enough rights to edit the topic")
	case t.Name == name:
		return badRequest("TOPIC_NOT_MODIFIED")
	default:
		t.Name = name
		s.postServiceMessage(c, Message{From: s.bot, Topic: id}, "forum_topic_edited", object{"name": name})
	}
	return success(true)
}

func (s *Server) targetForum(p Params) (*chat, *reply) {
	if !utf8.ValidString(p["name"]) {
		return nil, badRequest("strings must be encoded in UTF-8")
	}
	c, refusal := s.targetChat(p)
	if refusal == nil && !c.Topics {
		return nil, badRequest("the chat is not a forum")
	}
	return c, refusal
}

// addTopic makes a topic. In a forum its id is that of the service message that
// announces it. In a private chat Telegram does not promise that, so here the two
// always differ.
func (s *Server) addTopic(c *chat, by User, name string) *Topic {
	if len(c.messages) == 0 { // id 1 is General's
		c.post(Message{From: by, service: object{"supergroup_chat_created": true}})
	}
	t := &Topic{ID: int64(len(c.messages) + 1), Name: name, ByBot: by == s.bot}
	if c.Kind == KindPrivate {
		t.ID += 1_000_000
	}
	c.topics = append(c.topics, t)
	s.postServiceMessage(c, Message{From: by, Topic: t.ID}, topicCreated, object{"name": name, "icon_color": iconColor})
	return t
}

func (c *chat) liveTopic(id int64) *Topic {
	i, found := slices.BinarySearchFunc(c.topics, id, func(t *Topic, id int64) int { return cmp.Compare(t.ID, id) })
	if !found || c.topics[i].Deleted {
		return nil
	}
	return c.topics[i]
}

func (c *chat) mustTopic(id int64) *Topic {
	t := c.liveTopic(id)
	if t == nil {
		panic(fmt.Sprintf("fakegram: no topic %d in chat %d", id, c.ID))
	}
	return t
}

func topicName(sent string) string {
	name := []rune(strings.Join(strings.Fields(sent), " "))
	return strings.TrimSpace(string(name[:min(len(name), maxTopicName)]))
}
