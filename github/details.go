package github

import (
	"context"

	"github.com/pager/pager/item"
)

// Details is [Client.Read] for signals that will be stored. It also reads the comments whose
// text the item lacks.
//
// Last, it reads each repository that the signals are about, since one that has just become
// private must not pass for public. If that fails, it returns none of what it has read.
func (c *Client) Details(ctx context.Context, it item.Item) ([]item.Signal, error) {
	signals, failure := c.Read(ctx, it)
	if it.Thread != nil && !isGoneOrMoved(failure) {
		texts, err := c.rereadComments(ctx, it, it.Thread.LacksText)
		signals = append(signals, texts...)
		failure = preferRetryable(failure, err)
	}
	current := map[int64]item.Repo{}
	for i, s := range signals {
		if _, read := current[s.Repo.ID]; !read {
			repo, err := c.CurrentRepo(ctx, s.Repo)
			if err != nil {
				return failedRead(it), preferRetryable(failure, err)
			}
			current[s.Repo.ID] = repo
		}
		signals[i].Repo = current[s.Repo.ID]
	}
	return signals, failure
}
