package github

import (
	"context"
	"net/http"
	"time"

	"github.com/pager/pager/item"
)

// Close closes an issue or a pull request, and returns what GitHub then says of
// it. It is safe to repeat.
func (c *Client) Close(ctx context.Context, it item.Item) (item.Signal, error) {
	path, body := inRepo(it.Repo, "/pulls/%d", it.Thread.Number), map[string]string{"state": "closed"}
	if it.Kind == item.KindIssue {
		path, body["state_reason"] = inRepo(it.Repo, "/issues/%d", it.Thread.Number), "completed"
	}
	var t thread
	err := c.write(ctx, http.MethodPatch, path, body, &t)
	t.Number = it.Thread.Number
	return fromAPI(t.signal(it.Kind, it.Repo, item.SeqRead(time.Now())))[0], err
}
