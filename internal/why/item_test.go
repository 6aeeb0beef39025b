package why

import (
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

func TestAnItemIsSaidToPageOnlyOnceItHas(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	stamp := item.Stamp{At: noon}
	opened := item.Signal{
		Kind:  item.KindIssue,
		Repo:  item.Repo{ID: 1, Name: "acme/shop"},
		Facts: item.Facts{Thread: &item.Thread{Number: 1, Header: item.ThreadHeader{Stamp: stamp, Title: "A bug"}}},
		Event: &item.ThreadEvent{Activity: item.Activity{Stamp: stamp, Verb: item.Opened, By: item.Actor{Login: "visitor"}}},
	}
	sendCard := func(rec *records.Record, event item.HistoryEvent, sounded time.Time) {
		rec.Card = records.Card{Message: records.Message{ID: 7}, Seen: rec.Need(noon).Seen(), Sounded: sounded}
		rec.AddHistory(noon, item.HistoryEntry{Event: event})
	}
	pending := func(p records.PendingRender) func(*records.Record) {
		p.Priority = records.PriorityNew
		p.Since = noon
		return func(rec *records.Record) { rec.Pending = &p }
	}

	for name, c := range map[string]struct {
		change     func(*records.Record)
		state      CardState
		start, end string
	}{
		"it sounded": {
			change: func(rec *records.Record) { sendCard(rec, item.HistoryCard, noon) },
			state:  CardShown, start: "It pages", end: "It last sounded on 1 Jan at 12:00.",
		},
		"only an older card sounded": {
			change: func(rec *records.Record) { sendCard(rec, item.HistorySilentCard, noon.Add(-time.Hour)) },
			state:  CardShown, start: "It should page", end: "a card was sent silently, as there was nothing new to page for.",
		},
		"it waits for its turn": {
			change: pending(records.PendingRender{}),
			state:  CardWaiting, start: "It should page", end: "or behind other cards.",
		},
		"Telegram is down": {
			change: pending(records.PendingRender{Failed: true, Error: "Bad Gateway"}),
			state:  CardWaiting, start: "It should page", end: "Telegram is failing (Bad Gateway).",
		},
		"Telegram refused it": {
			change: pending(records.PendingRender{Failed: true, LeftToSchedule: true, Error: "Bad Request"}),
			state:  CardRefused, start: "It should page", end: "(Bad Request). The schedule tries again at each run.",
		},
		"its chat is public": {
			change: pending(records.PendingRender{Failed: true, LeftToSchedule: true, Withheld: true}),
			state:  CardWithheld, start: "It should page", end: "or send it elsewhere with a rule.",
		},
		"it is folded": {
			change: func(rec *records.Record) { rec.Card.Fold = &records.Fold{} },
			state:  CardFolded, start: "It should page", end: "folded into the summary.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			rec := records.Record{Item: item.Item{}.Apply(opened, nil)}
			c.change(&rec)
			if got := CardStateOf(rec, noon); got != c.state {
				t.Errorf("the state is %q, want %q", got, c.state)
			}
			got := card.WhyItem(itemFacts(rec, time.Time{}, noon), item.Policy{Zone: time.UTC})
			if !strings.HasPrefix(got, c.start) || !strings.HasSuffix(got, c.end) {
				t.Errorf("got %q, want %q … %q", got, c.start, c.end)
			}
		})
	}
}
