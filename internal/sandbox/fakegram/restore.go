package fakegram

import "fmt"

// This file is also copied into the first release, to regenerate its test data
// (see internal/e2e/testdata/released), so it may use only names that existed then.

// A History is what another server's [Server.Messages] and [Server.Topics] returned for a chat.
type History struct {
	Messages []Message
	Topics   []Topic
}

// Restore gives an empty chat a history. The bot gets no update for it.
func (s *Server) Restore(chat int64, h History) {
	defer s.change()()
	c := s.chat(chat)
	// A history leaves out service messages, but they took up ids.
	fillUpTo := func(id int64) {
		for int64(len(c.messages)) < id {
			c.post(Message{service: object{}})
		}
	}
	for _, m := range h.Messages {
		fillUpTo(m.ID)
		m.edited = m.Date
		c.messages[m.ID-1] = &m
	}
	for _, t := range h.Topics {
		fillUpTo(t.ID)
		creation := c.messages[t.ID-1]
		creation.From = s.bot
		creation.Topic = t.ID
		creation.service = object{topicCreated: object{"name": t.Name, "icon_color": iconColor}}
		c.topics = append(c.topics, &t)
	}
}

// SkipUpdates makes next the id of the next update. It also uses up an id of a press
// for each update that it skips, since Telegram never gives one twice.
func (s *Server) SkipUpdates(next int64) {
	defer s.change()()
	for ; s.queue.nextID < next; s.queue.nextID++ {
		s.presses[fmt.Sprint("skipped ", s.queue.nextID)] = &press{}
	}
}
