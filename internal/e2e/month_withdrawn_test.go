package e2e

import (
	"slices"
	"strings"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// A leakedComment holds a key, which its author may take back.
type leakedComment struct {
	conversation *conversationModel
	id           int64
	word, key    string
	withdrawn    bool
	knownSince   knownSince // that it is withdrawn
}

// leak adds a comment with a key to a conversation.
func (m *month) leak() {
	conversation, isConversation := pick(m, m.subjects[max(0, len(m.subjects)-6):]...).model.(*conversationModel)
	if !isConversation {
		return
	}
	if _, closed := conversation.state(); closed {
		return
	}
	leak := &leakedComment{
		conversation: conversation,
		word:         m.uniqueTextIn(conversation.repo, "word"),
		key:          m.uniqueTextIn(conversation.repo, "key"),
	}
	leak.id = conversation.comment("visitor", leak.word+" "+leak.key)
	m.leaks = append(m.leaks, leak)
}

// withdraw edits a key out of its comment, or deletes the comment.
func (m *month) withdraw() {
	i := slices.IndexFunc(m.leaks, func(leak *leakedComment) bool { return !leak.withdrawn })
	if i < 0 {
		return
	}
	leak := m.leaks[i]
	thread := leak.conversation.thread()
	leak.withdrawn = true
	edit := func() { thread.EditComment("visitor", leak.id, leak.word) }
	remove := func() { thread.DeleteComment("visitor", leak.id) }
	if leak.conversation.repo.acknowledged(pick(m, edit, remove)) {
		leak.knownSince.markKnown()
	}
}

// checkNotWithdrawn fails if a call writes a key that pager has been told is withdrawn.
func (m *month) checkNotWithdrawn(call fakegram.Call) {
	for _, leak := range m.leaks {
		if leak.knownSince.appliesTo(call) && strings.Contains(written(call), leak.key) {
			m.errorf("%s wrote %s, which is withdrawn:\n%s", call.Method, leak.key, written(call))
		}
	}
}

// checkWithdrawn wants no withdrawn key in the chat, or in a backup. Without a hook,
// pager learns only of the comments that a card would quote.
func (m *month) checkWithdrawn() {
	var backup strings.Builder
	m.must(m.Pager.DB.Backup(&backup))
	for _, leak := range m.leaks {
		if !leak.withdrawn {
			continue
		}
		leak.knownSince.markKnown()
		for _, message := range m.telegram.Shown(m.chat) {
			if strings.Contains(message.Text, leak.key) && !m.isOutOfReach(message) {
				m.errorf("%s is withdrawn, and still in message %d:\n%s", leak.key, message.ID, message.Text)
			}
		}
		waiting := leak.conversation.waiting(m)
		wouldBeQuoted := len(waiting) > 0 && waiting[0] <= leak.word
		if (leak.conversation.repo.hook != nil || wouldBeQuoted) && strings.Contains(backup.String(), leak.key) {
			m.errorf("%s is withdrawn, and still in a backup", leak.key)
		}
	}
}

// hasUnshownComment reports whether a subject has a withdrawn comment that no card has ever quoted.
func (m *month) hasUnshownComment(about *subject) bool {
	return slices.ContainsFunc(m.leaks, func(leak *leakedComment) bool {
		quotes := func(call fakegram.Call) bool { return strings.Contains(written(call), leak.word) }
		return leak.withdrawn && about.model == leak.conversation && !slices.ContainsFunc(m.telegram.Writes(), quotes)
	})
}
