package github

import (
	"context"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// pollDefaultStatuses reads the commit statuses of the default branch's head.
func (p *poller) pollDefaultStatuses(ctx context.Context) error {
	type page struct {
		SHA      string
		Statuses []commitStatus
	}
	return pollHead(ctx, p, "status", func(page page) {
		for _, s := range page.Statuses {
			p.collectRecent(s.Created.Time, p.newPayload("").defaultStatusSignals(page.SHA, s))
		}
	})
}

// pollDefaultCheckRuns reads the check runs of the default branch's head.
func (p *poller) pollDefaultCheckRuns(ctx context.Context) error {
	type page struct {
		CheckRuns []checkRun `json:"check_runs"`
	}
	return pollHead(ctx, p, "check-runs", func(page page) {
		for _, k := range page.CheckRuns {
			p.collectRecent(k.Completed.Time, p.newPayload("completed").defaultCheckRunSignals(k))
		}
	})
}

// pollHead reads a listing of the default branch's head, if it has changed. It takes all
// entries and not only the new ones, since a commit can be checked before it becomes the head.
func pollHead[Page any](ctx context.Context, p *poller, listing string, visit func(Page)) error {
	read := 0
	next, err := scan(ctx, p, inRepo(p.repo, "/commits/HEAD/%s?per_page=100", listing), p.cursor.ETag, func(page Page) (more bool) {
		visit(page)
		read++
		return true
	})
	if err != nil {
		return err
	}
	if read > 1 {
		next.ETag = "" // it covers only the first page
	}
	return p.save(next)
}

// collectRecent is [poller.collect] for what is no older than the oldest run that is polled.
func (p *poller) collectRecent(at time.Time, signals []item.Signal) {
	if time.Since(at) < maxRerunAge {
		p.collect(at, signals...)
	}
}

// pollDeployments reads how the deployments to each lasting environment have gone, from the
// newest back to one that has ended. Each new status updates its deployment.
func (p *poller) pollDeployments(ctx context.Context) error {
	var deployments []deployment
	next, err := scan(ctx, p, inRepo(p.repo, "/deployments?per_page=100"), p.cursor.ETag, func(page []deployment) (more bool) {
		deployments = page
		return false
	})
	if err != nil {
		return err
	}
	since := later(p.cursor.Since, next.Since.Add(-maxRerunAge))
	hasEnded := map[string]bool{}
	for _, d := range deployments {
		environment := strings.ToLower(d.Environment)
		if hasEnded[environment] || d.Updated.Before(since) || d.stage() == item.StagePreview {
			continue
		}
		statuses, err := get[[]deploymentStatus](ctx, p.client, inRepo(p.repo, "/deployments/%d/statuses?per_page=10", d.ID))
		if err != nil && !isGone(err) {
			return err
		}
		for _, status := range statuses {
			webhook := p.newPayload("created")
			webhook.Deployment = d
			webhook.Status = status
			p.collect(status.Created.Time, webhook.deploymentResultSignals()...)
			if result := resultOf(status.State); result == item.Passed || result == item.Failed {
				hasEnded[environment] = true
			}
		}
	}
	return p.save(next)
}
