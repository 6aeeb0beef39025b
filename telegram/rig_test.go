package telegram_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

const (
	host          = "telegram.test"
	forum   int64 = -1001234567890
	group   int64 = -4000000001
	private int64 = 5000000001
)

var (
	person = fakegram.User{ID: private, Name: "A person", Username: "a_person"}
	hello  = telegram.Message{Text: "hello"}
	card   = telegram.Message{Text: "card", Buttons: [][]telegram.Button{{{Label: "Done", Data: "done"}}}}
)

// rig is a client and the stand-in, with one chat of each kind, in a bubble.
type rig struct {
	*testing.T
	net    sandbox.Network
	server *fakegram.Server
	client *telegram.Client
	log    bytes.Buffer

	mu      sync.Mutex
	updates []telegram.Update
}

// withRig runs test, and then checks that the token is in no log line.
func withRig(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, server: fakegram.New(fakegram.Token)}
		conform.Telegram(t, r.server)
		r.server.AddChat(fakegram.Forum(forum))
		r.server.AddChat(fakegram.Group(group))
		r.server.AddChat(fakegram.Private(private))
		r.net.Handle(host, r.server)
		r.client = r.newClient(0)
		t.Cleanup(func() { r.wantNoToken(r.log.String()) })
		test(r)
	})
}

func (r *rig) newClient(rate int) *telegram.Client {
	return telegram.New(telegram.Config{
		Token: fakegram.Token, APIURL: "https://" + host + "/", HTTP: r.net.Client(), Rate: rate,
		Logger: slog.New(slog.NewTextHandler(&r.log, nil)),
	})
}

func (r *rig) chat(id int64) telegram.Chat { return r.client.Chat(id, telegram.PriorityUrgent) }

// send returns m as the chat shows it.
func (r *rig) send(chat int64, m telegram.Message) fakegram.Message {
	r.Helper()
	sent, err := r.chat(chat).Send(r.Context(), m)
	r.must(err)
	return r.server.Message(chat, sent.ID)
}

func (r *rig) try(chat int64, m telegram.Message) error {
	_, err := r.chat(chat).Send(r.Context(), m)
	return err
}

func (r *rig) topic(chat int64) int64 {
	r.Helper()
	id, err := r.chat(chat).CreateTopic(r.Context(), "topic")
	r.must(err)
	return id
}

// background runs f until the test ends.
func (r *rig) background(f func(context.Context)) {
	var wg sync.WaitGroup
	wg.Go(func() { f(r.Context()) })
	r.Cleanup(wg.Wait)
	synctest.Wait()
}

func (r *rig) poll(handle telegram.Handler) {
	r.background(func(ctx context.Context) { r.client.Poll(ctx, handle) })
}

// keep is a handler that stores every update.
func (r *rig) keep(_ context.Context, u telegram.Update) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.updates = append(r.updates, u)
	return nil
}

// kept returns the updates stored since it was last called, after a second for more to come.
func (r *rig) kept() []telegram.Update {
	pass(time.Second)
	r.mu.Lock()
	defer r.mu.Unlock()
	updates := r.updates
	r.updates = nil
	return updates
}

func (r *rig) wantTexts(want ...string) {
	r.Helper()
	var got []string
	for _, u := range r.kept() {
		got = append(got, u.Message.Text)
	}
	if !slices.Equal(got, want) {
		r.Errorf("handled %q, want %q", got, want)
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) wantLimit(err error) time.Time {
	r.Helper()
	limit, ok := errors.AsType[*telegram.LimitError](err)
	if !ok {
		r.Fatalf("got %v, want a LimitError", err)
	}
	return limit.Until
}

func (r *rig) wantNoToken(text string) {
	r.Helper()
	if _, secret, _ := strings.Cut(fakegram.Token, ":"); strings.Contains(text, secret) {
		r.Errorf("the token is in %q", text)
	}
}

// pass lets d go by and everything that was due in it happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}
