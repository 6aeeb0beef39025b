package github

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// Read asks GitHub about an item: for the details that webhooks lack, and for
// how it stands now. It returns what it learned even if some calls failed.
func (c *Client) Read(ctx context.Context, it item.Item) ([]item.Signal, error) {
	switch it.Kind {
	case item.KindIssue:
		return c.readIssue(ctx, it)
	case item.KindPull:
		return c.readPull(ctx, it)
	case item.KindDiscussion:
		return c.readDiscussion(ctx, it)
	case item.KindWorkflow:
		return c.failedJobs(ctx, it)
	case item.KindDeployment:
		return c.readGate(ctx, it)
	case item.KindAlerts:
		return c.readAlerts(ctx, it)
	case item.KindAdvisory:
		return c.readAdvisory(ctx, it)
	case item.KindDependency:
		return c.readBumps(ctx, it)
	default:
		return nil, nil
	}
}

func (c *Client) readIssue(ctx context.Context, it item.Item) ([]item.Signal, error) {
	at := time.Now()
	t, err := get[thread](ctx, c, in(it.Repo, "/issues/%d", it.Thread.Number))
	if err != nil || t.Number != it.Thread.Number { // a moved issue answers from its new place
		return nil, err
	}
	return asked(t.signal(it.Kind, it.Repo, item.SeqRead(at))), nil
}

func (c *Client) readPull(ctx context.Context, it item.Item) ([]item.Signal, error) {
	pull, err := c.Pull(ctx, it.Repo, it.Thread.Number)
	if err != nil {
		return nil, err
	}
	if pull.Page.Ended != "" {
		return pull.Signals, nil
	}
	checks, checksErr := c.Checks(ctx, it.Repo, pull.Code.Head)
	reviews, reviewsErr := c.reviews(ctx, it.Repo, pull.Number)
	for _, login := range slices.Sorted(maps.Keys(reviews)) {
		if reviews[login].verdict() == item.Approved {
			checks.Approvers = append(checks.Approvers, login)
		} else {
			checks.Objectors = append(checks.Objectors, login)
		}
	}
	checks.Conflicts = pull.State == "dirty"
	if checksErr == nil {
		pull.Checks = checks
	}
	var runsErr error
	if pull.Code.Fork {
		pull.Runs, runsErr = c.forkRuns(ctx, it.Repo, pull.Code.Head)
	}
	return pull.Signals, mostHopeful(checksErr, reviewsErr, runsErr)
}

// Checks reads the check runs and commit statuses of a commit.
func (c *Client) Checks(ctx context.Context, repo item.Repo, commit string) (item.Checks, error) {
	now := time.Now().UTC()
	checks := item.Checks{Stamp: item.Stamp{At: now, Seq: item.SeqRead(now)}, Head: commit}
	count := func(name, state string) {
		switch state {
		case "success":
			checks.Passed++
		case "neutral", "skipped":
		case "", "pending", "action_required":
			checks.Pending++
		default:
			checks.Failed = append(checks.Failed, cut(name, 100))
		}
	}
	type page struct {
		Runs     []struct{ Name, Conclusion string } `json:"check_runs"`
		Statuses []struct{ Context, State string }
	}
	for _, kind := range []string{"check-runs", "status"} {
		for page, err := range pages[page](ctx, c, in(repo, "/commits/%s/%s", url.PathEscape(commit), kind)) {
			if err != nil {
				return checks, err
			}
			for _, run := range page.Runs {
				count(run.Name, run.Conclusion)
			}
			for _, status := range page.Statuses {
				count(status.Context, status.State)
			}
		}
	}
	return checks, nil
}

// reviews returns each reviewer's standing approval or request for changes.
func (c *Client) reviews(ctx context.Context, repo item.Repo, number int) (map[string]comment, error) {
	all, err := list[comment](ctx, c, in(repo, "/pulls/%d/reviews", number))
	standing := map[string]comment{}
	for _, review := range all {
		switch login := review.User.actor("").Login; review.verdict() {
		case item.Approved, item.WantedChanges:
			standing[login] = review
		case item.TookBack:
			delete(standing, login)
		}
	}
	return standing, err
}

func (c *Client) forkRuns(ctx context.Context, repo item.Repo, commit string) (map[int64]item.ForkRun, error) {
	page, err := get[runPage](ctx, c, in(repo, "/actions/runs?per_page=100&head_sha=%s", url.QueryEscape(commit)))
	runs := map[int64]item.ForkRun{}
	for _, r := range page.Runs {
		runs[r.ID] = r.forkRun()
	}
	return runs, err
}

// readAlerts reads the alerts that changed last, which are the ones in doubt.
func (c *Client) readAlerts(ctx context.Context, it item.Item) (signals []item.Signal, err error) {
	alerts := slices.SortedFunc(maps.Values(*it.Alerts), func(a, b item.Alert) int { return b.At.Compare(a.At) })
	for _, a := range alerts[:min(len(alerts), 10)] {
		s, err := c.Alert(ctx, it.Repo, a)
		if err == nil {
			signals = append(signals, s)
		} else if !isGone(err) {
			return signals, err
		}
	}
	return signals, nil
}

// readBumps reads the pull requests that changed last, which are the ones in doubt.
func (c *Client) readBumps(ctx context.Context, it item.Item) (signals []item.Signal, err error) {
	bumps := slices.SortedFunc(maps.Values(it.Dependency.Bumps), func(a, b item.Bump) int { return b.At.Compare(a.At) })
	for _, b := range bumps[:min(len(bumps), 10)] {
		pull, err := c.Pull(ctx, b.Repo, b.Number)
		if err != nil && !isGone(err) {
			return signals, err
		}
		signals = append(signals, pull.Signals...)
	}
	return signals, nil
}
