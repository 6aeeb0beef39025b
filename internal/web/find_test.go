package web_test

import (
	"context"
	"errors"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/item"
	"github.com/pager/pager/schedule"
)

// follow returns the path of the link with a text.
func (r *rig) follow(body, text string) string {
	r.t.Helper()
	match := regexp.MustCompile(`href="([^"]+)"[^>]*>` + text + `<`).FindStringSubmatch(body)
	if match == nil {
		r.t.Fatalf("there is no link %q in:\n%s", text, body)
	}
	return "/" + html.UnescapeString(match[1])
}

func TestASearchKeepsItsWordsOnEveryPageAndOnTheWayBack(t *testing.T) {
	withEngine(t, func(r *rig) {
		var items []item.Item
		for n := range 60 {
			items = append(items, issue(n, "Cart & co"), issue(100+n, "Other"))
		}
		r.save(items...)
		r.page("/items", "120 items")
		first := r.page("/items?q=cart+%26&repo=https://github.com/acme/shop/issues&kind=issue&person=*", "60 items")
		secondPath := r.follow(first, "Next")
		second := r.page(secondPath, "60 items", `value="cart &amp;"`)
		if got := strings.Count(second, "<bdi>Cart"); got != 10 || strings.Contains(second, "<bdi>Other") {
			t.Errorf("the second page has %d of the items:\n%s", got, second)
		}
		if got := strings.Count(r.page(r.follow(second, "Previous")), "<bdi>Cart"); got != 50 {
			t.Errorf("Previous leads to %d items", got)
		}
		if back := r.follow(r.page(r.follow(second, "History")), "← Items"); back != secondPath {
			t.Errorf("History leads back to %s, want %s", back, secondPath)
		}
		r.page("/items?q=cart&person=ann", "0 items", "No open item matches")
		r.send(http.StatusBadRequest, "GET /items?kind=x", "", bearer)
	})
}

func TestAnItemsAgeAndPlaceGoByWhenItBeganToWait(t *testing.T) {
	withEngine(t, func(r *rig) {
		old := issue(2, "old")
		time.Sleep(10 * 24 * time.Hour)
		r.save(issue(1, "new"))
		time.Sleep(time.Minute)
		r.save(old)
		r.page("/items", "waiting 10 days")
		if got, _ := r.collect("/items", anyTitle); !slices.Equal(got, []string{"old", "new"}) {
			t.Errorf("the order is %q", got)
		}
		listed, err := r.Items()
		r.must(err)
		if !listed[0].Since.Equal(old.Thread.Header.At) {
			t.Errorf("the API lists %+v first", listed[0])
		}
	})
}

func TestInATeamNoPageShowsAPersonsOwnItem(t *testing.T) {
	withEngine(t, func(r *rig) {
		team := item.Team{{Telegram: 7, GitHub: "ann"}, {Telegram: 8, GitHub: "bob"}}
		r.Policy = func() item.Policy { return item.Policy{Team: team, Zone: time.UTC} }
		r.mount(token)
		own := issue(1, "Merger plans")
		own.Owner = item.OwnerOf(team[0])
		own.Thread.Timeline[0].To = map[string][]string{"ann": {"ann"}}
		r.save(own)
		run := r.define("close", refuse)(string(own.ID))
		r.state.Failure = &schedule.Failure{Step: "behind", Item: string(own.ID)}

		for _, path := range []string{"/items", "/items?q=merg", "/items?person=ann", "/items?repo=shop"} {
			r.page(path, "0 items", "private chats: 1")
		}
		for _, path := range []string{"/", "/runs", "/runs/" + run, "/runs?key=" + string(own.ID)} {
			if body := r.page(path, "A person’s own item"); strings.Contains(body, "Merger") || strings.Contains(body, "acme") {
				t.Errorf("%s shows it:\n%s", path, body)
			}
		}

		team = team[:1]
		r.page("/items?q=merg", "Merger plans")
	})
}

func TestAMistypedAddressCanBeTriedAgain(t *testing.T) {
	r := newRig(t)
	r.page("/why", `name="about"`)
	body := r.send(http.StatusBadRequest, "GET /why?about=empty+cart%3C", "", bearer).Body.String()
	if !strings.Contains(body, `value="empty cart&lt;"`) || strings.Contains(body, "Bad Request") {
		t.Errorf("the page is:\n%s", body)
	}
	r.save(issue(1, "The cart is empty"))
	r.page(r.follow(body, "Search the open items for these words"), "The cart is empty")
}

func TestRunsAndFailuresNameTheirItemWithTheLastErrorAndTheTries(t *testing.T) {
	withEngine(t, func(r *rig) {
		it := issue(12, "It crashes")
		r.save(it)
		link := `<a href="why?about=` + string(it.ID) + `">acme/shop#12 <bdi>It crashes`
		id := r.define("close", func(context.Context) error { return errors.New("GitHub answered 502") })(string(it.ID))
		time.Sleep(10 * time.Second)
		r.page("/runs", link, "GitHub answered 502", "2 tries have failed", ">waiting<", "goes on <time")
		r.page("/runs/"+id, link)

		time.Sleep(2 * time.Hour)
		r.page("/", link, "GitHub answered 502", "4 tries have failed")
		r.state.Failing = []schedule.Failure{{At: time.Now(), Step: "behind", Item: string(it.ID), Error: "no such topic", Tries: 7}}
		if body := r.page("/", "updating a card", "no such topic", "7 tries have failed"); strings.Count(body, link) != 2 {
			t.Errorf("the schedule's failure does not name its item:\n%s", body)
		}
	})
}

func TestTheWeeksStripMarksProblemsAndFailedRunsAtTheirTimes(t *testing.T) {
	withEngine(t, func(r *rig) {
		at := func(percent time.Duration) time.Time {
			return time.Now().Add((percent - 100) * 7 * 24 * time.Hour / 100)
		}
		report := health.Assess(health.Facts{}, time.Now())
		report.History = []health.Problem{
			{Start: at(90), Cause: "ongoing"},
			{Start: at(-20), End: new(at(10)), Cause: "began earlier"},
			{Start: at(-20), End: new(at(-10)), Cause: "too old"},
		}
		r.Report = func() health.Report { return report }
		r.mount(token)
		r.state.Stretches = []schedule.Stretch{
			{From: at(20), Until: at(50), Runs: 200}, {From: at(50), Until: at(50), Runs: 1, Failed: true},
		}
		r.page("/", "2 problems and 1 failed run of the schedule",
			`class="problem" x="90.00%" width="10.00%"`, `class="problem" x="0.00%" width="10.00%"`,
			`class="ran" x="20.00%" width="30.00%"`, `class="failed" x="50.00%" width="0.70%"`)
	})
}
