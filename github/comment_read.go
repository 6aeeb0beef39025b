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

// rereadComments asks what the comments that keep a thread open say now, or whether
// they are deleted. A deleted one uncovers the one before it, which is read in its turn.
//
// A comment also seems deleted to a credential that has lost the repository, so
// the caller must read the repository before it believes the result.
func (c *Client) rereadComments(ctx context.Context, it item.Item, wanted func(item.Activity) bool) (signals []item.Signal, err error) {
	read := map[int64]bool{}
	for range maxCommentReads {
		waiting := it.Thread.WaitingComments()
		next := slices.IndexFunc(waiting, func(w item.Activity) bool { return !read[w.Seq] && wanted(w) })
		if next < 0 {
			break
		}
		word := waiting[next]
		read[word.Seq] = true
		text, err := c.readComment(ctx, it, word)
		if err != nil {
			return signals, err
		}
		if !textDiffers(text, it.Thread.Texts[word.Seq]) {
			continue
		}
		text.Changed = true
		signal := textSignal(it, map[int64]item.Text{word.Seq: text})
		signals = append(signals, signal)
		it = it.Apply(signal, nil)
	}
	return signals, nil
}

// textDiffers reports whether a text that was read says more than the stored one.
func textDiffers(read, stored item.Text) bool {
	return read.State != stored.State || read.Body != stored.Body || !read.At.Equal(stored.At)
}

func textSignal(it item.Item, texts map[int64]item.Text) item.Signal {
	return item.Signal{Kind: it.Kind, Repo: it.Repo, FromAPI: true, Facts: item.Facts{
		Thread: &item.Thread{Number: it.Thread.Number, Texts: texts},
	}}
}

// readComment reads the present text of a word's comment or review.
func (c *Client) readComment(ctx context.Context, it item.Item, word item.Activity) (item.Text, error) {
	var (
		found comment
		err   error
	)
	at := time.Now()
	switch {
	case it.Kind == item.KindDiscussion:
		found, err = c.discussionComment(ctx, it.Repo, word.Node)
	case word.Root != 0:
		found, err = get[comment](ctx, c, inRepo(it.Repo, "/pulls/comments/%d", word.Seq))
	case word.IsInReview():
		found, err = get[comment](ctx, c, inRepo(it.Repo, "/pulls/%d/reviews/%d", it.Thread.Number, word.Seq))
	default:
		found, err = get[comment](ctx, c, inRepo(it.Repo, "/issues/comments/%d", word.Seq))
	}
	if HasStatus(err, http.StatusNotFound) || err == nil && found.isPlaceholder(it.Kind) {
		return deletedText(at.UTC().Truncate(time.Second), word.Review), nil
	}
	return found.text(item.SeqRead(at)), err
}

// isPlaceholder reports whether a comment is what a discussion keeps of a deleted one that has replies.
func (c comment) isPlaceholder(kind item.Kind) bool {
	return kind == item.KindDiscussion && c.Body == ""
}
