package github

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// Close closes an issue or a pull request, and returns what GitHub then says of
// it. It is safe to repeat.
func (c *Client) Close(ctx context.Context, it item.Item) (item.Signal, error) {
	path, body := in(it.Repo, "/pulls/%d", it.Thread.Number), map[string]string{"state": "closed"}
	if it.Kind == item.KindIssue {
		path, body["state_reason"] = in(it.Repo, "/issues/%d", it.Thread.Number), "completed"
	}
	var t thread
	err := c.write(ctx, http.MethodPatch, path, body, &t)
	t.Number = it.Thread.Number
	return asked(t.signal(it.Kind, it.Repo, item.SeqRead(time.Now())))[0], err
}

// A Comment is something to post in a thread.
type Comment struct {
	Text string
	Root int64 // see [item.Word.Root]
	// Key is hidden in the text, so that a comment that may have been posted
	// can be looked for. It must be safe inside an HTML comment.
	Key string
	// Since is a time before any try to post it. If it is zero, this is the first.
	Since time.Time
}

// Comment posts a comment, unless an earlier try has.
func (c *Client) Comment(ctx context.Context, it item.Item, say Comment) error {
	mark := "<!-- pager " + say.Key + " -->"
	text := say.Text + "\n\n" + mark
	if it.Kind == item.KindDiscussion {
		return c.discuss(ctx, it, say.Root, text, mark)
	}
	all := in(it.Repo, "/issues/%d/comments", it.Thread.Number)
	post := all
	if say.Root != 0 {
		all = in(it.Repo, "/pulls/%d/comments", it.Thread.Number)
		post = in(it.Repo, "/pulls/%d/comments/%d/replies", it.Thread.Number, say.Root)
	}
	if !say.Since.IsZero() {
		// An hour's margin covers a clock that is ahead of GitHub's.
		recent, err := list[comment](ctx, c, all+"?since="+say.Since.Add(-time.Hour).UTC().Format(time.RFC3339))
		if err != nil || slices.ContainsFunc(recent, func(c comment) bool { return strings.Contains(c.Body, mark) }) {
			return err
		}
	}
	return c.write(ctx, http.MethodPost, post, map[string]string{"body": text}, nil)
}
