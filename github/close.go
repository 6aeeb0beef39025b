package github

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/pager/pager/item"
)

// Close closes an issue or a pull request, and returns its new state. It is safe to repeat.
// Only an issue has a reason, which is [item.Completed] if none is given.
func (c *Client) Close(ctx context.Context, it item.Item, reason string) (item.Signal, error) {
	target := inRepo(it.Repo, "/pulls/%d", it.Thread.Number)
	body := map[string]string{"state": "closed"}
	if it.Kind == item.KindIssue {
		target = inRepo(it.Repo, "/issues/%d", it.Thread.Number)
		body["state_reason"] = cmp.Or(reason, item.Completed)
	}
	var t thread
	err := c.write(ctx, http.MethodPatch, target, body, &t)
	t.Number = it.Thread.Number
	return t.readSignal(it.Kind, it.Repo, time.Now()), err
}

// ClosedSince reports whether an issue or a pull request has been closed since a
// time, even if it is open again.
func (c *Client) ClosedSince(ctx context.Context, it item.Item, since time.Time) (bool, error) {
	since = since.Truncate(time.Second) // as GitHub's times are
	for page, err := range pages[[]issueEvent](ctx, c, inRepo(it.Repo, "/issues/events")) {
		if err != nil {
			return false, ignoreDenied(err)
		}
		for _, e := range page { // the newest first
			if e.Created.Before(since) {
				return false, nil
			}
			if e.Event == "closed" && e.Issue.Number == it.Thread.Number {
				return true, nil
			}
		}
	}
	return false, nil
}
