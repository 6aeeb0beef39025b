package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

var seeds = flag.Uint64("seeds", 6, "how many months to simulate; replay one of them with -run 'Month/seed_7$'")

func TestThroughAMonthOfTroubleTheChatKeepsReturningToTheTruth(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				m := newMonth(t, seed)
				for range 15 {
					m.troubledHours()
					m.calm()
					if m.check(); t.Failed() {
						t.Logf("the calls:\n%s", m.calls())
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
// beside a plain model. After every step, [month.watch] judges what pager has just
// written. Whenever the trouble stops, [month.check] wants the chat to equal the truth.
type month struct {
	*rig
	random *rand.Rand
	chat   int64
	polls  bool
	disk   *testDisk

	repos       []*monthRepo // the first is the rig's
	twins       []*fakehub.Issue
	affairs     []*affair
	leaks       []*leakedComment
	publicSince time.Time // zero while the chat is private

	serial  int               // every title and comment has its own number
	origins map[string]origin // by the text

	writesSeen int                    // how many of Telegram's writes have been judged
	owners     map[messageKey]*affair // kept, since a blanked card no longer tells

	storms    int // how many may still come
	lostSends int
	mends     []func()
}

// newMonth starts a pager that hears of GitHub in one of four ways, in one of
// several kinds of chat, with any of GitHub's undocumented habits.
func newMonth(t *testing.T, seed uint64) *month {
	m := &month{rig: newRig(t, "PAGER_LATER=1m,30m"), random: rand.New(rand.NewPCG(seed, 0)), chat: stageChat, polls: seed%4 != 0}
	m.origins, m.owners = map[string]origin{}, map[messageKey]*affair{}
	m.repos = []*monthRepo{{Repo: m.repo}}
	m.disk = m.addDisk()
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
	if m.oneIn(3) {
		m.toggleChatPrivacy()
	}
	m.repos[0].hook = m.hook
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

// name returns a text that no other holds, to be written in the first repository.
func (m *month) name(what string) string { return m.nameIn(m.repos[0], what) }

// nameIn is name for any repository, or for the chat if repo is nil.
func (m *month) nameIn(repo *monthRepo, what string) string {
	m.serial++
	name := fmt.Sprintf("%s-%04d", what, m.serial)
	if repo != nil {
		m.origins[name] = origin{repo, m.serial}
	}
	return name
}

var uniqueName = regexp.MustCompile(`[A-Za-z]+-\d{4}`)

func (m *month) troubledHours() {
	for range 40 {
		pick(m, m.happenOnGitHub, m.happenOnGitHub, m.happenOnGitHub, m.happenInTheChat, m.happenInTheChat, m.happenInTheChat, m.breakSomething)()
		m.pass(pick(m, 0, 100*time.Millisecond, 2*time.Second, 2*time.Second, time.Minute))
		m.follow()
		m.watch()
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
		create := pick(m, m.newConversation, m.newConversation, m.newUpdate) // updates are silent
		for range 25 {
			create()
		}
	case m.oneIn(6):
		pick(m, m.newConversation, m.newConversation, m.newConversation, m.newRequest, m.newDeployment, m.newUpdate, m.newAdvisory)()
	case m.oneIn(8):
		pick(m, m.leak, m.withdraw)()
	case m.oneIn(3):
		pick(m, m.affairs[:3]...).happen(m)
	default:
		pick(m, m.affairs[max(0, len(m.affairs)-pick(m, 4, 100)):]...).happen(m)
	}
	m.follow()
}

func (m *month) check() {
	m.watch()
	m.checkHealth()
	m.clearTheView()
	m.follow()
	m.watch()
	m.checkBlanked()
	m.checkWithdrawn()
	m.checkTwins()
	m.checkAnswers()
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

// checkHealth wants no problem, unless a public chat keeps something from being shown.
func (m *month) checkHealth() {
	report := m.health()
	if slices.ContainsFunc(m.affairs, func(a *affair) bool { return m.withholds(a) && len(a.waiting(m)) > 0 }) {
		return
	}
	equal(m.rig, "problems", strings.Join(report.Problems, "\n"), "")
	equal(m.rig, "backlog", report.Backlog, 0)
}

// watch judges all that pager has written to the chat since it last did.
func (m *month) watch() {
	m.watchSounds()
	writes := m.telegram.Writes()
	for _, call := range writes[m.writesSeen:] {
		m.watchPrivacy(call)
		m.watchWithdrawn(call)
		m.watchOutcome(call)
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

// calls lists every write to Telegram, every call to GitHub and every webhook, for
// whoever has to find out why a month failed.
func (m *month) calls() string {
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
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:len(time.StampMilli)], b[:len(time.StampMilli)]) })
	return strings.Join(lines, "\n")
}
