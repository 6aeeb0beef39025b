package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

var seeds = flag.Uint64("seeds", 4, "how many months to simulate; replay one with -run 'Month/seed_7$'")

// A month is random life on GitHub and in the chat, with everything going wrong,
// and a plain model of what should be in the chat at its end.
type month struct {
	*rig
	random    *rand.Rand
	threads   []*modelThread
	workflows map[string]*modelWorkflow
	words     int // every comment has its own number
	lostSends int
	mends     []func()
}

// A modelThread needs someone if it is open, an outsider has the last word, and
// nobody has ignored it or pressed Done on a card that showed that word.
type modelThread struct {
	*fakehub.Issue
	title   string
	done    int // the word that Done covers, or -1
	ignored bool
	laters  int
}

// A modelWorkflow needs someone if the newest attempt that passed or failed, failed.
type modelWorkflow struct {
	runs    []*fakehub.Run
	decided [2]int // that attempt's run and number
	red     bool
	reruns  int // presses of Rerun
}

func pick[T any](m *month, from ...T) T { return from[m.random.IntN(len(from))] }

func (m *month) word() string {
	m.words++
	return fmt.Sprint("word ", m.words)
}

var wordNumber = regexp.MustCompile(`word (\d+)`)

// numberIn is zero for a text with no word, such as an opening.
func numberIn(text string) (n int) {
	if match := wordNumber.FindStringSubmatch(text); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

func (th *modelThread) needsSomeone() bool {
	state, last := th.State(), fakehub.Comment{Author: "visitor"}
	for _, c := range state.Comments {
		if c.Author != "stale[bot]" {
			last = c
		}
	}
	return !state.Closed && last.Author == "visitor" && numberIn(last.Body) > th.done && !th.ignored
}

func (m *month) happenOnGitHub() {
	if len(m.threads) == 0 || m.random.IntN(8) == 0 {
		th := &modelThread{title: fmt.Sprint("Thread ", len(m.threads), "."), done: -1}
		if m.random.IntN(2) == 0 {
			th.Issue = m.repo.OpenIssue("visitor", th.title, "")
		} else {
			th.Issue = m.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: th.title}).Issue
		}
		m.threads = append(m.threads, th)
		return
	}
	switch th, roll := pick(m, m.threads...), m.random.IntN(10); {
	case roll < 3:
		m.runWorkflow()
	case th.State().Closed:
		if th.Reopen("visitor"); !th.State().Closed {
			th.Comment("visitor", m.word())
		}
	case roll < 8:
		th.Comment(pick(m, "visitor", "visitor", "maintainer", "stale[bot]"), m.word())
	default:
		th.Close(pick(m, "visitor", "maintainer"))
	}
}

func (m *month) runWorkflow() {
	name := pick(m, "Test", "Lint")
	w := m.workflows[name]
	running := slices.IndexFunc(w.runs, func(run *fakehub.Run) bool { return run.State().Status != "completed" })
	if running < 0 || m.random.IntN(3) == 0 {
		w.runs = append(w.runs, m.repo.StartRun(fakehub.RunSpec{Workflow: name}))
		running = len(w.runs) - 1
	}
	if m.random.IntN(4) == 0 {
		return
	}
	conclusion, attempt := pick(m, "success", "failure", "failure", "cancelled"), [2]int{running, w.runs[running].State().Attempt}
	w.runs[running].Finish(conclusion)
	if conclusion != "cancelled" && slices.Compare(attempt[:], w.decided[:]) > 0 {
		w.decided, w.red = attempt, conclusion == "failure"
	}
}

// happenInTheChat presses any button that there is, live or not.
func (m *month) happenInTheChat() {
	cards := m.cards()
	if len(cards) == 0 {
		return
	}
	card := pick(m, cards...)
	var th *modelThread
	if i := slices.IndexFunc(m.threads, func(th *modelThread) bool { return strings.Contains(card.Text, th.title) }); i >= 0 {
		th = m.threads[i]
	}
	if roll := m.random.IntN(20); th != nil && roll == 0 {
		// pager cannot know of a deletion until the next change.
		if card.Topic != 0 && m.random.IntN(2) == 0 {
			m.telegram.DeleteTopic(stageChat, card.Topic)
		} else {
			m.telegram.DeleteMessage(stageChat, card.ID)
		}
		th.Edit("maintainer", th.title+" "+strconv.Itoa(int(card.ID)), "")
		return
	} else if th != nil && roll < 3 {
		m.telegram.Reply(m.person, card, fmt.Sprint("reply ", card.ID, " ", m.random.Int()))
		return
	}
	button := pick(m, slices.Concat(card.Buttons...)...)
	_, words, _ := strings.Cut(button.Label, " ")
	if button.Data == "" || words == "Approve" || th == nil && (words == "Done" || words == "Ignore") {
		return
	}
	answer, err := m.telegram.WaitAnswer(m.t.Context(), m.telegram.PressData(m.person, card, button.Data))
	m.must(err)
	switch taken := answer.Text == ""; {
	case th == nil:
		for name, w := range m.workflows {
			w.reruns += times(words == "Rerun" && strings.Contains(card.Text, name+" on main") && strings.Contains(answer.Text, "rerun"))
		}
	case words == "Done" && taken:
		th.done = numberIn(card.Text)
	case words == "Ignore" && taken:
		th.done, th.ignored = -1, true
	case words == "Undo" && taken:
		th.done, th.ignored = -1, false
	case strings.HasPrefix(answer.Text, "Back on"):
		th.done = -1
		th.laters++
	}
}

func (m *month) breakSomething() {
	telegram := func(effect fakegram.Effect, methods ...string) {
		fault := fakegram.Fault{Method: pick(m, methods...), Times: 1 + m.random.IntN(4), Effect: effect}
		m.mends = append(m.mends, m.telegram.Inject(fault))
	}
	writes := []string{"sendMessage", "sendMessage", "editMessageText", "deleteMessage", "createForumTopic", "editForumTopic", "getChat"}
	pick(m,
		func() {
			telegram(pick(m, fakegram.BadGateway(), fakegram.Hang(), fakegram.Flood(20*time.Second), slow(5*time.Second),
				fakegram.Refuse(400, "Bad Request: something new"), fakegram.Refuse(403, "Forbidden: bot was kicked from the supergroup chat")), writes...)
		},
		func() {
			telegram(fakegram.Refuse(400, "Bad Request: "+pick(m, "can't parse entities: x", "BUTTON_URL_INVALID", "message thread not found",
				"TOPIC_CLOSED", "message is too long")), "sendMessage")
		},
		func() {
			telegram(fakegram.Refuse(400, "Bad Request: not enough rights to create a topic"), "createForumTopic")
		},
		func() { telegram(fakegram.Refuse(400, "Bad Request: message can't be deleted"), "deleteMessage") },
		func() { telegram(fakegram.LoseAnswer(), writes[2:]...) },
		func() {
			m.lostSends++
			m.mends = append(m.mends, m.telegram.Inject(fakegram.Fault{Method: "sendMessage", Times: 1, Effect: fakegram.LoseAnswer()}))
		},
		func() {
			m.mends = append(m.mends, m.github.Inject(fakehub.Fault{
				Method: pick(m, "", "GET", "POST", "PUT", "PATCH"), Times: 1 + m.random.IntN(4), After: m.random.IntN(3) == 0,
				Reply: pick(m, fakehub.BadGateway, fakehub.Hang, fakehub.Disconnect, fakehub.SecondaryLimit(403, time.Minute),
					fakehub.PrimaryLimit(429, time.Now().Add(5*time.Minute))),
			}))
		},
		func() { m.hook.SetMode(pick(m, fakehub.Hold, fakehub.Drop, fakehub.Deliver, fakehub.Deliver)) },
		m.releaseShuffled,
		func() { m.hook.Send(pick(m, m.hook.Deliveries()...).Webhook) },
		func() { m.happenOnGitHub(); m.away(0) },
		func() { m.away(time.Duration(m.random.IntN(600)) * time.Second) },
	)()
}

func (m *month) releaseShuffled() {
	held := m.hook.TakeHeld()
	m.random.Shuffle(len(held), func(i, j int) { held[i], held[j] = held[j], held[i] })
	for _, w := range held {
		m.hook.Send(w)
	}
}

// calm ends all trouble, and gives pager time.
func (m *month) calm(d time.Duration) {
	for _, mend := range m.mends {
		mend()
	}
	m.mends = nil
	m.hook.SetMode(fakehub.Deliver)
	m.releaseShuffled()
	m.pass(d)
}

func (m *month) check() {
	for _, th := range m.threads {
		equal(m.rig, "live cards of "+th.title, m.liveCards(th.title), times(th.needsSomeone()))
		bodies, calls := map[string]bool{}, 1
		for _, c := range th.State().Comments {
			text, _, _ := strings.Cut(c.Body, "\n")
			equal(m.rig, text+" was posted before", bodies[text], false)
			bodies[text], calls = true, calls+2*times(c.Author == "visitor") // a comment, and perhaps a reopening
		}
		sounds := 0
		for _, message := range m.telegram.Messages(stageChat) {
			sounds += times(message.From.Bot && !message.Silent && regexp.MustCompile(fmt.Sprintf(`acme/shop#%d\b`, th.Number())).MatchString(message.Text))
		}
		if sounds > calls+th.laters+m.lostSends {
			m.t.Errorf("%s sounded %d times for %d calls, %d Laters and %d lost answers", th.title, sounds, calls, th.laters, m.lostSends)
		}
	}
	for name, w := range m.workflows {
		equal(m.rig, "live cards of "+name, m.liveCards(name+" on main"), times(w.red))
		for _, run := range w.runs {
			w.reruns -= run.State().Attempt - 1
		}
		equal(m.rig, name+" was run again more often than asked", w.reruns < 0, false)
	}
	equal(m.rig, "problems", strings.Join(m.health().Problems, "\n"), "")
	equal(m.rig, "backlog", m.health().Backlog, 0)
}

func TestAfterAMonthOfTroubleTheChatEqualsTheTruth(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			polling := []string{unpolled, "PAGER_GITHUB_POLL="}[seed%2]
			play(t, func(r *rig) {
				m := &month{rig: r, random: rand.New(rand.NewPCG(seed, 0)), workflows: map[string]*modelWorkflow{"Test": {}, "Lint": {}}}
				for range 15 { // pager is up for a part of every other day
					for range 30 {
						pick(m, m.happenOnGitHub, m.happenOnGitHub, m.happenInTheChat, m.happenInTheChat, m.happenInTheChat, m.breakSomething)()
						m.pass(pick(m, 0, 100*time.Millisecond, 2*time.Second, 2*time.Second, time.Minute))
					}
					m.calm(40 * time.Minute)
					m.happenOnGitHub()
					m.down()
					for range 3 {
						m.pass(16 * time.Hour)
						m.happenOnGitHub()
					}
					m.up()
				}
				m.calm(3 * time.Hour)
				for _, card := range m.cards() { // leave no question open
					if label(card, "Cancel") != "Cancel" {
						m.press(card, "Cancel")
					}
				}
				m.settle()
				m.check()
			}, "PAGER_LATER=1m,2h", polling)
		})
	}
}

func TestUnderASteadyLoadTheRecordsAndGoroutinesLevelOff(t *testing.T) {
	play(t, func(r *rig) {
		level := func() (size, goroutines int) {
			for range 20 {
				r.repo.OpenIssue("visitor", "A bug", "").Comment("maintainer", "Thanks")
				r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"}).Merge("maintainer")
				r.pass(10 * time.Minute)
				r.away(2 * day)
			}
			r.pass(time.Hour)
			var backup bytes.Buffer
			r.must(r.pager.records.Backup(&backup))
			return backup.Len(), runtime.NumGoroutine()
		}
		size, goroutines := level()
		level()
		if sizeNow, goroutinesNow := level(); sizeNow > size*11/10 || goroutinesNow > goroutines+2 {
			t.Errorf("from day 40 to day 120: %d to %d bytes, %d to %d goroutines", size, sizeNow, goroutines, goroutinesNow)
		}
	})
}
