package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// fewItems is what the smaller of the two pagers holds.
const fewItems = 1000

// A filledPager is a running pager that has been given many open items.
type filledPager struct {
	standIns *standIns
	sender   *sender
	process  *process
	options  options
	data     string // the name of its data folder
}

// A probe times one request or command, once.
type probe struct {
	name         string
	mustStayFlat bool // it must not slow down as the items grow
	time         func(context.Context, *filledPager) (time.Duration, error)
}

func probes() []probe {
	return []probe{
		{name: "start-up", mustStayFlat: true, time: timeStartUp},
		pageProbe("/health"), pageProbe("/"), pageProbe("/items"), pageProbe("/runs"), pageProbe("/metrics"),
		pageProbe("/items?person=*&repo=acme/shop&kind=issue"), pageProbe("/items?q=shop"), pageProbe("/items?q=shop+999"),
		pageProbe("/why?about=acme/shop%23500"),
		commandProbe("why", "acme/shop#500"), commandProbe("runs", "list"), commandProbe("audit"), commandProbe("check"),
		{name: "/inbox", mustStayFlat: true, time: timeInbox},
	}
}

func timeStartUp(ctx context.Context, f *filledPager) (time.Duration, error) {
	if err := f.restart(ctx, unpaced); err != nil {
		return 0, err
	}
	return f.process.startup, nil
}

func timeInbox(_ context.Context, f *filledPager) (time.Duration, error) {
	return f.standIns.timeToMessage(func() error {
		f.standIns.telegram.Say(person(), chat, 0, "/inbox")
		return nil
	})
}

func pageProbe(path string) probe {
	timeGet := func(_ context.Context, f *filledPager) (time.Duration, error) {
		began := time.Now()
		_, err := f.get(path)
		return time.Since(began), err
	}
	return probe{name: "GET " + path, mustStayFlat: true, time: timeGet}
}

func commandProbe(args ...string) probe {
	timeCommand := func(_ context.Context, f *filledPager) (time.Duration, error) {
		began := time.Now()
		err := f.standIns.pager(f.options, f.data, args...).Run()
		return time.Since(began), err
	}
	return probe{name: "pager " + args[0], time: timeCommand}
}

func (f *filledPager) get(path string) ([]byte, error) {
	return f.standIns.do(http.MethodGet, f.process.url+path, nil, "Authorization", "Bearer "+secret)
}

func (f *filledPager) metric(name string) (float64, error) {
	metrics, err := f.get("/metrics")
	if err != nil {
		return 0, err
	}
	return numberAfter(metrics, name)
}

// restart stops the process, if there is one, and starts another on the same data.
func (f *filledPager) restart(ctx context.Context, settings ...string) (err error) {
	f.stop()
	f.process, err = f.standIns.servePager(ctx, f.options, f.data, settings...)
	return err
}

func (f *filledPager) stop() {
	if f.process != nil {
		f.process.stop()
		f.process = nil
	}
}

func (f *filledPager) close() {
	f.stop()
	f.standIns.close()
}

// newCards opens n issues, and returns their cards.
func (f *filledPager) newCards(ctx context.Context, n int) ([]fakegram.Message, error) {
	telegram := f.standIns.telegram
	before := len(telegram.Shown(chat))
	for range n {
		if err := f.sender.send(f.process.url); err != nil {
			return nil, err
		}
	}
	err := telegram.Wait(ctx, func() bool { return len(telegram.Shown(chat)) == before+n })
	return telegram.Shown(chat)[before:], err
}

// laterTimes are what pressLater measures.
type laterTimes struct {
	answer      time.Duration // the median, from a press to its answer
	scheduleRun time.Duration // from the first write to the last, when the items come back
}

// pressLater snoozes ten items for two seconds, and restarts pager once they are
// due, so that its first schedule run brings them all back.
func (f *filledPager) pressLater(ctx context.Context) (laterTimes, error) {
	ctx, cancel := context.WithTimeout(ctx, waitLimit)
	defer cancel()
	telegram := f.standIns.telegram
	cards, err := f.newCards(ctx, 10)
	if err != nil {
		return laterTimes{}, err
	}
	var answers []time.Duration
	for _, card := range cards {
		// Later has only one choice here, so it takes a single press.
		id, err := telegram.Press(person(), card, "⏰ Later")
		if err != nil {
			return laterTimes{}, err
		}
		answer, err := telegram.WaitAnswer(ctx, id)
		if err != nil {
			return laterTimes{}, err
		}
		answers = append(answers, answer.After)
	}
	time.Sleep(500 * time.Millisecond) // for the cards to be edited
	f.stop()
	time.Sleep(2 * time.Second) // for the items to become due

	before := len(telegram.Writes())
	if err := f.restart(ctx, unpaced); err != nil {
		return laterTimes{}, err
	}
	wantWrites := before + 2*len(cards) // an item that comes back takes two writes
	if err := telegram.Wait(ctx, func() bool { return len(telegram.Writes()) >= wantWrites }); err != nil {
		return laterTimes{}, err
	}
	writes := telegram.Writes()[before:]
	return laterTimes{answer: median(answers), scheduleRun: writes[len(writes)-1].At.Sub(writes[0].At)}, nil
}

// newFilledPager starts a pager, and gives it open items.
func newFilledPager(ctx context.Context, o options, data string, items int) (*filledPager, error) {
	f := &filledPager{standIns: newStandIns(), options: o, data: data}
	if err := f.fill(ctx, items); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// fill sends the items at pager's default pacing, so that it folds nearly all of
// them rather than send a card for each. It then restarts pager without pacing.
func (f *filledPager) fill(ctx context.Context, items int) (err error) {
	f.sender, err = newSender(f.standIns, "", 0)
	if err != nil {
		return err
	}
	if err := f.restart(ctx); err != nil {
		return err
	}
	err = inParallel(items, func(int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return f.sender.send(f.process.url)
	})
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		backlog, err := f.metric("pager_backlog_cards")
		if err != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
		if backlog == 0 {
			return f.restartOnceIndexed(ctx)
		}
	}
	return ctx.Err()
}

// restartOnceIndexed first waits until the dashboard's index has all the items.
func (f *filledPager) restartOnceIndexed(ctx context.Context) error {
	began := time.Now()
	for ctx.Err() == nil {
		page, err := f.get("/items")
		if err != nil {
			return err
		}
		if !bytes.Contains(page, []byte("not in this list yet")) {
			fmt.Printf("The dashboard's index of %s caught up in %.1f s\n", f.data, time.Since(began).Seconds())
			return f.restart(ctx, unpaced)
		}
	}
	return ctx.Err()
}

// compareSizes times each probe on a pager with few items and on one with many.
func compareSizes(ctx context.Context, o options) ([]target, error) {
	small, err := newFilledPager(ctx, o, "few-items", fewItems)
	if err != nil {
		return nil, err
	}
	defer small.close()
	large, err := newFilledPager(ctx, o, "many-items", o.items)
	if err != nil {
		return nil, err
	}
	defer large.close()
	pagers := []*filledPager{small, large}

	var worstSlowdown, slowest float64
	printRow := func(name string, mustStayFlat bool, times [][]time.Duration) {
		withFew, withMany := millis(median(times[0])), millis(median(times[1]))
		fmt.Printf("  %-46s %7.2f ms %7.2f ms\n", name, withFew, withMany)
		slowest = max(slowest, withMany)
		if mustStayFlat {
			worstSlowdown = max(worstSlowdown, withMany/withFew)
		}
	}
	fmt.Printf("\n%-48s %10d %10d\n", "With this many items stored", fewItems, o.items)
	for _, p := range probes() {
		times, err := interleave(7*o.rounds, pagers, func(f *filledPager) (time.Duration, error) { return p.time(ctx, f) })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		printRow(p.name, p.mustStayFlat, times)
	}
	heap, err := large.metric("go_memstats_heap_inuse_bytes")
	if err != nil {
		return nil, err
	}

	results, err := interleave(o.rounds, pagers, func(f *filledPager) (laterTimes, error) { return f.pressLater(ctx) })
	if err != nil {
		return nil, fmt.Errorf("press Later: %w", err)
	}
	answers := make([][]time.Duration, len(pagers))
	scheduleRuns := make([][]time.Duration, len(pagers))
	for i, rounds := range results {
		for _, times := range rounds {
			answers[i] = append(answers[i], times.answer)
			scheduleRuns[i] = append(scheduleRuns[i], times.scheduleRun)
		}
	}
	printRow("a press's answer", false, answers)
	printRow("a schedule run, 10 due", true, scheduleRuns)
	return []target{
		atMost(fmt.Sprintf("worst slowdown from %d items to %d", fewItems, o.items), worstSlowdown, 2),
		atMost(fmt.Sprintf("slowest request with %d items, ms", o.items), slowest, 100),
		atMost(fmt.Sprintf("heap with %d items, MB", o.items), heap/(1<<20), 30),
	}, nil
}
