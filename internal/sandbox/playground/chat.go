package playground

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

const shownMessages = 100

// A chat is what the page shows of Telegram.
type chat struct {
	Open     topic
	Topics   []topic
	Messages []message
}

// A topic is an entry in the list beside the messages. The first, whose ID is
// empty, shows the messages of all the others.
type topic struct{ ID, Name string }

// privateChat is listed among the topics, though it is the visitor's own chat with the bot.
var privateChat = topic{ID: "private", Name: "👤 Private chat"}

// chatOf returns the id of the chat that a topic is in.
func (p *Playground) chatOf(topicID string) int64 {
	if topicID == privateChat.ID {
		return p.cfg.Person.ID
	}
	return p.cfg.Chat
}

type message struct {
	fakegram.Message
	In     topic
	Parts  []part
	Quoted string // the first line of what it replies to
}

// chat returns the chat with one topic open, or all if there is no such topic.
func (p *Playground) chat(open string) chat {
	c := chat{Topics: p.topics()}
	c.Open = findTopic(c.Topics, open)
	for _, m := range slices.Backward(p.cfg.Telegram.Messages(p.chatOf(open))) {
		in := findTopic(c.Topics, fmt.Sprint(m.Topic))
		if c.Open == privateChat {
			in = privateChat
		}
		inOtherTopic := c.Open.ID != "" && in != c.Open
		if m.Deleted || inOtherTopic {
			continue
		}
		quoted, _, _ := strings.Cut(p.cfg.Telegram.Message(m.Chat, m.ReplyTo).Text, "\n")
		c.Messages = append(c.Messages, message{Message: m, In: in, Parts: parts(m.Formatted), Quoted: quoted})
		if len(c.Messages) == shownMessages {
			break
		}
	}
	slices.Reverse(c.Messages)
	return c
}

func (p *Playground) topics() []topic {
	topics := []topic{{ID: "", Name: "All topics"}, privateChat, {ID: "0", Name: "General"}}
	for _, t := range slices.Backward(p.cfg.Telegram.Topics(p.cfg.Chat)) {
		if !t.Deleted {
			topics = append(topics, topic{ID: fmt.Sprint(t.ID), Name: t.Name})
		}
	}
	return topics
}

// findTopic returns the topic with an id, or else the first.
func findTopic(topics []topic, id string) topic {
	return topics[max(0, slices.IndexFunc(topics, func(t topic) bool { return t.ID == id }))]
}

// press sends a button's data as the page had it, as Telegram's apps do, and
// returns the bot's answer.
func (p *Playground) press(r *http.Request) (string, error) {
	on, err := p.message(r.FormValue("topic"), r.FormValue("message"))
	if err != nil {
		return "", err
	}
	press := p.cfg.Telegram.PressData(p.cfg.Person, on, r.FormValue("data"))
	answer, err := p.cfg.Telegram.WaitAnswer(r.Context(), press)
	if err != nil {
		return "The bot has not answered yet.", nil
	}
	return answer.Text, nil
}

func (p *Playground) say(r *http.Request) (string, error) {
	text := strings.TrimSpace(strings.ReplaceAll(r.FormValue("text"), "\r\n", "\n"))
	if text == "" {
		return "", errors.New("there is nothing to send")
	}
	if id := r.FormValue("reply"); id != "" {
		to, err := p.message(r.FormValue("topic"), id)
		if err == nil {
			p.cfg.Telegram.Reply(p.cfg.Person, to, text)
		}
		return "", err
	}
	in, _ := strconv.ParseInt(findTopic(p.topics(), r.FormValue("topic")).ID, 10, 64) // with all open, it goes to General
	p.cfg.Telegram.Say(p.cfg.Person, p.chatOf(r.FormValue("topic")), in, text)
	return "", nil
}

func (p *Playground) message(topicID, id string) (fakegram.Message, error) {
	n, _ := strconv.ParseInt(id, 10, 64) // no message has the id 0
	m := p.cfg.Telegram.Message(p.chatOf(topicID), n)
	if m.ID == 0 {
		return m, errors.New("there is no such message")
	}
	return m, nil
}
