package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// filled is a pager that has been given some open items.
type filled struct {
	*sender
	o    options
	data string
	*process
}

// A probe times one way in, once.
type probe struct {
	name   string
	scales bool // it must not slow down with size
	time   func(context.Context, *filled) (time.Duration, error)
}

func probes() []probe {
	timed := func(do func(*filled) error) func(context.Context, *filled) (time.Duration, error) {
		return func(_ context.Context, f *filled) (time.Duration, error) {
			began := time.Now()
			err := do(f)
			return time.Since(began), err
		}
	}
	page := func(path string) probe {
		return probe{"GET " + path, true, timed(func(f *filled) error { _, err := f.get(path); return err })}
	}
	command := func(args ...string) probe {
		return probe{"pager " + args[0], false, timed(func(f *filled) error { return f.pager(f.o, f.data, args...).Run() })}
	}
	return []probe{
		{"start-up", true, func(ctx context.Context, f *filled) (time.Duration, error) {
			if err := f.restart(ctx, unpaced); err != nil {
				return 0, err
			}
			return f.startup, nil
		}},
		page("/health"), page("/"), page("/items"), page("/runs"), page("/metrics"),
		command("why", "acme/shop#500"), command("runs", "list"), command("audit"), command("check"),
		{"/inbox", true, func(_ context.Context, f *filled) (time.Duration, error) {
			return f.untilSent(func() error { f.telegram.Say(person(), chat, 0, "/inbox"); return nil })
		}},
	}
}

func (f *filled) get(path string) ([]byte, error) {
	return f.do(http.MethodGet, f.url+path, nil, "Authorization", "Bearer "+secret)
}

func (f *filled) metric(name string) (float64, error) {
	metrics, err := f.get("/metrics")
	n, missing := numberAfter(metrics, name)
	return n, cmp.Or(err, missing)
}

func (f *filled) restart(ctx context.Context, settings ...string) (err error) {
	if f.process != nil {
		f.stop()
	}
	f.process, err = f.servePager(ctx, f.o, f.data, settings...)
	return err
}

// newCards opens n issues, and returns their cards.
func (f *filled) newCards(ctx context.Context, n int) ([]fakegram.Message, error) {
	before := len(f.telegram.Shown(chat))
	for range n {
		if err := f.send(f.url); err != nil {
			return nil, err
		}
	}
	err := f.telegram.Wait(ctx, func() bool { return len(f.telegram.Shown(chat)) == before+n })
	return f.telegram.Shown(chat)[before:], err
}

// pressLater puts ten items aside and restarts once they are due. It returns the
// median time to a press's answer, and the time that the run took over them.
func (f *filled) pressLater(ctx context.Context) (answer, run time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cards, err := f.newCards(ctx, 10)
	var answers []time.Duration
	for _, card := range cards {
		id, pressErr := f.telegram.Press(person(), card, "⏰ Later")
		got, answerErr := f.telegram.WaitAnswer(ctx, id)
		answers, err = append(answers, got.After), cmp.Or(err, pressErr, answerErr)
	}
	if err != nil {
		return 0, 0, err
	}
	time.Sleep(500 * time.Millisecond)
	f.stop()
	time.Sleep(2 * time.Second)
	before := len(f.telegram.Writes())
	if err := f.restart(ctx, unpaced); err != nil {
		return 0, 0, err
	}
	if err := f.telegram.Wait(ctx, func() bool { return len(f.telegram.Writes()) >= before+2*len(cards) }); err != nil {
		return 0, 0, err
	}
	writes := f.telegram.Writes()[before:]
	return median(answers), writes[len(writes)-1].At.Sub(writes[0].At), nil
}

// fill gives a pager open items. At its default pace it folds nearly all of them.
func fill(ctx context.Context, o options, items int) (*filled, error) {
	s, err := newSender(newWorld(), "", 0)
	if err != nil {
		return nil, err
	}
	f := &filled{sender: s, o: o, data: fmt.Sprint("items-", items)}
	if err := f.restart(ctx); err != nil {
		return nil, err
	}
	err = share(items, func(int) error { return cmp.Or(ctx.Err(), f.send(f.url)) })
	for backlog := 1.0; backlog > 0 && err == nil; time.Sleep(100 * time.Millisecond) {
		backlog, err = f.metric("pager_backlog_cards")
		err = cmp.Or(err, ctx.Err())
	}
	return f, errors.Join(err, f.restart(ctx, unpaced))
}

// compareSizes times each way in with 1,000 items and with 100,000, in turns.
func compareSizes(ctx context.Context, o options) (targets []target, err error) {
	pagers := make([]*filled, 2)
	for i, items := range []int{1000, 100_000} {
		if pagers[i], err = fill(ctx, o, items); err != nil {
			return nil, err
		}
		defer func() { pagers[i].stop(); pagers[i].close() }()
	}
	var growth, slowest []float64
	row := func(name string, scales bool, times [][]time.Duration) {
		small, large := millis(median(times[0])), millis(median(times[1]))
		fmt.Printf("  %-26s %7.2f ms %7.2f ms\n", name, small, large)
		if slowest = append(slowest, large); scales {
			growth = append(growth, large/small)
		}
	}
	fmt.Println("\nWith this many items stored     1,000    100,000")
	for _, p := range probes() {
		times, err := inTurns(7*o.rounds, pagers, func(f *filled) (time.Duration, error) { return p.time(ctx, f) })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		row(p.name, p.scales, times)
	}
	heap, err := pagers[1].metric("go_memstats_heap_inuse_bytes")
	var answers, runs [2][]time.Duration
	for i := range 2 * o.rounds {
		answer, run, pressErr := pagers[i%2].pressLater(ctx)
		answers[i%2], runs[i%2], err = append(answers[i%2], answer), append(runs[i%2], run), cmp.Or(err, pressErr)
	}
	row("a press's answer", false, answers[:])
	row("a schedule run, 10 due", true, runs[:])
	return []target{
		{"worst slowdown from 1,000 items to 100,000", slices.Max(growth), 2, false},
		{"slowest way in with 100,000 items, ms", slices.Max(slowest), 100, false},
		{"heap with 100,000 items, MB", heap / (1 << 20), 30, false},
	}, err
}
