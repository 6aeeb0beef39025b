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
	// For is the login of its author, if the credential is somebody else's.
	For string
	// Key is hidden in the text, so that a comment that may have been posted
	// can be looked for. It must be letters and digits.
	Key string
	// Since is a time before any try to post it. If it is zero, this is the first.
	Since time.Time
}

// markerPattern finds the key of a comment that pager posted, and its author if it
// was posted with another's credential.
var markerPattern = regexp.MustCompile(`<!-- pager (\w+)(?: for ([\w-]+))? -->$`)

// marker returns what [markerPattern] finds.
func (say Comment) marker() string {
	if say.For != "" {
		return "<!-- pager " + say.Key + " for " + say.For + " -->"
	}
	return "<!-- pager " + say.Key + " -->"
}

// Posted reports whether the thread has the comment with say's key. It only reads.
func (c *Client) Posted(ctx context.Context, it item.Item, say Comment) (bool, error) {
	if it.Kind == item.KindDiscussion {
		d, err := c.discussion(ctx, it)
		return d.Comments.contain(say.marker()), err
	}
	listing := inRepo(it.Repo, "/issues/%d/comments", it.Thread.Number)
	if say.Root != 0 {
		listing = inRepo(it.Repo, "/pulls/%d/comments", it.Thread.Number)
	}
	if !say.Since.IsZero() {
		// An hour's margin covers a clock that is ahead of GitHub's.
		listing = listing.withQuery("since=" + say.Since.Add(-time.Hour).UTC().Format(time.RFC3339))
	}
	for page, err := range pagesFromEnd[comment](ctx, c, listing) {
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(page, func(c comment) bool { return strings.Contains(c.Body, say.marker()) }) {
			return true, nil
		}
	}
	return false, nil
}

// Comment posts a comment, unless an earlier try has. It returns what GitHub
// says of a new one, if anything.
func (c *Client) Comment(ctx context.Context, it item.Item, say Comment) ([]item.Signal, error) {
	text := say.Text + "\n\n" + say.marker()
	if it.Kind == item.KindDiscussion {
		return nil, c.commentInDiscussion(ctx, it, say.Root, text, say.marker())
	}
	if !say.Since.IsZero() {
		found, err := c.Posted(ctx, it, say)
		if err != nil || found {
			return nil, err
		}
	}
	post := inRepo(it.Repo, "/issues/%d/comments", it.Thread.Number)
	if say.Root != 0 {
		post = inRepo(it.Repo, "/pulls/%d/comments/%d/replies", it.Thread.Number, say.Root)
	}
	var posted comment
	if err := c.write(ctx, http.MethodPost, post, map[string]string{"body": text}, &posted); err != nil {
		return nil, err
	}
	deed := posted.event(item.Commented, posted.Created)
	deed.Root = say.Root
	return fromAPI(item.Signal{
		Kind: it.Kind, Repo: it.Repo, Facts: item.Facts{Thread: &item.Thread{Number: it.Thread.Number}}, Event: deed,
	}), nil
}
