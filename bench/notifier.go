package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A notifier is pager or Alertmanager, with stand-ins of its own.
type notifier struct {
	*standIns
	name string
	// serve starts it. After a restart it has the same data folder.
	serve func() (*process, error)
	// send and sendUrgent tell it of an ordinary or an urgent event. Once all such
	// calls have returned, it has acknowledged every event.
	send, sendUrgent func(p *process, title string) error
}

func alertmanagerNotifier(o options, data string) notifier {
	env := newStandIns()
	return notifier{
		standIns: env, name: "Alertmanager",
		serve:      func() (*process, error) { return env.serveAlertmanager(o, data) },
		send:       func(p *process, title string) error { return env.alert(p, title, "warning") },
		sendUrgent: func(p *process, title string) error { return env.alert(p, title, "critical") },
	}
}

// pagerNotifier sends a new issue as the ordinary event, and a failed run on main as
// the urgent one. Polling is off and pager does not know the hook, so it cannot
// recover a lost event from GitHub.
func pagerNotifier(ctx context.Context, o options, data string, settings ...string) notifier {
	env := newStandIns()
	repo := env.github.AddRepo("acme/shop", fakehub.Settings{})
	hook := holdWebhooks(repo)
	deliver := func(p *process) error {
		for _, webhook := range hook.TakeHeld() {
			if err := env.deliver(p.url, webhook.Event, webhook.Payload); err != nil {
				return err
			}
		}
		return nil
	}
	return notifier{
		standIns: env, name: "pager",
		serve: func() (*process, error) {
			return env.servePager(ctx, o, data, append(settings, "PAGER_GITHUB_POLL=off")...)
		},
		send: func(p *process, title string) error {
			repo.OpenIssue("visitor", title, "")
			return deliver(p)
		},
		sendUrgent: func(p *process, title string) error {
			repo.StartRun(fakehub.RunSpec{Workflow: title}).Finish("failure")
			return deliver(p)
		},
	}
}

var (
	eventTitle  = regexp.MustCompile(`Event\d+`)
	foldedCount = regexp.MustCompile(`(\d+) items? (?:is|are) waiting`)
)

func (n notifier) sendMany(p *process, count int) error {
	return inParallel(count, func(i int) error { return n.send(p, fmt.Sprint("Event", i)) })
}

// A chatCount is what the chat shows of the ordinary events.
type chatCount struct {
	shown    int // in a message of their own
	repeated int // messages beyond the first of each
	folded   int // counted in a summary
}

func (n notifier) countChat() (t chatCount) {
	seen := map[string]bool{}
	for _, m := range n.telegram.Shown(chat) {
		title := eventTitle.FindString(m.Text)
		summary := foldedCount.FindStringSubmatch(m.Text)
		switch {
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

// watch calls observe again and again for a time.
func watch(ctx context.Context, length time.Duration, observe func()) error {
	for end := time.Now().Add(length); ctx.Err() == nil && time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		observe()
	}
	return ctx.Err()
}
