package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// check compares every chat with the models. Call it after [teamMonth.endFaults].
func (m *teamMonth) check() {
	for _, person := range monthTeam { // each is a chance to show what must not be shown
		m.telegram.Say(person.user, mainChat, 0, "/inbox mine")
		m.telegram.Say(person.user, mainChat, 0, "/digest")
		if person.hasBot {
			m.telegram.Say(person.user, person.user.ID, 0, "/inbox")
			m.telegram.Say(person.user, person.user.ID, 0, "/digest")
		}
	}
	m.advance(time.Minute)
	m.checkPrivacy()
	for _, thread := range m.threads {
		m.checkTurns(thread)
		m.checkSounds(thread)
	}
	wantEqual(m.rig, "problems", strings.Join(m.health().Problems, "\n"), "")
}

// waitingCards returns a thread's live cards that wait for someone.
func (m *teamMonth) waitingCards(t *teamThread) []fakegram.Message {
	presser := monthTeam[slices.IndexFunc(monthTeam, t.mayBeSeenBy)].user
	return slices.DeleteFunc(m.telegram.Shown(t.chat), func(card fakegram.Message) bool {
		done, waits := card.Button(label(card, "Done"))
		if !waits || !strings.Contains(card.Text, t.title) {
			return true
		}
		// Only a replaced card answers so to a button that does not exist.
		return strings.Contains(m.answer(m.telegram.PressData(presser, card, done.Data+"!")).Text, "out of date")
	})
}

// checkTurns wants one card that names those who have a turn and no others, or else no card.
func (m *teamMonth) checkTurns(t *teamThread) {
	cards := m.waitingCards(t)
	var shown string
	for _, card := range cards {
		shown = strings.ToLower(card.Text)
	}
	if len(cards) > 1 || len(cards) == 1 && !strings.Contains(shown, "👉") {
		m.faults.errorf("%s has %d waiting cards:\n%s", t.title, len(cards), shown)
	}
	for _, person := range append([]string{anyone}, t.people...) {
		waits, named := t.model.has(person, turnWaits), strings.Contains(shown, person+"'s")
		if waits != named && (waits || !t.model.has(person, turnMayWait)) {
			m.faults.errorf("%s is %s's turn: %t, but its card says:\n%s", t.title, person, waits, shown)
		}
	}
	for turn, state := range t.model.turns {
		makesNoSound := t.label == "chore" || turn.reason == "approved"
		if state == turnWaits && !makesNoSound && !m.wasTold(t, turn) {
			m.faults.errorf("nobody was told of this turn in %s: %v", t.title, turn)
		}
	}
}

// wasTold reports whether a turn's thread has sounded in its own chat since the turn began, or
// is shown in its person's private chat. A turn may share a sound that came just before it.
func (m *teamMonth) wasTold(t *teamThread, turn modelTurn) bool {
	sounded := slices.ContainsFunc(m.telegram.Calls("sendMessage"), func(call fakegram.Call) bool {
		// The message may have been replaced since. One whose answer was lost has no code.
		arrived := call.Code == http.StatusOK || call.Code == 0
		sounds := arrived && call.Params.Int("chat_id") == t.chat && !call.Params.Bool("disable_notification")
		return sounds && t.isNamedIn(call.Params["text"]) && t.model.since[turn].Sub(call.At) < time.Minute
	})
	i := slices.IndexFunc(monthTeam, func(p member) bool { return p.login == turn.person })
	return sounded || i >= 0 && slices.ContainsFunc(m.telegram.Shown(monthTeam[i].user.ID), func(message fakegram.Message) bool {
		return t.isNamedIn(message.Text) && strings.HasPrefix(message.Text, "👉")
	})
}

var threadRef = regexp.MustCompile(`[\w/-]+#\d+`)

// isNamedIn reports whether a card, a notice or a list of notices names the thread.
func (t *teamThread) isNamedIn(text string) bool {
	return slices.Contains(threadRef.FindAllString(text, -1), t.ref) && !strings.Contains(text, "Inbox")
}

// checkSounds allows a private chat one sound for each turn of its person. It allows a group one
// for each turn of anyone's, or of someone who cannot be told in private.
func (m *teamMonth) checkSounds(t *teamThread) {
	allowed := map[int64]int{t.chat: len(t.model.begun[anyone])}
	for _, person := range monthTeam {
		for _, begun := range t.model.begun[person.login] {
			inPrivate := person.hasBot && t.mayBeSeenBy(person)
			allowed[person.user.ID] += oneIf(inPrivate)
			allowed[t.chat] += oneIf(t.owner == "" && (!inPrivate || m.noticeFailed(person, begun)))
		}
	}
	if t.label == "chore" {
		clear(allowed)
	}
	for _, chat := range teamChats() {
		if sounds := m.soundsAbout(t, chat); sounds > allowed[chat] {
			m.faults.errorf("%s has sounded %d times in chat %d, for %d turns", t.title, sounds, chat, allowed[chat])
		}
	}
}

func teamChats() []int64 {
	chats := []int64{mainChat, backendChat}
	for _, person := range monthTeam {
		chats = append(chats, person.user.ID)
	}
	return chats
}

// soundsAbout counts the sounds for a thread in a chat, by a card, a notice or a reply to a card.
// A message whose answer was lost is sent again, and so counts once. A list of notices counts for
// its first line only.
func (m *teamMonth) soundsAbout(t *teamThread, chat int64) (n int) {
	for _, call := range m.telegram.Calls("sendMessage") {
		if call.Params.Int("chat_id") != chat || call.Params.Bool("disable_notification") || call.Code != http.StatusOK {
			continue
		}
		text := call.Params["text"]
		n += oneIf(!isDigest(text) && t.isNamedIn(text) && threadRef.FindString(text) == t.ref)
	}
	return n
}

// noticeFailed reports whether a message to a person, or its edit, failed in the spell of a time.
func (m *teamMonth) noticeFailed(person member, at time.Time) bool {
	return slices.ContainsFunc(m.telegram.Writes(), func(call fakegram.Call) bool {
		failed := call.Code != http.StatusOK && call.Code != http.StatusTooManyRequests
		failed = failed && !strings.Contains(call.Description, "message is not modified")
		return failed && call.Params.Int("chat_id") == person.user.ID && call.At.Sub(at).Abs() < day
	})
}

// checkPrivacy fails if a thread's text was written anywhere but in its own chat, or in
// private to a member of that chat.
func (m *teamMonth) checkPrivacy() {
	writes := m.telegram.Writes()
	for _, call := range writes[m.writesSeen:] {
		chat, text := call.Params.Int("chat_id"), written(call)
		names := uniqueName.FindAllString(text, -1)
		for _, t := range m.threads {
			isAbout := slices.ContainsFunc(names, func(name string) bool { return slices.Contains(t.texts, name) })
			isNamed := t.isNamedIn(text) || t.owner != "" && strings.Contains(text, "hush-"+t.owner)
			toMember := slices.ContainsFunc(monthTeam, func(p member) bool { return p.user.ID == chat && t.mayBeSeenBy(p) })
			if (isAbout || isNamed) && chat != t.chat && !toMember {
				m.faults.errorf("%s wrote of %s in chat %d:\n%s", call.Method, t.title, chat, text)
			}
		}
	}
	m.writesSeen = len(writes)
}

// checkAdminSeesNothingPersonal looks for the threads from elsewhere in the dashboard, health and the log.
func (m *teamMonth) checkAdminSeesNothingPersonal() {
	text := m.adminText()
	m.wantNoText(text, "hush")
	for _, t := range m.threads {
		if t.owner != "" {
			m.wantNoText(text, t.texts...)
		}
	}
	m.t.Logf("%d events in %d threads", len(m.events), len(m.threads))
}
