package github

import (
	"context"

	"github.com/pager/pager/item"
)

// Details is [Client.Read] for signals that will be stored. It also reads the comments whose
// text the item lacks.
func (c *Client) Details(ctx context.Context, it item.Item) ([]item.Signal, error) {
	signals, failure := c.Read(ctx, it)
	if it.Thread != nil && !isGoneOrMoved(failure) {
		texts, err := c.rereadComments(ctx, it, it.Thread.LacksText)
		signals = append(signals, texts...)
		failure = preferRetryable(failure, err)
	}
	signals, err := c.withCurrentRepos(ctx, signals)
	if err != nil {
		signals = failedRead(it)
	}
	return signals, preferRetryable(failure, err)
}

// withCurrentRepos reads each repository that the signals are about, since one that has just
// become private must not pass for public. Call it last. If it fails, it returns no signals.
func (c *Client) withCurrentRepos(ctx context.Context, signals []item.Signal) ([]item.Signal, error) {
	current := map[int64]item.Repo{}
	for i, s := range signals {
		if _, read := current[s.Repo.ID]; !read {
			repo, err := c.CurrentRepo(ctx, s.Repo)
			if err != nil {
				return nil, err
			}
			current[s.Repo.ID] = repo
		}
		signals[i].Repo = current[s.Repo.ID]
	}
	return signals, nil
}
