package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/schedule"
)

const (
	script   = "<script>alert(1)</script>"
	escaped  = "&lt;script&gt;alert(1)&lt;/script&gt;"
	anyTitle = `<bdi>(.*?)</bdi>`
)

func refuse(context.Context) error { return errors.New("refused " + script) }

func TestHealthShowsProblemsAndTheLastRuns(t *testing.T) {
	withEngine(t, func(r *rig) {
		r.page("/", "pager is healthy", "No run has ended yet")

		now := time.Now()
		r.facts = health.Facts{
			Telegram: health.TelegramFacts{TokenRefusal: script}, FailedRuns: 2, Damaged: 1,
			Schedule: health.ScheduleFacts{
				Completed: now.Add(-20 * time.Minute),
			},
			Tokens: map[string]health.TokenFacts{"github.token": {Expires: now.Add(90 * 24 * time.Hour)}},
		}
		r.state.Failure = &schedule.Failure{At: now, Step: "later", Item: "i1", Error: "no such topic"}
		r.state.History = []schedule.Outcome{{Started: now, Took: 1500 * time.Millisecond, Tried: 9, Failed: 3, Left: 4}}
		r.page("/", "pager is unhealthy", escaped, "20 min ago", "no such topic", "runs?status=failed", "Damaged records",
			"1 Jan 00:00:00", "3 failed", "4 left", "1.5 s", "in 90 days")
	})
}

func TestItemsSayWhyTheyPaged(t *testing.T) {
	r := newRig(t)
	r.page("/items", "Nothing needs you")
	it := issue(1, "It crashes")
	it.Routing.Rule = 2
	r.save(it)
	r.page("/items", "It crashes", "visitor opened it", "rule 2", "why?about="+string(it.ID))
	r.page("/why?about="+string(it.ID), "It crashes", "It should page by rule 2", "for its turn")
	r.page("/why?about=acme/other%231", "Nothing has arrived from acme/other")
}

func TestPagesListEachItemOfEveryChatOnceInOrder(t *testing.T) {
	withEngine(t, func(r *rig) {
		var oldestFirst []string
		for n := range 120 {
			it := issue(n, fmt.Sprint("issue ", n))
			it.Routing.Chat = -int64(n % 3)
			r.save(it)
			oldestFirst = append(oldestFirst, it.Thread.Header.Title)
			time.Sleep(time.Second)
		}
		urgent := issue(500, "urgent")
		urgent.Routing = item.Routing{Rule: 1, Level: item.LevelUrgent, Chat: -2}
		r.save(urgent)

		got, pages := r.collect("/items", anyTitle)
		if want := append([]string{"urgent"}, oldestFirst...); !slices.Equal(got, want) || len(pages) != 3 {
			t.Errorf("%d pages list %q, want 3 with %q", len(pages), got, want)
		}
	})
}

func TestItemsOfOneInstantAreNotLostBetweenPages(t *testing.T) {
	withEngine(t, func(r *rig) {
		for n := range 120 {
			r.save(issue(n, fmt.Sprint(n)))
		}
		got, _ := r.collect("/items", anyTitle)
		if distinct := slices.Compact(slices.Sorted(slices.Values(got))); len(got) != 120 || len(distinct) != 120 {
			t.Errorf("the pages list %d items, of which %d differ, want 120", len(got), len(distinct))
		}
	})
}

func TestTheListSaysWhoseTurnItIs(t *testing.T) {
	withEngine(t, func(r *rig) {
		r.save(issue(1, "open"))
		r.page("/items", "anyone’s turn</b> · visitor opened it")
	})
}

func TestSnoozedItemsHaveTheirOwnList(t *testing.T) {
	withEngine(t, func(r *rig) {
		snoozed := issue(2, "put off")
		snoozed.Triage.Snooze = &item.Snooze{
			Button: item.Later, Until: time.Now().Add(time.Hour), Mark: item.Mark{Seen: snoozed.Need(time.Now()).Seen()},
		}
		r.save(issue(1, "open"), snoozed)
		for path, want := range map[string]string{"/items": "open", "/items?show=later": "put off"} {
			if got, _ := r.collect(path, anyTitle); !slices.Equal(got, []string{want}) {
				t.Errorf("%s lists %q, want only %q", path, got, want)
			}
		}
		r.page("/items?show=later", "in 60 min")
	})
}

func TestOutsideTextStaysTextAndOnlyWebAddressesAreLinks(t *testing.T) {
	r := newRig(t)
	for address, linked := range map[string]bool{
		"https://github.test/1": true, "http://github.test/1": true,
		"javascript:alert(1)": false, "mailto:a@github.test": false, "//github.test/1": false, "sign-out": false, "": false,
	} {
		it := issue(1, script)
		it.Thread.Header.URL = address
		r.save(it)
		for _, path := range []string{"/items", "/why?about=" + string(it.ID)} {
			if body := r.page(path, escaped); strings.Contains(body, "<script") || strings.Contains(body, "</bdi></a>") != linked {
				t.Errorf("with the address %q, %s is:\n%s", address, path, body)
			}
		}
	}
	policy := r.send(http.StatusOK, "GET /items", "", bearer).Header().Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestRunFiltersHoldFromPageToPage(t *testing.T) {
	withEngine(t, func(r *rig) {
		closeIt := r.define("close", func(context.Context) error { return nil })
		merge := r.define("merge", refuse)
		var closed, merging []string
		for n := range 60 {
			closed = slices.Insert(closed, 0, closeIt(fmt.Sprint("c", n)))
			merging = slices.Insert(merging, 0, merge("m&m"))
		}
		for query, want := range map[string][]string{
			"flow=close": closed, "status=sleeping": merging, "key=m%26m": merging, "key=+c59+": closed[:1], "flow=close&status=failed": nil,
		} {
			if got, _ := r.collect("/runs?"+query, `href="runs/(\w+)"`); !slices.Equal(got, want) {
				t.Errorf("%s lists %q, want %q", query, got, want)
			}
		}
	})
}

func TestAFailedRunShowsItsTriesAndCanBeRetried(t *testing.T) {
	withEngine(t, func(r *rig) {
		recovers := time.Now().Add(time.Hour)
		id := r.define("close", func(ctx context.Context) error {
			if time.Now().Before(recovers) {
				return refuse(ctx)
			}
			return nil
		})("key")
		r.page("/runs/"+id, `value="stop"`, "until 1 Jan 00:00:05")

		time.Sleep(2 * time.Hour)
		body := r.page("/runs/"+id, "look", "post", "refused "+escaped, `value="retry"`)
		if tries := strings.Count(body, "A try failed"); tries != 4 || strings.Contains(body, `value="stop"`) {
			t.Errorf("want 4 tries and no Stop:\n%s", body)
		}
		r.send(http.StatusConflict, "POST /runs/"+id, "do=stop", bearer)

		if to := r.send(http.StatusSeeOther, "POST /runs/"+id, "do=retry", bearer).Header().Get("Location"); to != "./../runs/"+id {
			t.Errorf("sent on to %s", to)
		}
		r.wantStatus(id, flow.Succeeded)
		r.page("/runs/"+id, "posted")
	})
}

func TestASecondStopLetsTheRunCleanUp(t *testing.T) {
	withEngine(t, func(r *rig) {
		stubborn := func(ctx context.Context, _ int, _ flow.Stop) error { return flow.Do(ctx, "try", refuse) }
		f, err := flow.Define(r.Engine, flow.Spec[int]{Name: "slow", OnStop: stubborn},
			func(ctx context.Context, n int) (int, error) { return n, stubborn(ctx, n, flow.Stop{}) })
		r.must(err)
		run, err := f.Start(context.Background(), 1)
		r.must(err)
		r.wantStatus(run.ID, flow.Sleeping)
		for range 2 {
			r.send(http.StatusSeeOther, "POST /runs/"+run.ID, "do=stop", bearer)
			r.wantStatus(run.ID, flow.Stopping)
			time.Sleep(time.Second)
		}
	})
}

func TestADoubleClickOnRetryIsOneClick(t *testing.T) {
	withEngine(t, func(r *rig) {
		id := r.define("close", refuse)("key")
		time.Sleep(2 * time.Hour)
		r.send(http.StatusSeeOther, "POST /runs/"+id, "do=retry", bearer)
		for _, second := range []string{"do=retry", "do=stop"} { // before and after the page is redrawn
			time.Sleep(300 * time.Millisecond)
			to := r.send(http.StatusSeeOther, "POST /runs/"+id, second, bearer).Header().Get("Location")
			r.page(strings.TrimPrefix(to, "./.."), "only the first click counted")
			r.wantStatus(id, flow.Sleeping)
		}
		time.Sleep(100 * time.Millisecond)
		r.send(http.StatusSeeOther, "POST /runs/"+id, "do=stop", bearer)
		r.wantStatus(id, flow.Stopped)
	})
}

func TestARunWhoseActionWasNotDoneIsNotRetried(t *testing.T) {
	withEngine(t, func(r *rig) {
		for name, outcome := range map[string]error{"close": retry.NotDone("GitHub refused"), "comment": retry.Unknown("no answer")} {
			f, err := flow.Define(r.Engine, flow.Spec[int]{Name: name}, func(context.Context, int) (int, error) { return 0, outcome })
			r.must(err)
			run, err := f.Start(context.Background(), 1)
			r.must(err)
			r.wantStatus(run.ID, flow.Failed)
			if body := r.page("/runs/"+run.ID, "press the button on the card"); strings.Contains(body, `value="retry"`) {
				t.Errorf("Retry is offered:\n%s", body)
			}
			r.send(http.StatusConflict, "POST /runs/"+run.ID, "do=retry", bearer)
			r.send(http.StatusConflict, "POST /api/runs/"+run.ID+"/retry", "", bearer)
		}
	})
}

func TestAWaitThatTimedOutSaysSo(t *testing.T) {
	withEngine(t, func(r *rig) {
		f, err := flow.Define(r.Engine, flow.Spec[int]{Name: "redeliver"}, func(ctx context.Context, n int) (int, error) {
			flow.NewEvent[int]("webhook.arrived").Wait(ctx, "arrival", "key", time.Minute)
			return n, nil
		})
		r.must(err)
		run, err := f.Start(context.Background(), 1)
		r.must(err)
		time.Sleep(time.Hour)
		r.page("/runs/"+run.ID, `arrival <span class="tag timed out">timed out</span>`, "<code>webhook.arrived</code> did not come")
	})
}

func TestAFailingStoreIsTheServersFault(t *testing.T) {
	r := newRig(t)
	r.must(r.db.Close())
	for _, verb := range []string{"stop", "retry"} {
		r.send(http.StatusInternalServerError, "POST /runs/1", "do="+verb, bearer)
		r.send(http.StatusInternalServerError, "POST /api/runs/1/"+verb, "", bearer)
	}
}

func TestBadRequestsAreToldWhatIsWrong(t *testing.T) {
	r := newRig(t)
	for request, want := range map[string]string{
		"GET /items?after=x": "no such page", "GET /why?about=x": "give the address", "POST /runs/1": "stop or retry",
		"GET /runs?status=x": "must be one of", "GET /api/runs?status=x": "must be one of",
	} {
		if body := r.send(http.StatusBadRequest, request, "", bearer).Body.String(); !strings.Contains(body, want) {
			t.Errorf("%s does not say %q:\n%s", request, want, body)
		}
	}
	r.send(http.StatusNotFound, "GET /runs/1", "", bearer)
}

// Each page should cost the same at both sizes.
func BenchmarkItemsPage(b *testing.B) {
	for _, size := range []int{1000, 100_000} {
		r := newRig(b)
		for n := 0; n < size; n += 1000 {
			batch := make([]item.Item, 1000)
			for i := range batch {
				batch[i] = issue(n+i, "It crashes")
			}
			r.save(batch...)
		}
		r.must(r.Search.CatchUp(b.Context()))
		_, pages := r.collect("/items", anyTitle)
		for name, path := range map[string]string{
			"first": pages[0], "last": pages[len(pages)-1], "filtered": "/items?person=*&repo=acme/shop&kind=issue",
			"rare word": "/items?q=crashes+999", "common word": "/items?q=crashes", "no match": "/items?q=crashes&kind=pull",
		} {
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				for r.t = b; b.Loop(); {
					r.page(path)
				}
			})
		}
		r.t = b
	}
}
