package github

import (
	"context"
	"maps"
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
		return c.readFailedJobs(ctx, it)
	case item.KindDeployment:
		return c.readDeployment(ctx, it)
	case item.KindAlerts:
		return c.readAlerts(ctx, it)
	case item.KindAdvisory:
		return c.readAdvisory(ctx, it)
	case item.KindDependency:
		return c.readUpdates(ctx, it)
	default:
		return nil, nil
	}
}

func (c *Client) readIssue(ctx context.Context, it item.Item) ([]item.Signal, error) {
	at := time.Now()
	t, err := get[thread](ctx, c, inRepo(it.Repo, "/issues/%d", it.Thread.Number))
	if err != nil {
		return nil, err
	}
	return fromAPI(t.signal(it.Kind, it.Repo, item.SeqRead(at))), nil
}

// mergeStateWait is the time that GitHub gets to work out whether a pull request
// can be merged. It starts when it is first asked, and sends no webhook.
const mergeStateWait = 2 * time.Second

// readPull's first signal holds the checks of an open pull request. After a
// failure it says that they could not be read, so that older ones are not shown.
func (c *Client) readPull(ctx context.Context, it item.Item) ([]item.Signal, error) {
	pull, err := c.Pull(ctx, it.Repo, it.Thread.Number)
	if err == nil && pull.Header.Ended == "" && pull.State == "unknown" {
		select {
		case <-time.After(mergeStateWait):
		case <-ctx.Done():
		}
		pull, err = c.Pull(ctx, it.Repo, it.Thread.Number)
	}
	if err != nil {
		return failedRead(it), err
	}
	if pull.Header.Ended != "" {
		return pull.Signals, nil
	}
	var runs []run
	pull.Checks, runs, err = c.readHead(ctx, it.Repo, pull)
	if pull.Refs.Fork {
		pull.Runs = map[int64]item.ForkRun{}
		for _, r := range runs {
			pull.Runs[r.ID] = r.forkRun()
		}
	}
	return pull.Signals, err
}

// failedRead returns what a read that failed tells of an item: that a pull
// request's checks are not known. It holds no text from GitHub.
func failedRead(it item.Item) []item.Signal {
	if it.Kind != item.KindPull || it.Thread.Refs.Head == "" {
		return nil
	}
	return []item.Signal{checksSignal(it, unreadableChecks(it.Thread.Refs.Head))}
}

// checksSignal tells of nothing but a pull request's checks.
func checksSignal(it item.Item, checks item.Checks) item.Signal {
	thread := &item.Thread{Number: it.Thread.Number, Pull: item.Pull{Checks: checks}}
	return item.Signal{Kind: item.KindPull, Repo: it.Repo, Facts: item.Facts{Thread: thread}, FromAPI: true}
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

// readUpdates reads the pull requests that changed last, which are the ones in doubt.
func (c *Client) readUpdates(ctx context.Context, it item.Item) (signals []item.Signal, err error) {
	bumps := slices.SortedFunc(maps.Values(it.Dependency.Pulls), func(a, b item.UpdatePull) int { return b.At.Compare(a.At) })
	for _, b := range bumps[:min(len(bumps), 10)] {
		pull, err := c.Pull(ctx, b.Repo, b.Number)
		if err != nil && !isGone(err) {
			return signals, err
		}
		signals = append(signals, pull.Signals...)
	}
	return signals, nil
}
