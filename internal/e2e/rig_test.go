package e2e

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// A rig is a running stage in a synctest bubble, where days pass at once.
type rig struct {
	*stage
	t    *testing.T
	dir  string
	hook *fakehub.Hook
	logs *logBuffer
}

// play runs a test against a pager that has just started, with a hook on its
// repository. Each setting is a PAGER_ variable, or else a piece of pager.toml.
// Rate limits are off on both sides unless a setting is [paced].
func play(t *testing.T, test func(r *rig), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, settings...)
		r.up()
		r.hook = r.repo.AddHook(stageHook())
		r.pass(time.Second)
		test(r)
	})
}

// paced leaves pager its built-in pacing, against a Telegram that enforces its limits.
const paced = "PAGER_TELEGRAM_RATE="

// unpolled is for tests of what polling would cover up.
const unpolled = "PAGER_GITHUB_POLL=off"

// newRig returns a rig whose pager has not been started. Call it in a bubble.
func newRig(t *testing.T, settings ...string) *rig {
	r := &rig{t: t, dir: t.TempDir(), logs: &logBuffer{}}
	r.stage = newStage(r.dir, slog.New(slog.NewTextHandler(r.logs, nil)), "PAGER_TELEGRAM_RATE=100000", "PAGER_TIMEZONE=UTC", chosenBackend(t))
	r.telegram.SetLimits(slices.Contains(settings, paced))
	conform.Telegram(t, r.telegram)
	conform.GitHub(t, r.github)
	r.configure(settings...)
	t.Cleanup(func() {
		r.down()
		if t.Failed() {
			t.Logf("the chat:\n%s\nthe log:\n%s", r.transcript(), r.logs)
		}
	})
	return r
}

// configure adds variables, and replaces pager.toml.
func (r *rig) configure(settings ...string) {
	var file []string
	for _, s := range settings {
		if strings.HasPrefix(s, "PAGER_") {
			r.Environ = append(r.Environ, s)
		} else {
			file = append(file, s)
		}
	}
	r.must(os.WriteFile(filepath.Join(r.dir, "pager.toml"), []byte(strings.Join(file, "\n")), 0o600))
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) up() {
	r.t.Helper()
	r.must(r.Start(context.Background()))
	synctest.Wait()
}

func (r *rig) down() {
	r.t.Helper()
	r.must(r.Stop())
}

// pass lets time go by, and pager come to rest.
func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

const day = 24 * time.Hour

// away has pager down for a time, which is quicker than letting it poll through it.
func (r *rig) away(d time.Duration) {
	r.t.Helper()
	r.down()
	r.pass(d)
	r.up()
	r.settle()
}

// settle lets pager do all that it does without waiting for a retry or a run of the schedule.
func (r *rig) settle() { r.pass(time.Second) }

// card returns the one card that holds all the texts, once pager has settled.
func (r *rig) card(texts ...string) fakegram.Message {
	r.t.Helper()
	r.settle()
	cards := r.cards(texts...)
	if len(cards) != 1 {
		r.t.Fatalf("%d cards hold %q, want 1", len(cards), texts)
	}
	return cards[0]
}

// noCard fails if a card holds all the texts, once pager has settled.
func (r *rig) noCard(texts ...string) {
	r.t.Helper()
	r.settle()
	if cards := r.cards(texts...); len(cards) > 0 {
		r.t.Fatalf("a card holds %q, want none:\n%s", texts, cards[0].Text)
	}
}

// now returns a message as it is once pager has settled.
func (r *rig) now(m fakegram.Message) fakegram.Message {
	r.settle()
	return r.telegram.Message(m.Chat, m.ID)
}

// press presses each of a card's buttons in turn, by the words after their
// emoji, and returns the last answer.
func (r *rig) press(card fakegram.Message, buttons ...string) fakegram.Answer {
	r.t.Helper()
	return r.pressAs(r.person, card, buttons...)
}

func (r *rig) pressAs(who fakegram.User, card fakegram.Message, buttons ...string) (answer fakegram.Answer) {
	r.t.Helper()
	for _, words := range buttons {
		id, err := r.telegram.Press(who, card, label(r.now(card), words))
		r.must(err)
		answer = r.answer(id)
	}
	return answer
}

// pressStale presses a button as the snapshot has it, whatever the card shows now.
func (r *rig) pressStale(snapshot fakegram.Message, words string) fakegram.Answer {
	r.t.Helper()
	button, ok := snapshot.Button(label(snapshot, words))
	if !ok {
		r.t.Fatalf("no %s among %q", words, snapshot.Labels())
	}
	return r.answer(r.telegram.PressData(r.person, snapshot, button.Data))
}

// answer returns a press's answer, which must come within a second.
func (r *rig) answer(press string) fakegram.Answer {
	r.t.Helper()
	answer, err := r.telegram.WaitAnswer(context.Background(), press)
	if r.must(err); answer.After > time.Second {
		r.t.Errorf("a press was answered after %v, want within a second", answer.After)
	}
	synctest.Wait()
	return answer
}

// says fails unless text holds all the parts.
func (r *rig) says(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// offers fails unless a card has exactly these buttons now, by the words after their emoji.
func (r *rig) offers(card fakegram.Message, want ...string) {
	r.t.Helper()
	var got []string
	for _, l := range r.now(card).Labels() {
		_, words, _ := strings.Cut(l, " ")
		got = append(got, words)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the card has the buttons %q, want %q", got, want)
	}
}

// sounds counts the messages that pager has sent to the main chat with a sound.
func (r *rig) sounds() (n int) {
	r.settle()
	for _, m := range r.telegram.Messages(stageChat) {
		if m.From.Bot && !m.Silent {
			n++
		}
	}
	return n
}

// topic returns the topic that a message is in.
func (r *rig) topic(m fakegram.Message) fakegram.Topic {
	r.settle()
	topics := r.telegram.Topics(m.Chat)
	if i := slices.IndexFunc(topics, func(t fakegram.Topic) bool { return t.ID == m.Topic }); i >= 0 {
		return topics[i]
	}
	return fakegram.Topic{}
}

func (r *rig) health() health.Report {
	r.t.Helper()
	report, err := health.Fetch(context.Background(), r.network.Client(), "http://"+pagerHost, r.Pager.Config.Health.Token.Reveal())
	r.must(err)
	return report
}

func (r *rig) issueID(issue *fakehub.Issue) item.ID {
	return item.ThreadID(item.KindIssue, r.repo.ID(), issue.Number())
}

func (r *rig) record(id item.ID) records.Record {
	r.t.Helper()
	rec, err := r.Pager.Records.Load(id)
	r.must(err)
	return rec
}

// refuse has Telegram refuse the calls of a method that hold a text, until mend is called.
func (r *rig) refuse(method, text, description string) (mend func()) {
	return r.telegram.Inject(fakegram.Fault{Method: method, When: holding(text), Effect: fakegram.Refuse(400, "Bad Request: "+description)})
}

func holding(text string) func(fakegram.Params) bool {
	return func(p fakegram.Params) bool { return strings.Contains(fmt.Sprint(p), text) }
}

// transcript draws every message that is in the main chat.
func (r *rig) transcript() string {
	var b strings.Builder
	for _, m := range r.telegram.Shown(stageChat) {
		b.WriteString(draw(m))
	}
	return b.String()
}

func draw(m fakegram.Message) string {
	text := m.Text + "\n"
	for _, row := range m.Buttons {
		for _, b := range row {
			text += "[" + b.Label + "]"
		}
		text += "\n"
	}
	return text + "\n"
}

// equal fails unless got is want.
func equal[T comparable](r *rig, what string, got, want T) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// A logBuffer can be read while pager writes to it.
type logBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.String()
}

// slow has Telegram take its time over a call.
func slow(d time.Duration) fakegram.Effect {
	return fakegram.After(func(context.Context) { time.Sleep(d) })
}

// soundsDuring counts the messages with a sound that follow from do within an hour.
func (r *rig) soundsDuring(do func()) int {
	before := r.sounds()
	do()
	r.pass(time.Hour)
	return r.sounds() - before
}

// openItems counts the cards that hold a text and wait for someone.
func (r *rig) openItems(text string) (n int) {
	r.settle()
	for _, card := range r.cards(text) {
		if _, ok := card.Button(label(card, "Done")); ok {
			n++
		}
	}
	return n
}
