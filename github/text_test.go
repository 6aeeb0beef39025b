package github

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

func TestOnlyWhatGitHubWouldNotifyIsAMention(t *testing.T) {
	for body, want := range map[string]string{
		"@One, (@two-2) and @one":        "one two-2",
		"cc @acme/Core-team.":            "acme/core-team",
		"me@example.test, a/@b, @@c":     "",
		"`@code`\n```\n@block\n```\n@in": "in",
		"> @quoted\n@answered":           "answered",
		"<!-- @template -->":             "",
		"```\n@never closed":             "",
	} {
		if got := strings.Join(mentions(body), " "); got != want {
			t.Errorf("%q mentions %q, want %q", body, got, want)
		}
	}
}

func TestUpdatesAreGroupedByPackageAndVersion(t *testing.T) {
	for title, want := range map[string]string{
		"Bump left-pad from 1.0.0 to 1.3.0":                          "left-pad 1.3.0",
		"build(deps-dev): bump @types/node from 20.1 to 22.0 in /ui": "@types/node 22.0",
		"Update rake requirement from 12.3 to 13.0":                  "rake 13.0",
		"chore(deps): update dependency left-pad to v1.3.0":          "left-pad 1.3.0",
		"Update module golang.org/x/sync to v0.25.0":                 "golang.org/x/sync 0.25.0",
		"Update actions/checkout action to v5":                       "actions/checkout 5",
		"Bump the tools group with 3 updates":                        "1#7", // an update of its own
	} {
		if got := (&thread{Number: 7}).updateSignal(item.Repo{ID: 1}, title, 0).Dependency.Group; got != want {
			t.Errorf("%q is in the group %q, want %q", title, got, want)
		}
	}
}

func TestAnEventIsNoNewsIfItsWebhookWasDatedASecondEarlier(t *testing.T) {
	told := time.Now().Truncate(time.Second)
	ask := item.Request{Activity: item.Activity{Stamp: item.Stamp{At: told}, Verb: item.Assigned}, Name: "owner"}
	for later, want := range map[time.Duration]int{time.Second: 0, time.Minute: 1} {
		s := &threadReader{
			poller: &poller{}, thread: &thread{}, state: make([]item.Signal, 1),
			known: item.Thread{Requests: map[string]item.Request{"": ask}},
		}
		s.addEvents([]issueEvent{{Event: "assigned", Created: timestamp{told.Add(later)}, Assignee: user{Login: "Owner"}}})
		if len(s.deeds) != want {
			t.Errorf("an event %v after the webhook gives %d deeds, want %d", later, len(s.deeds), want)
		}
	}
}
