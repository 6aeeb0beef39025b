package e2e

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

var teamSeeds = flag.Uint64("team-seeds", 3, "how many months of a team to simulate")

func TestThroughAMonthOfFaultsEachTurnWaitsForItsPersonAndDisturbsNoOther(t *testing.T) {
	t.Parallel()
	for seed := range *teamSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				m := newTeamMonth(t, seed)
				for range 10 {
					m.runWithFaults()
					m.endFaults()
					m.checkOnCall()
					m.check()
					if t.Failed() {
						t.Logf("what happened:\n%s\nthe calls:\n%s", strings.Join(m.events, "\n"), m.faults.callLog())
						return
					}
					m.snoozeSome()
					m.restartAfter(3 * day)
				}
				m.checkAdminSeesNothingPersonal()
			})
		})
	}
}

// A teamMonth is a [month] for a team of four, with rules, two groups and threads in other
// people's repositories. Each thread has a [turnsModel].
type teamMonth struct {
	*rig
	faults *month // for its faults, its random numbers and its unique texts

	elsewhere map[string]*fakehub.Repo // by the one person whose token can see it
	threads   []*teamThread
	events    []string
	onCall    monthOnCall

	writesSeen int
}

// A member is one of the team.
type member struct {
	login     string
	user      fakegram.User
	hasBot    bool // they have started it
	inBackend bool
}

var monthTeam = []member{
	{login: "maintainer", user: fakegram.User{ID: maintainerID, Name: "Maintainer"}, hasBot: true, inBackend: true},
	{login: "reviewer", user: reviewer, hasBot: true, inBackend: true},
	{login: "teammate", user: teammate, hasBot: true},
	{login: "tester", user: fakegram.User{ID: 1004, Name: "Tester"}, inBackend: true},
}

// reviewTeam is the members of the GitHub team acme/reviewers.
var reviewTeam = []string{"reviewer", "tester"}

func isInTeam(login string) bool {
	return slices.ContainsFunc(monthTeam, func(p member) bool { return p.login == login })
}

// teamSettings has a token for the reviewer that may read notifications, and one for the
// teammate that must search.
var teamSettings = fmt.Sprintf(`
later = "1h"
people = [
  { telegram = 1001, github = "maintainer" },
  { telegram = 1002, github = "reviewer", token = "reviewer-token", teams = ["acme/reviewers"] },
  { telegram = 1003, github = "teammate", token = "teammate-token" },
  { telegram = 1004, github = "tester", teams = ["acme/reviewers"] },
]
rules = [
  { reason = "checks", action = "drop" },
  { reason = "ready", action = "drop" },
  { label = "backend", chat = %d },
  { label = "chore", action = "silent" },
]`, backendChat)

// newTeamMonth starts a pager that has webhooks, polls, or both, as the seed chooses. One that
// does not poll follows nobody elsewhere.
func newTeamMonth(t *testing.T, seed uint64) *teamMonth {
	r := newRig(t, append(monthRotation(), dashboardOn)...)
	m := &teamMonth{rig: r, elsewhere: map[string]*fakehub.Repo{}}
	m.faults = &month{rig: r, random: rand.New(rand.NewPCG(seed, 1)), chat: mainChat, polls: seed%3 != 0}
	m.onCall.random = rand.New(rand.NewPCG(seed, 2))
	switch seed % 3 {
	case 0:
		m.configure(pollingOff)
		m.hook = m.repo.AddHook(hookConfig())
	case 1:
		m.configure(pollingOn)
		m.hook = m.repo.AddHook(hookConfig())
	case 2:
		m.configure("PAGER_GITHUB_WEBHOOK_SECRET=", "PAGER_GITHUB_REPOS=acme/shop", "PAGER_GITHUB_POLL=2m")
	}
	m.configure(teamSettings)
	m.makeClassic("reviewer-token", "reviewer")
	m.github.AddToken(fakehub.Token{Value: "teammate-token", Login: "teammate"})
	m.telegram.AddChat(fakegram.Forum(backendChat))
	for _, person := range monthTeam {
		m.telegram.Join(mainChat, person.user)
		if person.inBackend {
			m.telegram.Join(backendChat, person.user)
		}
		if person.login != "maintainer" {
			m.repo.SetRole(person.login, fakehub.Member)
		}
	}
	for _, login := range reviewTeam {
		m.github.AddTeamMember("acme/reviewers", login)
	}
	m.start()
	m.startBots()
	m.advance(time.Minute)
	if m.faults.polls {
		m.follow(monthTeam[1])
		m.follow(monthTeam[2])
	}
	m.repo.OpenIssue("maintainer", "Roadmap", "") // pager learns of a hook from its first delivery
	m.advance(5 * time.Minute)
	return m
}

func (m *teamMonth) startBots() {
	for _, person := range monthTeam {
		if person.hasBot {
			m.telegram.Start(person.user)
		}
	}
}

func (m *teamMonth) follow(person member) {
	repo := m.github.AddRepo("client/hush-"+person.login, fakehub.Settings{Private: true})
	repo.SetRole(person.login, fakehub.Collaborator)
	m.elsewhere[person.login] = repo
	m.wantText(m.tellBot(person.user, "/follow"), "now follows you")
}

// runWithFaults takes 40 random steps, each on GitHub or a fault.
func (m *teamMonth) runWithFaults() {
	f := m.faults
	restart := func() { m.restartAfter(pick(f, 0, 5*time.Minute)) }
	for range 40 {
		if f.oneIn(6) {
			pick(f, f.breakTelegram, f.breakGitHub, f.breakHook, f.breakHook, restart)()
		} else {
			m.actOnGitHub()
		}
		m.actOnCall()
		m.advance(pick(f, 2*time.Second, 2*time.Second, time.Minute)) // the model knows no two acts in one second
	}
}

// endFaults also has people start the bot again, since a refusal can look as if they had blocked it.
func (m *teamMonth) endFaults() {
	m.faults.fixes = append(m.faults.fixes, m.startBots)
	m.faults.endFaults()
}

// snoozeSome has people press Done, Later or Ignore on some of their turns. Call it only while
// the chat matches the model.
func (m *teamMonth) snoozeSome() {
	for _, thread := range m.threads {
		person := pick(m.faults, monthTeam...)
		model := thread.model
		if !model.has(person.login, turnWaits) || !thread.mayBeSeenBy(person) || model.ignoring[anyone] {
			continue
		}
		button := pick(m.faults, "Done", "Done", "Later", "Ignore")
		m.note(thread, person.login, "presses", button)
		card := m.waitingCards(thread)[0]
		m.pressAs(person.user, card, button)
		switch button {
		case "Done":
			model.pressedDone(person.login)
		case "Later":
			model.pressedLater(person.login)
		case "Ignore":
			model.pressedIgnore(person.login)
		}
	}
	m.waitIdle()
}

// note records an event, for whoever has to find out why a month failed.
func (m *teamMonth) note(thread *teamThread, words ...any) {
	m.events = append(m.events, fmt.Sprint(time.Now().UTC().Format(time.StampMilli), " ", thread.title, " ", words))
}
