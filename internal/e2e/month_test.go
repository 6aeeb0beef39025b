package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

var seeds = flag.Uint64("seeds", 4, "how many months to simulate; replay one of them with -run 'Month/seed_7$'")

func TestThroughAMonthOfFaultsTheChatKeepsCatchingUpWithGitHub(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				m := newMonth(t, seed)
				for range 15 {
					m.runWithFaults()
					m.endFaults()
					m.check()
					if t.Failed() {
						t.Logf("the calls:\n%s", m.callLog())
						return
					}
					m.snoozeSome()
					m.quietDays(seed%100 == 99)
				}
			})
		})
	}
}

// A month is a simulation: random activity on GitHub and in the chat, with random faults,
// beside a simple model of what should be waiting. After every step, [month.checkNewWrites]
// checks what pager has just written. Whenever the faults end, [month.check] compares the
// whole chat with the model.
type month struct {
	*rig
	random *rand.Rand
	chat   int64
	polls  bool
	disk   *testDisk

	repos       []*monthRepo // the first is the rig's
	decoys      []*fakehub.Issue
	subjects    []*subject
	leaks       []*leakedComment
	publicSince time.Time // zero while the chat is private

	serial  int               // every title and comment has its own number
	origins map[string]origin // by the text

	noted      time.Time               // when [month.noteWaiting] last ran
	writesSeen int                     // how many of Telegram's writes have been checked
	owners     map[messageKey]*subject // what each message is about, which a blanked card no longer shows

	storms    int // how many may still come
	lostSends int
	slowCalls sync.Map // by the time at which each began
	fixes     []func()
}

// newMonth starts a pager in a setup that the seed chooses: webhooks, polling, both or an App;
// the kind of chat and its layout; and which of GitHub's undocumented behaviours are on.
func newMonth(t *testing.T, seed uint64) *month {
	m := &month{rig: newRig(t, "PAGER_LATER=1m,30m", digestOn), random: rand.New(rand.NewPCG(seed, 0)), chat: mainChat, polls: seed%4 != 0}
	m.origins = map[string]origin{}
	m.owners = map[messageKey]*subject{}
	m.repos = []*monthRepo{{Repo: m.repo}}
	m.disk = m.addDisk()
	m.github.SetQuirks(fakehub.Quirks{
		TimesTie: m.oneIn(2), RemergeSucceeds: m.oneIn(2), RerunIsRequested: m.oneIn(2),
		TimeoutHasNoCode: m.oneIn(2), ETagPerToken: m.oneIn(2),
	})
	if m.oneIn(4) {
		m.chat = basicGroup
		m.telegram.AddChat(fakegram.Group(m.chat))
	}
	m.configure(fmt.Sprint("PAGER_TELEGRAM_CHAT=", m.chat), "PAGER_TELEGRAM_LAYOUT="+pick(m, "item", "item", "repo", "plain"))
	switch seed % 4 {
	case 0:
		m.configure(pollingOff)
		m.hook = m.repo.AddHook(hookConfig())
	case 1:
		m.hook = m.repo.AddHook(hookConfig())
	case 2:
		m.configure("PAGER_GITHUB_WEBHOOK_SECRET=", "PAGER_GITHUB_REPOS=acme/shop", "PAGER_GITHUB_POLL=2m")
	case 3:
		app := m.github.AddApp("acme-pager")
		app.Install("acme")
		m.configure("PAGER_GITHUB_TOKEN=", ownersToken, fmt.Sprint("PAGER_GITHUB_APP_ID=", app.ID()),
			"PAGER_GITHUB_APP_KEY="+app.Key())
		m.hook = app.AddHook(hookConfig())
	}
	if m.oneIn(3) {
		m.configure(rateLimitsOn)
		m.telegram.SetLimits(true)
		m.storms = 2
	}
	if m.oneIn(3) {
		m.toggleChatPrivacy()
	}
	m.repos[0].hook = m.hook
	m.repo.SetRole("teammate", fakehub.Member)
	m.start()
	m.advance(time.Minute)
	m.add("Security alerts", &alertsModel{})
	m.add("Test on main", &workflowModel{name: "Test"})
	m.add("Lint on main", &workflowModel{name: "Lint"})
	m.subjects[1].change(m) // pager learns of a hook from its first delivery
	m.noteWaiting()
	return m
}

const basicGroup = -4000000001

func pick[T any](m *month, from ...T) T { return from[m.random.IntN(len(from))] }

func (m *month) oneIn(n int) bool { return m.random.IntN(n) == 0 }

// uniqueText returns a text such as "word-0042" that occurs nowhere else, to be written in the
// first repository.
func (m *month) uniqueText(what string) string { return m.uniqueTextIn(m.repos[0], what) }

// uniqueTextIn is [month.uniqueText] for any repository, or for the chat if repo is nil.
func (m *month) uniqueTextIn(repo *monthRepo, what string) string {
	m.serial++
	name := fmt.Sprintf("%s-%04d", what, m.serial)
	if repo != nil {
		m.origins[name] = origin{repo: repo, serial: m.serial}
	}
	return name
}

var uniqueName = regexp.MustCompile(`[A-Za-z]+-\d{4}`)

// runWithFaults takes 40 random steps, each on GitHub, in the chat, or a fault.
func (m *month) runWithFaults() {
	for range 40 {
		pick(m, m.actOnGitHub, m.actOnGitHub, m.actOnGitHub, m.actInChat, m.actInChat, m.actInChat, m.breakSomething)()
		m.advance(pick(m, 0, 100*time.Millisecond, 2*time.Second, 2*time.Second, time.Minute))
		m.noteWaiting()
		m.checkNewWrites()
	}
}

// quietDays lets the rest of two days pass. A pager that stays up through them
// takes many times as long to simulate.
func (m *month) quietDays(stayUp bool) {
	if !stayUp {
		m.stop()
		defer m.start()
	}
	for range 3 {
		m.advance(15 * time.Hour)
		m.noteWaiting()
		m.actOnGitHub()
	}
}

func (m *month) actOnGitHub() {
	switch {
	case m.storms > 0 && m.oneIn(80):
		m.storms--
		create := pick(m, m.newConversation, m.newConversation, m.newUpdate) // updates are silent
		for range 25 {
			create()
		}
	case m.oneIn(6):
		pick(m, m.newConversation, m.newConversation, m.newConversation, m.newRequest, m.newDeployment, m.newUpdate,
			m.newAdvisory)()
	case m.oneIn(8):
		pick(m, m.leak, m.withdraw)()
	case m.oneIn(3):
		pick(m, m.subjects[:3]...).change(m)
	default:
		pick(m, m.subjects[max(0, len(m.subjects)-pick(m, 4, 100)):]...).change(m)
	}
	m.noteWaiting()
}

// check compares the chat with the model. Call it after [month.endFaults].
func (m *month) check() {
	m.checkNewWrites()
	m.checkHealth()
	m.expandChat()
	m.noteWaiting()
	m.checkNewWrites()
	m.checkBlanked()
	m.checkWithdrawn()
	m.checkDecoys()
	m.checkAnswers()
	for _, about := range m.subjects {
		about.check(m)
	}
	for _, card := range m.shown("") {
		if m.subjectOf(card) == nil && label(card, "Done") != "Done" && m.isLive(card) {
			m.t.Errorf("a card waits for something that is not on GitHub:\n%s", card.Text)
		}
	}
	wantEqual(m.rig, "a secret got out", strings.Contains(fmt.Sprint(m.telegram.Messages(m.chat), m.logs), leakedSecret), false)
}

// checkHealth wants no problem, unless a public chat keeps something from being shown.
func (m *month) checkHealth() {
	report := m.health()
	if slices.ContainsFunc(m.subjects, func(s *subject) bool { return m.withholds(s) && len(s.waiting(m)) > 0 }) {
		return
	}
	wantEqual(m.rig, "problems", strings.Join(report.Problems, "\n"), "")
	wantEqual(m.rig, "backlog", report.Backlog, 0)
}

// checkNewWrites checks all that pager has written to the chat since the last call.
func (m *month) checkNewWrites() {
	m.checkNewSounds()
	writes := m.telegram.Writes()
	for _, call := range writes[m.writesSeen:] {
		m.checkPrivacyOf(call)
		m.checkNotWithdrawn(call)
		m.checkOutcomeIn(call)
	}
	m.writesSeen = len(writes)
}

// written returns all that a call would show: a text with its buttons, or a topic's name.
func written(call fakegram.Call) string {
	return call.Params["text"] + "\n" + call.Params["reply_markup"] + "\n" + call.Params["name"]
}

// errorf fails the month, and says when.
func (m *month) errorf(format string, args ...any) {
	m.t.Helper()
	m.t.Errorf("by %s: %s", time.Now().UTC().Format(time.StampMilli), fmt.Sprintf(format, args...))
}

// callLog lists every write to Telegram, every call to GitHub and every webhook, for
// whoever has to find out why a month failed.
func (m *month) callLog() string {
	var lines []string
	add := func(at time.Time, parts ...any) {
		lines = append(lines, at.UTC().Format(time.StampMilli)+strings.ReplaceAll(fmt.Sprintf(" %v", parts), "\n", " "))
	}
	for _, c := range m.telegram.Writes() {
		add(c.At, c.Method, c.Code, c.Description, c.Params)
	}
	for _, c := range m.github.Calls("", "") {
		add(c.At, c.Method, c.Path, c.Query.Encode(), c.Status)
	}
	if m.hook != nil {
		for _, d := range m.hook.Deliveries() {
			add(d.At, "webhook", d.Event, d.Action, d.Status)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int {
		return strings.Compare(a[:len(time.StampMilli)], b[:len(time.StampMilli)])
	})
	return strings.Join(lines, "\n")
}
