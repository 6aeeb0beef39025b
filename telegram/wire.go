package telegram

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The Bot API's types, as far as they are read. The library's own predate
// topics and would drop their ids.

// updateKinds is the allowed_updates parameter: the fields of wireUpdate.
const updateKinds = `["message","callback_query","my_chat_member"]`

type wireUpdate struct {
	ID      int64        `json:"update_id"`
	Message *wireMessage `json:"message"`
	Press   *struct {
		ID      string      `json:"id"`
		From    wireUser    `json:"from"`
		Message wireMessage `json:"message"`
		Data    string      `json:"data"`
	} `json:"callback_query"`
	BotStatus *struct {
		Chat   wireChat   `json:"chat"`
		Member wireMember `json:"new_chat_member"`
	} `json:"my_chat_member"`
}

func (w wireUpdate) update(bot int64) Update {
	u := Update{ID: w.ID}
	if p := w.Press; p != nil {
		u.Press = &Press{
			ID:      p.ID,
			From:    p.From.user(),
			Chat:    p.Message.Chat.ID,
			Message: p.Message.ID,
			Topic:   p.Message.topic(),
			Data:    p.Data,
		}
	} else if w.Message != nil {
		u.Message = w.Message.incoming(bot)
	} else if s := w.BotStatus; s != nil && s.Chat.private() {
		u.Block = &Block{User: s.Chat.ID, Blocked: !s.Member.isInChat()}
	}
	return u
}

type wireMember struct {
	Status   string `json:"status"`
	IsMember bool   `json:"is_member"`         // present only if the status is "restricted"
	Write    bool   `json:"can_send_messages"` // likewise
	Topics   bool   `json:"can_manage_topics"`
}

func (w wireMember) isInChat() bool {
	return w.IsMember || slices.Contains([]string{"creator", "administrator", "member"}, w.Status)
}

type wireUser struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Username  string `json:"username"`
}

func (w wireUser) user() User {
	return User{ID: w.ID, Name: strings.TrimSpace(w.FirstName + " " + w.LastName), Username: w.Username, Bot: w.IsBot}
}

type wireChat struct {
	ID       int64  `json:"id"`
	Type     string `json:"type"`
	Title    string `json:"title"`
	Username string `json:"username"`
	IsForum  bool   `json:"is_forum"`
}

func (w wireChat) private() bool { return w.Type == "private" }

type wireMessage struct {
	ID      int64        `json:"message_id"`
	Thread  int64        `json:"message_thread_id"`
	InTopic bool         `json:"is_topic_message"`
	From    wireUser     `json:"from"`
	Chat    wireChat     `json:"chat"`
	Date    int64        `json:"date"`
	Text    string       `json:"text"`
	ReplyTo *wireMessage `json:"reply_to_message"`

	Entities []wireEntity `json:"entities"`
	Markup   struct {
		Rows [][]struct {
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	} `json:"reply_markup"`

	MigrateTo     int64   `json:"migrate_to_chat_id"`
	MigrateFrom   present `json:"migrate_from_chat_id"`
	TopicCreated  present `json:"forum_topic_created"`
	TopicEdited   present `json:"forum_topic_edited"`
	TopicClosed   present `json:"forum_topic_closed"`
	TopicReopened present `json:"forum_topic_reopened"`
	Pinned        present `json:"pinned_message"`
	Joined        present `json:"new_chat_members"`
	Left          present `json:"left_chat_member"`
	Retitled      present `json:"new_chat_title"`
	GroupCreated  present `json:"group_chat_created"`
}

type wireEntity struct {
	Type     string `json:"type"`
	Offset   int    `json:"offset"` // in UTF-16 units, like Length
	Length   int    `json:"length"`
	URL      string `json:"url"`
	Language string `json:"language"`
}

// present is true if a JSON field is there and not null, whatever its value.
type present bool

func (p *present) UnmarshalJSON(value []byte) error {
	*p = string(value) != "null"
	return nil
}

// topic returns the message's topic. Replies outside topics have a thread id too.
func (w *wireMessage) topic() int64 {
	if w.InTopic {
		return w.Thread
	}
	return 0
}

// isService reports whether Telegram itself wrote the message, to tell of a change in the chat.
func (w *wireMessage) isService() bool {
	changes := []present{
		w.MigrateFrom, w.TopicCreated, w.TopicEdited, w.TopicClosed, w.TopicReopened,
		w.Pinned, w.Joined, w.Left, w.Retitled, w.GroupCreated,
	}
	return w.MigrateTo != 0 || slices.Contains(changes, true)
}

func (w *wireMessage) incoming(bot int64) *Incoming {
	m := &Incoming{
		ID:        w.ID,
		Chat:      w.Chat.ID,
		Private:   w.Chat.private(),
		Topic:     w.topic(),
		From:      w.From.user(),
		Text:      w.Text,
		Date:      time.Unix(w.Date, 0),
		MigrateTo: w.MigrateTo,
		Service:   w.isService(),
	}
	text := applyEntities(w.Text, w.Entities)
	m.Markdown = text.markdown()
	if at := commandLine.FindStringSubmatchIndex(w.Text); at != nil && at[argumentStart] >= 0 {
		skipped := utf8.RuneCountInString(w.Text[:at[argumentStart]])
		m.argumentMarkdown = text[skipped:].markdown()
	}
	// In a forum, a message that replies to nothing points at its topic's creation.
	if to := w.ReplyTo; to != nil && !to.TopicCreated {
		m.ReplyTo = &Replied{ID: to.ID, Text: to.Text, Ours: to.From.IsBot && to.From.ID == bot, Data: to.buttonData()}
	}
	return m
}

func (w *wireMessage) buttonData() []string {
	var data []string
	for _, button := range slices.Concat(w.Markup.Rows...) {
		if button.Data != "" {
			data = append(data, button.Data)
		}
	}
	return data
}
