package github

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/item"
)

// Read asks GitHub for an item's present state, and for the details that webhooks lack.
// If some calls fail, it returns what the others gave together with the error.
func (c *Client) Read(ctx context.Context, it item.Item) ([]item.Signal, error) {
	switch it.Kind {
	case item.KindIssue:
		return c.readIssue(ctx, it)
	case item.KindPull:
		return c.readPull(ctx, it)
	case item.KindDiscussion:
		return c.readDiscussion(ctx, it)
	case item.KindWorkflow, item.KindStatus:
		return c.readWorkflow(ctx, it)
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
	signals := []item.Signal{t.readSignal(it.Kind, it.Repo, at)}
	if !t.hasComments() || !it.Thread.IsOpeningOnly() || it.IsOwned() {
		return signals, nil
	}
	comments, err := c.readIssueComments(ctx, it.Repo, &t)
	return append(signals, comments...), err
}

// readIssueComments returns the signals that the webhooks of an issue's comments would give.
func (c *Client) readIssueComments(ctx context.Context, repo item.Repo, issue *thread) ([]item.Signal, error) {
	comments, err := listTail[comment](ctx, c, inRepo(repo, "/issues/%d/comments", issue.Number))
	if err != nil {
		return nil, err
	}
	var signals []item.Signal
	for _, comment := range comments {
		webhook := payload{Action: "created", Issue: issue, Comment: comment}
		for _, signal := range webhook.commentSignals() {
			signal.Repo = repo
			signal.FromAPI = true
			signals = append(signals, signal)
		}
	}
	return signals, nil
}

// mergeStateWait is how long pager gives GitHub to work out whether a pull request can be
// merged. GitHub starts that work when it is first asked, and sends no webhook at its end.
const mergeStateWait = 2 * time.Second

// readPull reads a pull request and, if it is open, its checks. The first signal holds
// them. After a failure it says that they are unreadable, so that no card shows older ones.
func (c *Client) readPull(ctx context.Context, it item.Item) ([]item.Signal, error) {
	pull, err := c.Pull(ctx, it.Repo, it.Thread.Number)
	if err == nil && pull.Header.Ended == "" && pull.State == "unknown" {
		if err := backoff.Sleep(ctx, mergeStateWait); err != nil {
			return failedRead(it), err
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
	if err == nil && it.Thread.HasReviewReplies() {
		pull.Resolved, err = c.resolvedThreads(ctx, it.Repo, pull.Header.Node)
		err = ignoreDenied(err) // every review thread then counts as unresolved
	}
	return pull.Signals, err
}

// failedRead returns the signals of a read that failed. For a pull request, they mark its
// checks unreadable. For a workflow, they let its runs count as they are. They hold no
// new text from GitHub.
func failedRead(it item.Item) []item.Signal {
	if it.Workflow != nil {
		return unreadWorkflow(it)
	}
	if it.Kind != item.KindPull || it.Thread.Refs.Head == "" {
		return nil
	}
	return []item.Signal{checksSignal(it, unreadableChecks(it.Thread.Refs.Head))}
}

// checksSignal returns a signal that holds only a pull request's checks.
func checksSignal(it item.Item, checks item.Checks) item.Signal {
	thread := &item.Thread{Number: it.Thread.Number, Pull: item.Pull{Checks: checks}}
	return item.Signal{Kind: item.KindPull, Repo: it.Repo, Facts: item.Facts{Thread: thread}, FromAPI: true}
}

// maxGroupReads bounds the calls for an item that groups many alerts or pull requests.
// Those that changed last are read, since only their state can be in doubt.
const maxGroupReads = 10

func (c *Client) readAlerts(ctx context.Context, it item.Item) (signals []item.Signal, err error) {
	alerts := slices.SortedFunc(maps.Values(*it.Alerts), func(a, b item.Alert) int { return b.At.Compare(a.At) })
	for _, a := range alerts[:min(len(alerts), maxGroupReads)] {
		signal, err := c.Alert(ctx, it.Repo, a)
		if isGone(err) {
			continue
		}
		if err != nil {
			return signals, err
		}
		signals = append(signals, signal)
	}
	return signals, nil
}

func (c *Client) readUpdates(ctx context.Context, it item.Item) (signals []item.Signal, err error) {
	updates := slices.SortedFunc(maps.Values(it.Dependency.Pulls), func(a, b item.UpdatePull) int { return b.At.Compare(a.At) })
	for _, update := range updates[:min(len(updates), maxGroupReads)] {
		pull, err := c.Pull(ctx, update.Repo, update.Number)
		if isGone(err) {
			continue
		}
		if err != nil {
			return signals, err
		}
		signals = append(signals, pull.Signals...)
	}
	return signals, nil
}
