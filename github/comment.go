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
	Root int64 // see [item.Word.Root]
	// For is the login of its author, if the credential is somebody else's.
	For string
	// Key is hidden in the text, so that a comment that may have been posted
	// can be looked for. It must be letters and digits.
	Key string
	// Since is a time before any try to post it. If it is zero, this is the first.
	Since time.Time
}

// onBehalf finds the author of a comment that was posted with another's credential.
var onBehalf = regexp.MustCompile(`<!-- pager \w+ for ([\w-]+) -->$`)

// Comment posts a comment, unless an earlier try has. It returns what GitHub
// says of a new one, if anything.
func (c *Client) Comment(ctx context.Context, it item.Item, say Comment) ([]item.Signal, error) {
	mark := "<!-- pager " + say.Key + " -->"
	if say.For != "" {
		mark = "<!-- pager " + say.Key + " for " + say.For + " -->"
	}
	text := say.Text + "\n\n" + mark
	if it.Kind == item.KindDiscussion {
		return nil, c.discuss(ctx, it, say.Root, text, mark)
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
			return nil, err
		}
	}
	var posted comment
	if err := c.write(ctx, http.MethodPost, post, map[string]string{"body": text}, &posted); err != nil {
		return nil, err
	}
	deed := posted.deed(item.Commented, posted.Created)
	deed.Root = say.Root
	return asked(item.Signal{
		Kind: it.Kind, Repo: it.Repo, Facts: item.Facts{Thread: &item.Thread{Number: it.Thread.Number}}, Deed: deed,
	}), nil
}
