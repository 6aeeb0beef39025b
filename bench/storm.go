package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

const (
	stormEvents = 500
	stormWatch  = 90 * time.Second
	never       = time.Duration(math.MaxInt64)
)

type stormResult struct {
	chatCount
	urgent  time.Duration // from its request to its message
	all     time.Duration // from the first request until all were shown or folded
	refused int           // writes that got 429
}

// storm sends many events at once, and then an urgent one, under Telegram's limits.
func (n notifier) storm(ctx context.Context) (stormResult, error) {
	defer n.close()
	n.telegram.SetLimits(true)
	r := stormResult{urgent: never, all: never}
	p, err := n.serve()
	if err != nil {
		return r, err
	}
	defer p.stop()
	began := time.Now()
	if err := n.sendMany(p, stormEvents); err != nil {
		return r, err
	}
	urgentSent := time.Now()
	if err := n.sendUrgent(p, "Emergency"); err != nil {
		return r, err
	}
	isUrgent := func(m fakegram.Message) bool { return strings.Contains(m.Text, "Emergency") }
	err = watch(ctx, stormWatch-time.Since(began), func() {
		if slices.ContainsFunc(n.telegram.Shown(chat), isUrgent) {
			r.urgent = min(r.urgent, time.Since(urgentSent))
		}
		r.chatCount = n.countChat()
		if r.shown+r.folded == stormEvents {
			r.all = min(r.all, time.Since(began))
		}
	})
	r.refused = n.telegram.Floods()
	return r, err
}

func compareStorms(ctx context.Context, o options) ([]target, error) {
	after := func(d time.Duration) string {
		if d == never {
			return "never"
		}
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	fmt.Printf("\n%d at once and then an urgent one, at 20 writes a minute; after %v\n", stormEvents, stormWatch)
	fmt.Printf("  %-14s %8s %8s %8s %8s %8s\n", "", "shown", "folded", "all in", "urgent", "429s")
	var results []stormResult
	for _, n := range []notifier{pagerNotifier(ctx, o, "storm"), alertmanagerNotifier(o, "storm")} {
		r, err := n.storm(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.name, err)
		}
		fmt.Printf("  %-14s %8d %8d %8s %8s %8d\n", n.name, r.shown, r.folded, after(r.all), after(r.urgent), r.refused)
		results = append(results, r)
	}
	ours := results[0]
	return []target{
		atMost("seconds to the urgent card in a storm", min(ours.urgent, stormWatch).Seconds(), 5),
		atLeast("in a card or the summary after a storm", float64(ours.shown+ours.folded), stormEvents),
		atMost("writes refused with 429 in a storm", float64(ours.refused), 0),
	}, nil
}
