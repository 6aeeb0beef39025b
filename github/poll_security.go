package github

import (
	"context"
	"net/http"
	"time"

	"github.com/pager/pager/item"
)

const newestUpdateFirst = "sort=updated&direction=desc&per_page=100"

// alertsPoll returns the poll function of one scanner's feed.
func alertsPoll(scanner item.Scanner) func(*poller, context.Context) error {
	return func(p *poller, ctx context.Context) error { return p.pollAlerts(ctx, scanner) }
}

func (p *poller) pollAlerts(ctx context.Context, scanner item.Scanner) error {
	listing := hidingSecrets(scanner, inRepo(p.repo, "/%s/alerts?%s", scanner, newestUpdateFirst))
	seq := item.SeqRead(time.Now())
	updated, next, err := listUpdated(ctx, p, listing, alert.changedAt)
	if err != nil {
		return err
	}
	if len(updated) == 0 {
		return p.save(next)
	}
	stored, err := p.store.Item(item.AlertsID(p.repo.ID))
	if err != nil {
		return err
	}
	alerts := item.Alerts{}
	for _, listed := range updated {
		a := listed.item(scanner, p.repo, seq)
		// Each scan updates an open alert. Only one that was not open before is raised.
		wasOpen := stored.Alerts != nil && (*stored.Alerts)[a.Key()].Open
		if a.Open && !wasOpen {
			a.Raised = a.At
		}
		alerts[a.Key()] = a
	}
	p.collect(updated[0].changedAt(), item.Signal{Kind: item.KindAlerts, Repo: p.repo, Facts: item.Facts{Alerts: &alerts}})
	return p.save(next)
}

func (p *poller) pollAdvisories(ctx context.Context) error {
	if p.client.IsEnterpriseServer() {
		return nil // it has no vulnerability reports
	}
	seq := item.SeqRead(time.Now())
	updated, next, err := listUpdated(ctx, p, inRepo(p.repo, "/security-advisories?%s", newestUpdateFirst), advisory.changedAt)
	if p.repo.Private && HasStatus(err, http.StatusNotFound) {
		// With this message, IsOff holds for the error.
		return &Error{Status: http.StatusNotFound, Message: "they are not available in a private repository"}
	}
	if err != nil {
		return err
	}
	for _, a := range updated {
		p.collect(a.Created.Time, a.signal(p.repo, seq))
		wasReported := a.Submission != nil || a.State == "triage" // otherwise it is a maintainer's own draft
		if wasReported {
			webhook := p.newPayload("reported")
			webhook.Advisory = a
			p.collect(a.Created.Time, webhook.advisorySignals()...)
		}
	}
	return p.save(next)
}
