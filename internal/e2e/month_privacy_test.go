package e2e

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// An origin is where a text was written on GitHub, and its serial number.
type origin struct {
	repo   *monthRepo
	serial int
}

// A knownSince is when pager learned of a change, or zero if it may not have yet.
type knownSince struct{ at time.Time }

// appliesTo reports whether a call must respect the change. A message that was rendered just
// before it may be slow to go out.
func (t knownSince) appliesTo(call fakegram.Call) bool {
	return !t.at.IsZero() && call.At.Sub(t.at) > slowSend
}

// markKnown notes that pager knows by now.
func (t *knownSince) markKnown() {
	if t.at.IsZero() {
		t.at = time.Now()
	}
}

// chatPrivacyDelay is how long pager may take to learn that a chat has become public.
const chatPrivacyDelay = 10 * time.Minute

func (m *month) toggleChatPrivacy() {
	if m.chat == basicGroup { // only a supergroup can be public
		return
	}
	m.checkNewWrites()
	username := ""
	if m.publicSince.IsZero() {
		m.publicSince = time.Now()
		username = "acme_chat"
	} else {
		m.publicSince = time.Time{}
	}
	m.telegram.ChangeChat(m.chat, func(c *fakegram.Chat) { c.Username = username })
}

func (m *month) toggleRepoPrivacy() {
	m.checkNewWrites()
	repo := pick(m, m.repos...)
	repo.private = !repo.private
	repo.privateFrom = m.serial + 1
	repo.knownSince = knownSince{}
	if repo.acknowledged(func() { repo.SetPrivate("maintainer", repo.private) }) {
		repo.knownSince.markKnown()
	}
}

// withholds reports whether the chat may show nothing of a subject.
func (m *month) withholds(s *subject) bool {
	switch s.model.(type) {
	case *alertsModel, *advisoryModel:
		return !m.publicSince.IsZero()
	default:
		return !m.publicSince.IsZero() && s.repo.private
	}
}

// checkPrivacyOf fails if a call writes to a public chat what must stay out of it:
// a security matter, a text that was never public, or any text or name of a
// repository that pager has been told is private.
func (m *month) checkPrivacyOf(call fakegram.Call) {
	if m.publicSince.IsZero() || !(knownSince{at: m.publicSince.Add(chatPrivacyDelay)}).appliesTo(call) {
		return
	}
	text := written(call)
	isKnownPrivate := func(repo *monthRepo) bool { return repo.private && repo.knownSince.appliesTo(call) }
	for _, name := range uniqueName.FindAllString(text, -1) {
		from, known := m.origins[name]
		neverPublic := known && from.repo.private && from.serial >= from.repo.privateFrom
		nowPrivate := known && isKnownPrivate(from.repo)
		if neverPublic || nowPrivate || strings.HasPrefix(name, "flaw-") {
			m.errorf("%s wrote %s to a public chat:\n%s", call.Method, name, text)
		}
	}
	// Each repository has had the first name.
	if strings.Contains(text, "shop") && !slices.ContainsFunc(m.repos, func(repo *monthRepo) bool { return !isKnownPrivate(repo) }) {
		m.errorf("%s named a private repository in a public chat:\n%s", call.Method, text)
	}
	if strings.Contains(text, "GHSA-") || strings.Contains(text, "Security alerts") {
		m.errorf("%s wrote of a security matter in a public chat:\n%s", call.Method, text)
	}
}

// checkBlanked fails if a public chat still shows a subject that it must not. It excuses the
// messages and topics that pager could not know of or change.
func (m *month) checkBlanked() {
	for _, repo := range m.repos {
		repo.knownSince.markKnown()
	}
	for _, message := range m.telegram.Shown(m.chat) {
		if about := m.subjectOf(message); about != nil && m.withholds(about) && !m.isOutOfReach(message) {
			m.errorf("message %d is not blanked in a public chat:\n%s", message.ID, message.Text)
		}
	}
	for _, topic := range m.telegram.Topics(m.chat) {
		about := m.subjectIn(topic.Name)
		if topic.Name == m.repo.FullName() { // in the layout with a topic for each repository
			about = m.subjects[1]
		}
		if about != nil && m.withholds(about) && !m.isTopicOutOfReach(topic) {
			m.errorf("topic %d is still called %q in a public chat", topic.ID, topic.Name)
		}
	}
}

// isOutOfReach reports whether pager never learned of a message, or was told that it cannot be edited.
func (m *month) isOutOfReach(message fakegram.Message) bool {
	return m.answerWasLost(message) || slices.ContainsFunc(m.telegram.Calls("editMessageText"), func(call fakegram.Call) bool {
		return call.Params.Int("message_id") == message.ID && strings.Contains(call.Description, "can't be edited")
	})
}

// isTopicOutOfReach reports whether a topic is gone, has seemed to be, or was made without pager's learning of it.
func (m *month) isTopicOutOfReach(topic fakegram.Topic) bool {
	if topic.Deleted || m.missedTopic(topic) {
		return true
	}
	return slices.ContainsFunc(m.telegram.Calls("createForumTopic", "editForumTopic"), func(call fakegram.Call) bool {
		if call.Method == "createForumTopic" {
			return call.Code == 0 && call.Params["name"] == topic.Name
		}
		saidGone := strings.Contains(call.Description, "TOPIC_ID_INVALID") || strings.Contains(call.Description, "forum")
		return saidGone && call.Params.Int("message_thread_id") == topic.ID
	})
}

// missedTopic reports whether a message for a topic has landed in the main view, as
// it does while the chat's topics are off.
func (m *month) missedTopic(topic fakegram.Topic) bool {
	messages := m.telegram.Messages(m.chat)
	return slices.ContainsFunc(m.telegram.Calls("sendMessage"), func(call fakegram.Call) bool {
		if call.Params.Int("message_thread_id") != topic.ID || call.Code != http.StatusOK {
			return false
		}
		return slices.ContainsFunc(messages, func(message fakegram.Message) bool {
			return message.From.Bot && message.Topic == 0 && message.Date.Sub(call.At).Abs() <= slowSend
		})
	})
}
