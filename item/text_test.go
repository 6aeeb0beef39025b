package item_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/item"
)

func TestAThreadOfFormatOneLosesTheTextThatWasWithdrawn(t *testing.T) {
	const (
		word   = `"at":"2030-01-01T00:00:00Z","seq":70,"by":{"login":"visitor"},"text":"the original","node":"IC_70"`
		edit   = `{"at":"2030-01-02T00:00:00Z","text":"another"}`
		thread = `{"number":1,"page":{"title":"A bug"},"said":{"verb":"commented",` + word + `},
			"asks":{"maintainer mentioned":{"verb":"mentioned","name":"maintainer","to":["maintainer"],` + word + `}},
			"answer":{"at":"2029-01-01T00:00:00Z","seq":60,"verb":"commented","text":"an answer","node":"IC_60"},"edits":`
	)
	for name, c := range map[string]struct {
		edits, quotes string
		open, asks    bool
	}{
		"untouched":           {edits: `{}`, quotes: "the original", open: true},
		"edited":              {edits: `{"70":{"at":"2030-01-02T00:00:00Z","text":"the edit"}}`, quotes: "the edit", open: true},
		"deleted":             {edits: `{"70":{"at":"2030-01-02T00:00:00Z","text":"_(deleted)_"}}`},
		"perhaps edited once": {edits: `{"71":` + edit + `,"72":` + edit + `,"73":` + edit + `,"74":` + edit + `,"75":` + edit + `}`, open: true, asks: true},
	} {
		t.Run(name, func(t *testing.T) {
			var old item.Thread
			if err := json.Unmarshal([]byte(thread+c.edits+"}"), &old); err != nil {
				t.Fatal(err)
			}
			upgraded := old.Upgraded()
			it := item.Item{Kind: item.KindIssue, Facts: item.Facts{Thread: &upgraded}}
			if got := upgraded.Quoted(it.Routing).Text; got != c.quotes {
				t.Errorf("it quotes %q, want %q", got, c.quotes)
			}
			if open, asks := it.Need(time.Now()).Open, it.WantsDetails(time.Now()); open != c.open || asks != c.asks {
				t.Errorf("it is open: %t, and wants details: %t", open, asks)
			}
			stored, _ := json.Marshal(upgraded)
			for _, text := range []string{"the original", "an answer", "another"} {
				if text != c.quotes && strings.Contains(string(stored), text) {
					t.Errorf("%q is still stored: %s", text, stored)
				}
			}
			if again := upgraded.Upgraded(); !reflect.DeepEqual(again, upgraded) {
				t.Errorf("a second upgrade gives %+v, want %+v", again, upgraded)
			}
		})
	}
}
