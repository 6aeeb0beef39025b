package github

import (
	"context"
	"time"

	"github.com/pager/pager/item"
)

// Only GraphQL tells which review threads are resolved. Resolving one does not change its
// pull request's updated_at, so polling must ask, and the webhook only prompts that question.

const reviewThreadsQuery = `query($id: ID!) { node(id: $id) { ... on PullRequest {
	reviewThreads(last: 100) { nodes { isResolved comments(first: 1) { nodes { databaseId } } } } } } }`

// reviewThreadSignals translates a pull_request_review_thread event.
func (p *payload) reviewThreadSignals() []item.Signal {
	return []item.Signal{checksChangedSignal(p.Repository.repo(), p.Pull.Head.SHA, nil)}
}

// resolvedThreads reads which of a pull request's newest hundred review threads are resolved.
func (c *Client) resolvedThreads(ctx context.Context, repo item.Repo, node string) (item.ResolvedThreads, error) {
	type reviewThread struct {
		IsResolved bool
		Comments   struct{ Nodes []struct{ DatabaseID int64 } }
	}
	type pull struct {
		ReviewThreads struct{ Nodes []reviewThread }
	}
	now := time.Now().UTC()
	data, err := graphQL[struct{ Node pull }](ctx, c, repo, reviewThreadsQuery, map[string]string{"id": node})
	if err != nil {
		return item.ResolvedThreads{}, err
	}
	resolved := item.ResolvedThreads{Stamp: item.Stamp{At: now, Seq: item.SeqRead(now)}}
	for _, thread := range data.Node.ReviewThreads.Nodes {
		if thread.IsResolved && len(thread.Comments.Nodes) > 0 {
			resolved.Roots = append(resolved.Roots, thread.Comments.Nodes[0].DatabaseID)
		}
	}
	return resolved, nil
}

// TryReviewThreads asks for the review threads of a repository's newest pull request, and
// returns the error. It returns nil if it finds no pull request to ask about.
func (c *Client) TryReviewThreads(ctx context.Context, repo item.Repo) error {
	type pull struct {
		Node string `json:"node_id"`
	}
	pulls, err := get[[]pull](ctx, c, inRepo(repo, "/pulls?state=all&per_page=1"))
	if err != nil || len(pulls) == 0 {
		return ignoreDenied(err)
	}
	_, err = c.resolvedThreads(ctx, repo, pulls[0].Node)
	return err
}
