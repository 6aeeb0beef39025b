package github

import (
	"context"
	"net/http"
	"time"

	"github.com/pager/pager/item"
)

const lastChangedFirst = "sort=updated&direction=desc&per_page=100"

func alertFeed(scanner item.Scanner) func(*poller, context.Context) error {
	return func(l *poller, ctx context.Context) error { return l.alerts(ctx, scanner) }
}

func (l *poller) alerts(ctx context.Context, scanner item.Scanner) error {
	path := inRepo(l.repo, "/%s/alerts?%s", scanner, lastChangedFirst)
	if scanner == item.SecretScanning {
		path = path.withQuery("hide_secret=true")
	}
	seq := item.SeqRead(time.Now())
	all, next, err := changed(ctx, l, path, alert.changedAt)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return l.take(next)
	}
	known, err := l.Item(item.AlertsID(l.repo.ID))
	if err != nil {
		return err
	}
	alerts := item.Alerts{}
	for _, wire := range all {
		a := wire.item(scanner, l.repo, seq)
		// An alert also changes with each scan, which does not raise it again.
		if a.Open && (known.Alerts == nil || !(*known.Alerts)[a.Key()].Open) {
			a.Raised = a.At
		}
		alerts[a.Key()] = a
	}
	signal := item.Signal{Kind: item.KindAlerts, Repo: l.repo, Facts: item.Facts{Alerts: &alerts}}
	l.find(all[0].changedAt(), signal)
	return l.take(next)
}

func (l *poller) advisories(ctx context.Context) error {
	if l.IsEnterpriseServer() {
		return nil // it has no vulnerability reports
	}
	seq := item.SeqRead(time.Now())
	path := inRepo(l.repo, "/security-advisories?%s", lastChangedFirst)
	all, next, err := changed(ctx, l, path, func(a advisory) time.Time { return newest(a.Created, a.Updated) })
	if l.repo.Private && HasStatus(err, http.StatusNotFound) {
		return &Error{Status: http.StatusNotFound, Message: "they are not available in a private repository"}
	}
	if err != nil {
		return err
	}
	for _, a := range all {
		l.find(a.Created.Time, a.signal(l.repo, seq))
		if a.Submission != nil || a.State == "triage" { // and not a maintainer's own draft
			p := l.payload("reported")
			p.Advisory = a
			l.find(a.Created.Time, p.advisorySignals()...)
		}
	}
	return l.take(next)
}
