package github_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// apply returns the item with a webhook's signals taken in.
func apply(t *testing.T, it item.Item, event, body string) item.Item {
	t.Helper()
	d, err := github.Parse(event, []byte(body))
	if err != nil || len(d.Signals) == 0 {
		t.Fatalf("%s gave no signal: %v", d.Event, err)
	}
	for _, s := range d.Signals {
		it = it.Apply(s, nil)
	}
	return it
}

func TestAnAlertThatAppearsInABranchIsRaisedOnlyOnce(t *testing.T) {
	appears := func(it item.Item, day int) item.Item {
		return apply(t, it, "code_scanning_alert", fmt.Sprintf(`{"action":"appeared_in_branch","repository":{"id":1},
			"alert":{"number":1,"state":"open","created_at":"2030-01-01T00:00:00Z","updated_at":"2030-01-0%dT00:00:00Z"}}`, day))
	}
	once := appears(item.Item{}, 2)
	first, again := once.Alerts.Open(), appears(once, 3).Alerts.Open()
	if len(first) != 1 || len(again) != 1 || !again[0].Raised.Equal(first[0].Raised) {
		t.Errorf("open at first: %+v\nand then: %+v", first, again)
	}
}

func TestADeletedAccountIsTakenForNobodyElse(t *testing.T) {
	closed := apply(t, item.Item{}, "issues", `{"action":"closed","repository":{"id":1},"sender":null,
		"issue":{"number":1,"state":"closed","user":{"login":"visitor"},"updated_at":"2030-01-01T00:00:00Z"}}`)
	if by := closed.Thread.LastClosing().By.Login; by != "ghost" {
		t.Errorf("it was closed by %q, want ghost", by)
	}
	reopened := apply(t, item.Item{}, "issues", `{"action":"reopened","repository":{"id":1},"sender":{"login":"ghost"},
		"issue":{"number":1,"state":"open","user":null,"updated_at":"2030-01-01T00:00:00Z"}}`)
	if reopened.Thread.Timeline[0].By.Maintainer {
		t.Error("its deleted author's reopening counts as a maintainer's")
	}
}

func FuzzAnyWebhookTakenTwiceIsTakenOnce(f *testing.F) {
	const at = `"created_at":"2030-01-01T00:00:00Z","updated_at":"2030-01-02T00:00:00Z"`
	const thread = `{"number":1,"title":"Bump a from 1 to 2","body":"@a","labels":["a"],
		"user":{"login":"renovate[bot]"},"head":{"sha":"a"},` + at + `}`
	for _, event := range github.Events(true) {
		for _, action := range []string{"created", "edited", "completed", "requested", "submitted", "reported"} {
			f.Add(event, `{"action":"`+action+`","repository":{"id":1},"issue":`+thread+`,"pull_request":`+thread+`,
				"comment":{"id":9,`+at+`},"changes":{"title":{"from":"a"}},
				"workflow_run":{"id":1,"conclusion":"failure",`+at+`},"alert":{"number":1,`+at+`}}`)
		}
	}
	f.Fuzz(func(t *testing.T, event, body string) {
		d, _ := github.Parse(event, []byte(body)) // one that is refused has no signals
		for _, s := range d.Signals {
			once := item.Item{}.Apply(s, nil)
			if twice := once.Apply(s, nil); !reflect.DeepEqual(once, twice) {
				t.Errorf("once: %+v\ntwice: %+v", once.Facts, twice.Facts)
			}
		}
	})
}
