package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A notifier is pager or Alertmanager in a world of its own.
type notifier struct {
	*world
	name string
	// serve starts it, on the data that it had.
	serve func() (*process, error)
	// page and alarm send it an ordinary or an urgent matter. Once all their calls
	// have returned, it has acknowledged all.
	page, alarm func(p *process, title string) error
}

func alertmanagerNotifier(o options, data string) notifier {
	w := newWorld()
	return notifier{
		world: w, name: "Alertmanager",
		serve: func() (*process, error) { return w.serveAlertmanager(o, data) },
		page:  func(p *process, title string) error { return w.alert(p, title, "warning") },
		alarm: func(p *process, title string) error { return w.alert(p, title, "critical") },
	}
}

// pagerNotifier has an issue for an ordinary matter, and a red main for an urgent
// one. With no polling and no known hook, it cannot fetch either a second time.
func pagerNotifier(ctx context.Context, o options, data string, settings ...string) notifier {
	w := newWorld()
	repo := w.github.AddRepo("acme/shop", fakehub.Settings{})
	hook := holdWebhooks(repo)
	deliver := func(p *process) (err error) {
		for _, webhook := range hook.TakeHeld() {
			err = cmp.Or(err, w.deliver(p.url, webhook.Event, webhook.Payload))
		}
		return err
	}
	return notifier{
		world: w, name: "pager",
		serve: func() (*process, error) {
			return w.servePager(ctx, o, data, append(settings, "PAGER_GITHUB_POLL=off")...)
		},
		page: func(p *process, title string) error {
			repo.OpenIssue("visitor", title, "")
			return deliver(p)
		},
		alarm: func(p *process, title string) error {
			repo.StartRun(fakehub.RunSpec{Workflow: title}).Finish("failure")
			return deliver(p)
		},
	}
}

var (
	matterTitle = regexp.MustCompile(`Matter\d+`)
	foldedCount = regexp.MustCompile(`(\d+) items? (?:is|are) waiting`)
)

func (n notifier) pageMany(p *process, count int) error {
	return share(count, func(i int) error { return n.page(p, fmt.Sprint("Matter", i)) })
}

// A tally is what the chat shows of the ordinary matters.
type tally struct {
	shown    int // in a message of their own
	repeated int // messages beyond the first of each
	folded   int // counted in a summary
}

func (n notifier) tally() (t tally) {
	seen := map[string]bool{}
	for _, m := range n.telegram.Shown(chat) {
		title := matterTitle.FindString(m.Text)
		switch summary := foldedCount.FindStringSubmatch(m.Text); {
		case summary != nil:
			t.folded, _ = strconv.Atoi(summary[1])
		case seen[title]:
			t.repeated++
		case title != "":
			seen[title] = true
			t.shown++
		}
	}
	return t
}

// watch calls look again and again for a time.
func watch(ctx context.Context, length time.Duration, look func()) error {
	for end := time.Now().Add(length); ctx.Err() == nil && time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		look()
	}
	return ctx.Err()
}

const (
	outageMatters = 200
	outageWatch   = 15 * time.Second
)

// outage has matters acknowledged while Telegram is down, kills the process, and
// starts it again once Telegram is back. No matter is sent to it twice.
func (n notifier) outage(ctx context.Context) (tally, error) {
	defer n.close()
	mend := n.telegram.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
	p, err := n.serve()
	if err != nil {
		return tally{}, err
	}
	err = n.pageMany(p, outageMatters)
	if p.end(syscall.SIGKILL); err != nil {
		return tally{}, err
	}
	mend()
	if p, err = n.serve(); err != nil {
		return tally{}, err
	}
	defer p.stop()
	if err := watch(ctx, outageWatch, func() {}); err != nil {
		return tally{}, err
	}
	t := n.tally()
	// An empty chat would say nothing of a notifier that cannot send at all.
	_, err = n.untilSent(func() error { return n.page(p, "Afterwards") })
	return t, err
}

func compareOutages(ctx context.Context, o options) ([]target, error) {
	fmt.Printf("\n%d acknowledged while Telegram is down, then kill -9; %v after the restart\n", outageMatters, outageWatch)
	var results []tally
	for _, n := range []notifier{pagerNotifier(ctx, o, "outage", unpaced), alertmanagerNotifier(o, "outage")} {
		t, err := n.outage(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.name, err)
		}
		fmt.Printf("  %-14s %3d shown, %d repeated\n", n.name, t.shown, t.repeated)
		results = append(results, t)
	}
	return []target{
		{"shown after an outage and a kill", float64(results[0].shown), outageMatters, true},
		{"second cards after an outage and a kill", float64(results[0].repeated), 0, false},
	}, nil
}

const (
	stormMatters = 500
	stormWatch   = 90 * time.Second
	never        = time.Duration(math.MaxInt64)
)

type stormResult struct {
	tally
	urgent  time.Duration // from its request to its message
	all     time.Duration // from the first request until all were shown or folded
	refused int           // writes that got 429
}

// storm has many matters come at once, and then an urgent one, under Telegram's limits.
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
	err = n.pageMany(p, stormMatters)
	alarmed := time.Now()
	if err := errors.Join(err, n.alarm(p, "Emergency")); err != nil {
		return r, err
	}
	err = watch(ctx, stormWatch-time.Since(began), func() {
		if slices.ContainsFunc(n.telegram.Shown(chat), func(m fakegram.Message) bool { return strings.Contains(m.Text, "Emergency") }) {
			r.urgent = min(r.urgent, time.Since(alarmed))
		}
		if r.tally = n.tally(); r.shown+r.folded == stormMatters {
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
	fmt.Printf("\n%d at once and then an urgent one, at 20 writes a minute; after %v\n", stormMatters, stormWatch)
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
		{"seconds to the urgent card in a storm", min(ours.urgent, stormWatch).Seconds(), 5, false},
		{"in a card or the summary after a storm", float64(ours.shown + ours.folded), stormMatters, true},
		{"writes refused with 429 in a storm", float64(ours.refused), 0, false},
	}, nil
}
