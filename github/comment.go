package github

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// A Comment is something to post in a thread.
type Comment struct {
	Text string
	Root int64 // see [item.Activity.Root]
	// For is the login of the comment's author, if the credential is somebody else's.
	For string
	// Key goes into a hidden marker in the text, so that a retry can find out whether
	// the comment was posted. It must be letters and digits.
	Key string
	// Since is a time before the first try to post the comment. It is zero on the first try.
	Since time.Time
}

// markerPattern matches the hidden marker of a comment that pager posted. Its groups are
// [Comment.Key] and [Comment.For].
var markerPattern = regexp.MustCompile(`<!-- pager (\w+)(?: for ([\w-]+))? -->$`)

// marker returns the HTML comment that [markerPattern] matches.
func (draft Comment) marker() string {
	if draft.For != "" {
		return "<!-- pager " + draft.Key + " for " + draft.For + " -->"
	}
	return "<!-- pager " + draft.Key + " -->"
}

func (draft Comment) markedText() string { return draft.Text + "\n\n" + draft.marker() }

// Posted reports whether the thread has a comment with the draft's key. It only reads.
func (c *Client) Posted(ctx context.Context, it item.Item, draft Comment) (bool, error) {
	if it.Kind == item.KindDiscussion {
		d, err := c.discussion(ctx, it)
		return d.Comments.contain(draft.marker()), err
	}
	listing := inRepo(it.Repo, "/issues/%d/comments", it.Thread.Number)
	if draft.Root != 0 {
		listing = inRepo(it.Repo, "/pulls/%d/comments", it.Thread.Number)
	}
	if !draft.Since.IsZero() {
		// An hour's margin covers a clock that is ahead of GitHub's.
		listing = listing.withQuery("since=" + draft.Since.Add(-time.Hour).UTC().Format(time.RFC3339))
	}
	for page, err := range pagesFromEnd[comment](ctx, c, listing) {
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(page, func(c comment) bool { return strings.Contains(c.Body, draft.marker()) }) {
			return true, nil
		}
	}
	return false, nil
}

// Comment posts a comment, unless an earlier try has. It returns the new comment's signal,
// except in a discussion.
func (c *Client) Comment(ctx context.Context, it item.Item, draft Comment) ([]item.Signal, error) {
	text := draft.markedText()
	if it.Kind == item.KindDiscussion {
		return nil, c.commentInDiscussion(ctx, it, draft.Root, text, draft.marker())
	}
	if !draft.Since.IsZero() {
		found, err := c.Posted(ctx, it, draft)
		if err != nil || found {
			return nil, err
		}
	}
	post := inRepo(it.Repo, "/issues/%d/comments", it.Thread.Number)
	if draft.Root != 0 {
		post = inRepo(it.Repo, "/pulls/%d/comments/%d/replies", it.Thread.Number, draft.Root)
	}
	var posted comment
	if err := c.write(ctx, http.MethodPost, post, map[string]string{"body": text}, &posted); err != nil {
		return nil, err
	}
	event := posted.event(item.Commented, posted.Created)
	event.Root = draft.Root
	return fromAPI(item.Signal{
		Kind: it.Kind, Repo: it.Repo, Facts: item.Facts{Thread: &item.Thread{Number: it.Thread.Number}}, Event: event,
	}), nil
}
