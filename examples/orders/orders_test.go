package main

import (
	"slices"
	"syscall"
	"testing"

	"github.com/pager/pager/flow"
)

func TestOrdersSurviveAnUpgradeAndAKilledLeader(t *testing.T) {
	c := newCluster(t)
	a := c.start(firstVersion)
	a.waitUntilLeading()
	b := c.start(firstVersion)

	// Three orders are charged and wait for approval. They come in through both replicas.
	a.place("approved", Item{Name: "piano", Cents: 400_000}, Item{Name: slowItem, Cents: 900})
	b.place("rejected", Item{Name: "harp", Cents: 300_000})
	b.place("partial", Item{Name: "cello", Cents: 200_000}, Item{Name: soldOutItem, Cents: 700})
	a.place("rejected", Item{Name: "harp", Cents: 300_000}) // a client that sends it twice
	for _, id := range []string{"approved", "rejected", "partial"} {
		b.waitFor(id, flow.Sleeping)
	}

	// A rolling upgrade: the standby first, and then the leader.
	b.end(syscall.SIGTERM)
	b = c.start(presentVersion)
	a.end(syscall.SIGTERM)
	b.waitUntilLeading()
	a = c.start(presentVersion)

	// The leader dies after the provider has shipped an item, and before it hears so.
	a.place("new", Item{Name: "flute", Cents: 50_000})
	a.wantOutcome("new", `{"parcels":["ship flute"]}`)
	a.decide("approved", true)
	c.waitUntil("the slow item is shipped", func() bool { return c.provider.calls("ship "+slowItem) == 1 })
	b.end(syscall.SIGKILL)
	a.decide("rejected", false) // while there may be no leader
	a.decide("partial", true)

	a.wantOutcome("approved", `{"parcels":["ship piano","ship stool"]}`)
	a.wantOutcome("rejected", `{"refunded_cents":300000}`)
	a.wantOutcome("partial", `{"parcels":["ship cello"],"refunded_cents":700}`)
	settled := len(c.provider.settlements())
	c.waitUntil("the last leader settles too", func() bool { return len(c.provider.settlements()) > settled })
	a.end(syscall.SIGTERM)

	want := []string{
		"charge card-approved 400900", "charge card-new 50000", "charge card-partial 200700", "charge card-rejected 300000",
		"refund charge card-partial 200700 700", "refund charge card-rejected 300000 300000",
		"screen card-new", // the others were past that point
		"ship cello", "ship flute", "ship piano", "ship stool",
	}
	if got := c.provider.orderEffects(); !slices.Equal(got, want) {
		t.Errorf("the provider did:\n%q\nwant:\n%q", got, want)
	}
	if n := c.provider.calls("charge card-approved 400900"); n != 1 {
		t.Errorf("a finished step ran %d times", n)
	}
	if n := c.provider.calls("ship " + slowItem); n != 2 {
		t.Errorf("the step that was cut short ran %d times, want 2", n)
	}
	if ticks := c.provider.settlements(); len(slices.Compact(slices.Clone(ticks))) != len(ticks) {
		t.Errorf("a tick was settled twice: %q", ticks)
	}
}
