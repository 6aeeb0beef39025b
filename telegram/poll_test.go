package telegram_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

var errDiskFull = errors.New("disk full")

func (r *rig) say(texts ...string) {
	for _, text := range texts {
		r.server.Say(person, forum, 0, text)
	}
}

// bothModes runs test with a function that starts taking updates, once by poll and once by webhook.
func bothModes(t *testing.T, test func(r *rig, start func(telegram.Handler))) {
	t.Run("poll", func(t *testing.T) { withRig(t, func(r *rig) { test(r, r.poll) }) })
	t.Run("webhook", func(t *testing.T) { withRig(t, func(r *rig) { test(r, r.listen) }) })
}

func TestUpdateIsConfirmedOnlyOnceStored(t *testing.T) {
	bothModes(t, func(r *rig, start func(telegram.Handler)) {
		var diskHasSpace atomic.Bool
		r.say("one", "two", "three")
		start(func(ctx context.Context, u telegram.Update) error {
			if u.Message.Text == "two" && !diskHasSpace.Load() {
				return errDiskFull
			}
			return r.keep(ctx, u)
		})
		pass(time.Minute)
		r.wantTexts("one")
		if r.server.Pending() != 2 {
			r.Errorf("%d pending, want 2", r.server.Pending())
		}
		diskHasSpace.Store(true)
		pass(2 * time.Minute)
		r.wantTexts("two", "three")
		if r.server.Pending() != 0 {
			r.Errorf("%d still pending", r.server.Pending())
		}
	})
}

func TestBadUpdateIsLoggedAndPassed(t *testing.T) {
	bothModes(t, func(r *rig, start func(telegram.Handler)) {
		r.must(r.server.RestartUpdateIDs(71))
		r.server.SendUpdate("message", `{"message_id":"not a number"}`)
		r.say("panic")
		r.server.SendUpdate("some_new_kind", `{}`)
		r.say("fine")
		start(func(ctx context.Context, u telegram.Update) error {
			if u.Message.Text == "panic" {
				panic(fakegram.Token)
			}
			return r.keep(ctx, u)
		})
		r.wantTexts("fine")
		log := r.log.String()
		if !strings.Contains(log, "update=71") || !strings.Contains(log, "update=72") || r.server.Pending() != 0 {
			r.Errorf("%d pending; log:\n%s", r.server.Pending(), log)
		}
	})
}

func TestPollFollowsIDsThatRestartLower(t *testing.T) {
	withRig(t, func(r *rig) {
		r.must(r.server.RestartUpdateIDs(100))
		r.poll(r.keep)
		r.say("first")
		r.wantTexts("first")

		r.must(r.server.RestartUpdateIDs(50))
		r.say("while polling")
		r.wantTexts("while polling")

		// An offset kept until now would confirm this one unseen.
		pass(time.Minute)
		r.net.Down(host)
		pass(time.Minute)
		r.must(r.server.RestartUpdateIDs(45))
		r.say("between polls")
		r.net.Up(host)
		pass(5 * time.Second)
		r.wantTexts("between polls")
	})
}

func TestPollOutlastsAnOutageAndReportsIt(t *testing.T) {
	withRig(t, func(r *rig) {
		endOutage := r.server.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
		began := time.Now()
		r.poll(r.keep)
		pass(10 * time.Minute)
		if s := r.client.Diagnostics(); !errors.Is(s.PollError, telegram.ErrUnavailable) || !s.PollFailingSince.Equal(began) {
			r.Errorf("during the outage: %+v", s)
		}
		if calls, lines := len(r.server.Calls()), strings.Count(r.log.String(), "\n"); calls > 130 || lines != 1 {
			r.Errorf("%d calls and %d log lines in ten minutes", calls, lines)
		}
		endOutage()
		pass(5 * time.Second)
		if s := r.client.Diagnostics(); s.PollError != nil || !s.PollFailingSince.IsZero() {
			r.Errorf("five seconds after it: %+v", s)
		}
	})
}

func TestPollGivesUpOnAHungRequest(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Inject(fakegram.Fault{Times: 1, Effect: fakegram.Hang()})
		r.poll(r.keep)
		r.say("hello")
		pass(45 * time.Second)
		r.wantTexts("hello")
	})
}

func TestPollObeysRetryAfter(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Inject(fakegram.Fault{Times: 1, Effect: fakegram.Flood(20 * time.Second)})
		r.poll(r.keep)
		pass(20 * time.Second)
		if calls := r.server.Calls(); len(calls) < 2 || calls[1].At.Sub(calls[0].At) != 20*time.Second {
			r.Errorf("calls = %+v", calls)
		}
	})
}

func TestConflictShowsInDiagnostics(t *testing.T) {
	for name, startOther := range map[string]func(*rig){
		"second poller": func(r *rig) { r.background(func(ctx context.Context) { r.newClient(0).Poll(ctx, r.keep) }) },
		"webhook":       func(r *rig) { r.must(r.client.SetWebhook(r.Context(), webhookURL, secret)) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.poll(r.keep)
				began := time.Now()
				startOther(r)
				pass(time.Minute)
				if s := r.client.Diagnostics(); !errors.Is(s.PollError, telegram.ErrConflict) || !s.PollFailingSince.Equal(began) {
					r.Errorf("status = %+v", s)
				}
			})
		})
	}
}

func TestPollDoesNotSpinOnAServerThatNeverWaits(t *testing.T) {
	for _, batch := range []string{`[]`, `[{"update_id":1}]`, `["no id"]`} {
		withRig(t, func(r *rig) {
			var calls atomic.Int32
			r.net.Handle(host, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				calls.Add(1)
				_, _ = io.WriteString(w, `{"ok":true,"result":`+batch+`}`)
			}))
			r.poll(r.keep)
			pass(10 * time.Second)
			if calls.Load() > 45 {
				r.Errorf("%s: %d polls in ten seconds", batch, calls.Load())
			}
		})
	}
}
