package github

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// maxCommentReads bounds the comments that are read one by one for a thread.
const maxCommentReads = 10

// rereadComments reads the wanted ones of the comments that keep a thread open, and returns
// a signal for each that was edited or deleted. After a deletion an older comment may
// keep the thread open, and that one is read too.
//
// To a credential that has lost the repository every comment seems deleted. So the caller
// must read the repository before it stores the result.
func (c *Client) rereadComments(ctx context.Context, it item.Item, wanted func(item.Activity) bool) ([]item.Signal, error) {
	var signals []item.Signal
	read := map[int64]bool{} // by the comment's id, which is its activity's Seq
	for range maxCommentReads {
		waiting := it.Thread.WaitingComments()
		next := slices.IndexFunc(waiting, func(a item.Activity) bool { return !read[a.Seq] && wanted(a) })
		if next < 0 {
			break
		}
		activity := waiting[next]
		read[activity.Seq] = true
		text, err := c.readComment(ctx, it, activity)
		if err != nil {
			return signals, err
		}
		if !textDiffers(text, it.Thread.Texts[activity.Seq]) {
			continue
		}
		text.Changed = true
		signal := textSignal(it, map[int64]item.Text{activity.Seq: text})
		signals = append(signals, signal)
		it = it.Apply(signal, nil)
	}
	return signals, nil
}

// textDiffers reports whether a text that was read is not the stored one.
func textDiffers(read, stored item.Text) bool {
	return read.State != stored.State || read.Body != stored.Body || !read.At.Equal(stored.At)
}

func textSignal(it item.Item, texts map[int64]item.Text) item.Signal {
	return item.Signal{Kind: it.Kind, Repo: it.Repo, FromAPI: true, Facts: item.Facts{
		Thread: &item.Thread{Number: it.Thread.Number, Texts: texts},
	}}
}

// readComment reads the present text of the comment or review behind an activity.
func (c *Client) readComment(ctx context.Context, it item.Item, activity item.Activity) (item.Text, error) {
	var (
		found comment
		err   error
	)
	at := time.Now()
	switch {
	case it.Kind == item.KindDiscussion:
		found, err = c.discussionComment(ctx, it.Repo, activity.Node)
	case activity.Root != 0:
		found, err = get[comment](ctx, c, inRepo(it.Repo, "/pulls/comments/%d", activity.Seq))
	case activity.IsInReview():
		found, err = get[comment](ctx, c, inRepo(it.Repo, "/pulls/%d/reviews/%d", it.Thread.Number, activity.Seq))
	default:
		found, err = get[comment](ctx, c, inRepo(it.Repo, "/issues/comments/%d", activity.Seq))
	}
	isPlaceholder := err == nil && found.isPlaceholder(it.Kind)
	if isPlaceholder || HasStatus(err, http.StatusNotFound) {
		return deletedText(at.UTC().Truncate(time.Second), activity.Review), nil
	}
	return found.text(item.SeqRead(at)), err
}

// isPlaceholder reports whether c is the empty comment that a discussion keeps in place of
// a deleted one that has replies.
func (c comment) isPlaceholder(kind item.Kind) bool {
	return kind == item.KindDiscussion && c.Body == ""
}
