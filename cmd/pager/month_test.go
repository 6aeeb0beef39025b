package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

var seeds = flag.Uint64("seeds", 8, "how many months to simulate; replay one of them with -run 'Month/seed_7$'")

func TestThroughAMonthOfTroubleTheChatKeepsReturningToTheTruth(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				m := newMonth(t, seed)
				for range 15 {
					m.troubledHours()
					m.calm()
					if m.check(); t.Failed() {
						return
					}
					m.putAside()
					m.quietDays(seed%100 == 99)
				}
			})
		})
	}
}

// A month is random life on GitHub and in the chat, with everything going wrong,
// beside a plain model of what should be in the chat whenever the trouble stops.
type month struct {
	*rig
	random *rand.Rand
	chat   int64
	polls  bool

	affairs   []*affair
	serial    int // every title and comment has its own number
	storms    int // how many may still come
	lostSends int
	mends     []func()
}

// newMonth starts a pager that hears of GitHub in one of four ways, in one of
// several kinds of chat, with any of GitHub's undocumented habits.
func newMonth(t *testing.T, seed uint64) *month {
	m := &month{rig: newRig(t, "PAGER_LATER=1m,30m"), random: rand.New(rand.NewPCG(seed, 0)), chat: stageChat, polls: seed%4 != 0}
	m.github.SetQuirks(fakehub.Quirks{
		TimesTie: m.oneIn(2), RemergeSucceeds: m.oneIn(2), RerunIsRequested: m.oneIn(2), TimeoutHasNoCode: m.oneIn(2), ETagPerToken: m.oneIn(2),
	})
	if m.oneIn(4) {
		m.chat = basicGroup
		m.telegram.AddChat(fakegram.Group(m.chat))
	}
	m.configure(fmt.Sprint("PAGER_TELEGRAM_CHAT=", m.chat), "PAGER_TELEGRAM_LAYOUT="+pick(m, "item", "item", "repo", "plain"))
	switch seed % 4 {
	case 0:
		m.configure(unpolled)
		m.hook = m.repo.AddHook(stageHook())
	case 1:
		m.hook = m.repo.AddHook(stageHook())
	case 2:
		m.configure("PAGER_GITHUB_WEBHOOK_SECRET=", "PAGER_GITHUB_REPOS=acme/shop", "PAGER_GITHUB_POLL=2m")
	case 3:
		app := m.github.AddApp("acme-pager")
		app.Install("acme")
		m.configure("PAGER_GITHUB_TOKEN=", ownersToken, fmt.Sprint("PAGER_GITHUB_APP_ID=", app.ID()), "PAGER_GITHUB_APP_KEY="+app.Key())
		m.hook = app.AddHook(stageHook())
	}
	if m.oneIn(3) {
		m.configure(paced)
		m.telegram.SetLimits(true)
		m.storms = 2
	}
	m.repo.SetRole("teammate", fakehub.Member)
	m.up()
	m.pass(time.Minute)
	m.add("Security alerts", &alertsModel{})
	m.add("Test on main", &workflowModel{name: "Test"})
	m.add("Lint on main", &workflowModel{name: "Lint"})
	m.affairs[1].happen(m) // pager learns of a hook from its first delivery
	m.follow()
	return m
}

const basicGroup = -4000000001

func pick[T any](m *month, from ...T) T { return from[m.random.IntN(len(from))] }

func (m *month) oneIn(n int) bool { return m.random.IntN(n) == 0 }

// name returns a text that no other holds.
func (m *month) name(what string) string {
	m.serial++
	return fmt.Sprintf("%s-%04d", what, m.serial)
}

func (m *month) troubledHours() {
	for range 40 {
		pick(m, m.happenOnGitHub, m.happenOnGitHub, m.happenOnGitHub, m.happenInTheChat, m.happenInTheChat, m.happenInTheChat, m.breakSomething)()
		m.pass(pick(m, 0, 100*time.Millisecond, 2*time.Second, 2*time.Second, time.Minute))
		m.follow()
	}
}

// quietDays lets the rest of two days pass. A pager that stays up through them
// takes many times as long to simulate.
func (m *month) quietDays(stayUp bool) {
	if !stayUp {
		m.down()
		defer m.up()
	}
	for range 3 {
		m.pass(15 * time.Hour)
		m.follow()
		m.happenOnGitHub()
	}
}

func (m *month) happenOnGitHub() {
	switch {
	case m.storms > 0 && m.oneIn(80):
		m.storms--
		for range 25 {
			m.newConversation()
		}
	case m.oneIn(6):
		pick(m, m.newConversation, m.newConversation, m.newConversation, m.newRequest, m.newDeployment, m.newUpdate, m.newAdvisory)()
	case m.oneIn(3):
		pick(m, m.affairs[:3]...).happen(m)
	default:
		pick(m, m.affairs[max(0, len(m.affairs)-pick(m, 4, 100)):]...).happen(m)
	}
	m.follow()
}

// happenInTheChat replies to any card, deletes it or presses any button on it, live or not.
func (m *month) happenInTheChat() {
	shown := m.shown("")
	if len(shown) == 0 {
		return
	}
	card := pick(m, shown[max(0, len(shown)-pick(m, 3, 100)):]...)
	if asking := m.shown("❓"); len(asking) > 0 && m.oneIn(2) {
		card = pick(m, asking...)
	}
	about := m.affairOf(card)
	if about == nil {
		return
	}
	talk, isTalk := about.model.(*conversationModel)
	switch {
	case isTalk && talk.issue != nil && m.oneIn(20):
		m.deleteCard(card)
		talk.issue.Label("maintainer", m.name("label")) // pager cannot know of a deletion until the next change
		talk.issue.Edit("maintainer", about.mark+" "+m.name("edit"), talk.issue.State().Body)
	case m.oneIn(8):
		m.telegram.Reply(m.person, card, m.name("reply"))
	default:
		button := pick(m, slices.Concat(card.Buttons...)...)
		_, words, _ := strings.Cut(button.Label, " ")
		// What Done and Ignore cover depends on what pager has heard so far, which only a conversation's card tells.
		if button.Data != "" && words != "Approve" && (isTalk || words != "Done" && words != "Ignore") {
			about.pressed(words, m.pressData(card, button.Data), wordNumber.FindAllString(card.Text, 1))
		}
	}
}

// deleteCard deletes a card, or the topic that it has to itself.
func (m *month) deleteCard(card fakegram.Message) {
	if card.Topic != 0 && m.pager.cfg.Telegram.Layout == "item" && m.oneIn(2) {
		m.telegram.DeleteTopic(m.chat, card.Topic)
	} else {
		m.telegram.DeleteMessage(m.chat, card.ID)
	}
}

// putAside presses Done or Ignore on some cards, while the chat equals the truth.
func (m *month) putAside() {
	for _, about := range m.affairs {
		if cards := m.waitingCards(about.mark); len(cards) == 1 && m.oneIn(4) {
			words := pick(m, "Done", "Done", "Ignore")
			button, _ := cards[0].Button(label(cards[0], words))
			about.pressed(words, m.pressData(cards[0], button.Data), about.waiting(m))
		}
	}
}

func (m *month) pressData(card fakegram.Message, data string) fakegram.Answer {
	answer, err := m.telegram.WaitAnswer(m.t.Context(), m.telegram.PressData(m.person, card, data))
	m.must(err)
	return answer
}

// shown returns the messages that hold a text and have a button that can be pressed.
func (m *month) shown(text string) []fakegram.Message {
	return slices.DeleteFunc(m.telegram.Shown(m.chat), func(card fakegram.Message) bool {
		return len(card.Buttons) == 0 || card.Buttons[0][0].Data == "" || !strings.Contains(card.Text, text)
	})
}

// isLive tells a live card from a dead one by a press that neither can accept.
func (m *month) isLive(card fakegram.Message) bool {
	return !strings.Contains(m.pressData(card, card.Buttons[0][0].Data+"!").Text, "out of date")
}

// waitingCards returns the live cards that hold a text and wait for someone.
func (m *month) waitingCards(text string) []fakegram.Message {
	return slices.DeleteFunc(m.shown(text), func(card fakegram.Message) bool { return label(card, "Done") == "Done" || !m.isLive(card) })
}

// clearTheView cancels every question, and opens all that waits in a summary.
func (m *month) clearTheView() {
	for _, card := range m.shown("") {
		if cancel, asks := card.Button(label(card, "Cancel")); asks {
			m.pressData(card, cancel.Data)
		}
	}
	for range 30 {
		m.pass(time.Minute)
		summaries := m.waitingCards("🌊")
		if len(summaries) == 0 {
			break
		}
		m.pressData(summaries[0], summaries[0].Buttons[0][0].Data)
	}
	m.pass(2 * time.Minute)
}

func (m *month) check() {
	equal(m.rig, "problems", strings.Join(m.health().Problems, "\n"), "")
	equal(m.rig, "backlog", m.health().Backlog, 0)
	m.clearTheView()
	m.follow()
	for _, about := range m.affairs {
		about.check(m)
	}
	for _, card := range m.shown("") {
		if m.affairOf(card) == nil && label(card, "Done") != "Done" && m.isLive(card) {
			m.t.Errorf("a card waits for something that is not on GitHub:\n%s", card.Text)
		}
	}
	equal(m.rig, "a secret got out", strings.Contains(fmt.Sprint(m.telegram.Messages(m.chat), m.logs), leakedSecret), false)
}
