package telegram_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

// sendUntilLimited sends until the client refuses, and returns how many went out.
func (r *rig) sendUntilLimited(chat telegram.Chat) (sent int, until time.Time) {
	r.Helper()
	for ; sent < 1000; sent++ {
		if _, err := chat.Send(r.Context(), hello); err != nil {
			return sent, r.wantLimit(err)
		}
	}
	r.Fatal("no limit")
	return
}

func TestEachPriorityFillsItsShareOfTheWindow(t *testing.T) {
	for _, tc := range []struct {
		rate int
		chat int64
		want [3]int
	}{
		{0, forum, [3]int{14, 17, 20}},
		{100, private, [3]int{70, 85, 100}},
		{1, forum, [3]int{1, 1, 1}},
	} {
		withRig(t, func(r *rig) {
			r.server.SetLimits(tc.rate == 0)
			client := r.newClient(tc.rate)
			total := 0
			for p, want := range tc.want {
				chat := client.Chat(tc.chat, telegram.Priority(p))
				sent, _ := r.sendUntilLimited(chat)
				total += sent
				if total != want || chat.PerMinute() != want || len(r.server.Calls()) != want {
					r.Errorf("rate %d, priority %d: %d sent in %d calls, PerMinute %d; want %d",
						tc.rate, p, total, len(r.server.Calls()), chat.PerMinute(), want)
				}
			}
		})
	}
}

func TestUntilIsWhenASlotIsFree(t *testing.T) {
	withRig(t, func(r *rig) {
		r.sendUntilLimited(r.chat(forum))
		normal := r.client.Chat(forum, telegram.PriorityNormal)
		_, until := r.sendUntilLimited(normal)
		time.Sleep(time.Until(until) - time.Millisecond)
		if sent, _ := r.sendUntilLimited(normal); sent != 0 {
			r.Errorf("%d went out early", sent)
		}
		time.Sleep(time.Millisecond)
		if sent, _ := r.sendUntilLimited(normal); sent == 0 {
			r.Error("no free slot at the promised time")
		}
	})
}

func TestEveryKindOfWriteCounts(t *testing.T) {
	withRig(t, func(r *rig) {
		r.client = r.newClient(6)
		chat, ctx := r.chat(forum), r.Context()
		topic, id := r.topic(forum), r.send(forum, card).ID
		r.must(chat.Edit(ctx, id, card))
		r.must(chat.RemoveButtons(ctx, id))
		r.must(chat.React(ctx, id, "👀"))
		r.must(chat.RenameTopic(ctx, topic, "x"))
		r.wantLimit(chat.Delete(ctx, id))
		_, err := chat.Info(ctx)
		r.must(err)
	})
}

// sendForTenMinutes sends to the forum for ten minutes, as fast as the client allows, over
// a network that delays each call by up to three seconds.
func (r *rig) sendForTenMinutes(writers int) {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	r.net.Handle(host, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		delay := time.Duration(random.Int64N(int64(3 * time.Second)))
		mu.Unlock()
		time.Sleep(delay)
		r.server.ServeHTTP(w, req)
	}))
	end := time.Now().Add(10 * time.Minute)
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			for time.Now().Before(end) {
				if limit, ok := errors.AsType[*telegram.LimitError](r.try(forum, hello)); ok {
					time.Sleep(time.Until(limit.Until))
				}
			}
		})
	}
	wg.Wait()
	if shown := len(r.server.Shown(forum)); shown < 180 {
		r.Errorf("only %d messages in ten minutes", shown)
	}
}

func TestOneWriterIsNeverFloodedWhateverTheDelay(t *testing.T) {
	withRig(t, func(r *rig) {
		r.sendForTenMinutes(1)
		if r.server.Floods() != 0 {
			r.Errorf("%d floods", r.server.Floods())
		}
	})
}

func TestGroupNeverSees21InAMinuteFromManyWriters(t *testing.T) {
	withRig(t, func(r *rig) {
		r.sendForTenMinutes(3)
		writes := r.server.Writes()
		for i, last := range writes[20:] {
			if span := last.At.Sub(writes[i].At); span <= time.Minute {
				r.Fatalf("21 writes arrived within %v", span)
			}
		}
	})
}

func TestPrivateChatGetsOneWriteASecond(t *testing.T) {
	withRig(t, func(r *rig) {
		start := time.Now()
		for range 100 {
			r.send(private, hello)
		}
		if took, fit := time.Since(start), r.chat(private).PerMinute(); took != 99*time.Second || fit != 60 {
			r.Errorf("100 writes took %v; PerMinute = %d", took, fit)
		}
	})
}

func TestManyChatsShareThirtyWritesASecond(t *testing.T) {
	withRig(t, func(r *rig) {
		var wg sync.WaitGroup
		for id := int64(1); id <= 90; id++ {
			r.server.AddChat(fakegram.Private(id))
			wg.Go(func() {
				if err := r.try(id, hello); err != nil {
					r.Error(err)
				}
			})
		}
		wg.Wait()
	})
}

func TestNoWriteWaitsOverFiveSecondsForItsTurn(t *testing.T) {
	withRig(t, func(r *rig) {
		start := time.Now()
		var wg sync.WaitGroup
		for range 50 {
			wg.Go(func() { _ = r.try(private, hello) })
		}
		wg.Wait()
		if took, calls := time.Since(start), len(r.server.Calls()); took != 5*time.Second || calls != 6 {
			r.Errorf("%d calls in %v", calls, took)
		}
	})
}

func TestRetryAfterHoldsThatChatOnly(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.Inject(fakegram.Fault{Times: 1, Effect: fakegram.Flood(40 * time.Second)})
		want := time.Now().Add(40 * time.Second)
		for range 2 {
			if until := r.wantLimit(r.try(forum, hello)); !until.Equal(want) {
				r.Errorf("Until = %v, want %v", until, want)
			}
		}
		if calls := len(r.server.Calls()); calls != 1 {
			r.Errorf("%d calls", calls)
		}
		r.send(group, hello)
		time.Sleep(time.Until(want))
		r.send(forum, hello)
	})
}

func TestRetryAfterStopsAWriteThatWasAwaitingItsTurn(t *testing.T) {
	withRig(t, func(r *rig) {
		r.send(forum, hello)
		r.server.Inject(fakegram.Fault{Times: 1, Effect: fakegram.Flood(time.Minute)})
		r.background(func(context.Context) { _ = r.try(forum, hello) })
		r.wantLimit(r.try(forum, hello))
	})
}

func TestAbandonedWriteIsNotMadeAndFreesItsSlot(t *testing.T) {
	withRig(t, func(r *rig) {
		r.send(forum, hello)
		ctx, cancel := context.WithTimeout(r.Context(), time.Millisecond)
		defer cancel()
		_, err := r.chat(forum).Send(ctx, hello)
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, telegram.ErrUnavailable) {
			r.Errorf("got %v", err)
		}
		if sent, _ := r.sendUntilLimited(r.chat(forum)); sent != 19 {
			r.Errorf("%d more fit, want 19", sent)
		}
	})
}

func TestRateReplacesAllWaiting(t *testing.T) {
	withRig(t, func(r *rig) {
		r.server.SetLimits(false)
		r.client = r.newClient(math.MaxInt32)
		start := time.Now()
		for range 200 {
			r.send(forum, hello)
		}
		if took, fit := time.Since(start), r.client.Chat(forum, telegram.PriorityNormal).PerMinute(); took != 0 || fit != 1503238552 {
			r.Errorf("took %v; PerMinute = %d", took, fit)
		}
	})
}
