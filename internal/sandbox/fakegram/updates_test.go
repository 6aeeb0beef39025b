package fakegram_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

func TestOffsetsConfirmUpdates(t *testing.T) {
	for offset, want := range map[int64][]int64{0: {1, 2, 3}, 3: {3}, -2: {2, 3}, 14: nil, 15: {1, 2, 3}} {
		inRig(t, func(r *rig) {
			if err := r.RestartUpdateIDs(1); err != nil {
				r.Fatal(err)
			}
			for range 3 {
				r.Say(person, private, 0, "x")
			}
			if got := r.updates(offset); !slices.Equal(got, want) || r.Pending() != len(want) {
				r.Errorf("offset %d: got %v with %d pending, want %v", offset, got, r.Pending(), want)
			}
		})
	}
}

func TestNewestPollWaitsForAnUpdate(t *testing.T) {
	inRig(t, func(r *rig) {
		poll := func() <-chan answer {
			done := make(chan answer, 1)
			go func() { done <- r.call("getUpdates", obj{"timeout": 600}) }()
			synctest.Wait()
			return done
		}
		start := time.Now()
		if a := <-poll(); string(a.Result) != "[]" || time.Since(start) != 50*time.Second {
			r.Errorf("an idle poll gave %s after %v", a.Result, time.Since(start))
		}
		older, newer := poll(), poll()
		if a := <-older; a.status != http.StatusConflict {
			r.Errorf("the older poll got %+v", a)
		}
		r.Say(person, private, 0, "news")
		if a := <-newer; !strings.Contains(string(a.Result), "news") {
			r.Errorf("the newer poll got %s", a.Result)
		}
	})
}

func TestPressesExpire(t *testing.T) {
	inRig(t, func(r *rig) {
		const tooOld = bad + "query is too old and response timeout expired or query ID is invalid"
		m := r.send(forum, 0)
		if _, err := r.Press(person, m, "Merge"); err == nil {
			r.Error("pressed a button that is not there")
		}
		first, _ := r.Press(person, m, "Done")
		second := r.PressData(person, m, "stale")
		time.Sleep(time.Second)
		r.want("", "answerCallbackQuery", obj{"callback_query_id": first, "text": "ok"})
		r.want(tooOld, "answerCallbackQuery", obj{"callback_query_id": first})
		if a, err := r.WaitAnswer(r.Context(), first); a != (fakegram.Answer{Text: "ok", After: time.Second}) || err != nil {
			r.Errorf("got %+v, %v", a, err)
		}
		if a, err := r.WaitAnswer(r.Context(), second); err == nil {
			r.Errorf("got %+v for a press without an answer", a)
		}
		r.want(tooOld, "answerCallbackQuery", obj{"callback_query_id": second})

		r.Say(person, forum, 0, "kept for a day")
		time.Sleep(150 * time.Second)
		if r.Pending() != 1 {
			r.Errorf("%d pending", r.Pending())
		}
	})
}

func TestMemberSeesOnlyWhatIsMeantForIt(t *testing.T) {
	inRig(t, func(r *rig) {
		r.ChangeChat(group, func(c *fakegram.Chat) { c.Role = fakegram.Member })
		r.Say(person, group, 0, "talk")
		r.Say(person, group, 0, "/help@other_bot")
		r.Say(person, group, 0, "/help")
		unseen := r.Pending()
		r.Reply(person, r.send(group, 0), "reply")
		r.Say(person, group, 0, "/help")
		r.Say(person, group, 0, "/help@pager_bot")
		if unseen != 0 || r.Pending() != 3 {
			r.Errorf("%d and then %d updates, want 0 and 3", unseen, r.Pending())
		}
	})
}

func TestWebhookIsRetriedAndHoldsUpOnlyItsChat(t *testing.T) {
	inRig(t, func(r *rig) {
		r.want(bad+"bad webhook: An HTTPS URL must be provided for webhook", "setWebhook", obj{"url": "http://bot.test"})
		r.want(bad+"secret token contains unallowed characters", "setWebhook", obj{"url": "https://bot.test", "secret_token": "a b"})
		r.want("", "setWebhook", obj{"url": "https://bot.test"})
		r.want("Too Many Requests: retry after 1", "setWebhook", obj{"url": "https://bot.test"})

		start := time.Now()
		tries := make(chan time.Duration, 100)
		r.net.Handle("bot.test", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.ContentLength > 1000 {
				tries <- time.Since(start) / time.Second
				w.WriteHeader(http.StatusInternalServerError)
			}
		}))
		r.Say(person, forum, 0, strings.Repeat("x", 1000))
		r.Say(person, forum, 0, "held up")
		r.Say(person, group, 0, "not held up")
		go r.Deliver(r.Context(), r.net.Client())
		got := []time.Duration{<-tries, <-tries, <-tries, <-tries, <-tries}
		if !slices.Equal(got, []time.Duration{0, 0, 2, 6, 14}) || r.Pending() != 2 || r.Webhook() != "https://bot.test" {
			r.Errorf("tried at seconds %d; %d pending", got, r.Pending())
		}
	})
}

func TestWebhookIsRetriedWhenItsAnswerSays(t *testing.T) {
	inRig(t, func(r *rig) {
		r.want("", "setWebhook", obj{"url": "https://bot.test"})
		tries := make(chan time.Time, 100)
		r.net.Handle("bot.test", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			tries <- time.Now()
			w.Header().Set("Retry-After", "90")
			w.WriteHeader(http.StatusServiceUnavailable)
		}))
		r.Say(person, forum, 0, "x")
		go r.Deliver(r.Context(), r.net.Client())
		if first, second := <-tries, <-tries; second.Sub(first) != 90*time.Second {
			r.Errorf("tried again after %v", second.Sub(first))
		}
	})
}
