package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// queued takes the place of a request's id when the pull request has already joined the merge queue.
const queued = "queued"

// ErrMergePending means that GitHub has not yet dealt with a request to merge.
var ErrMergePending = errors.New("GitHub is still working on the merge")

type mergeResult struct {
	Status  string
	Details mergeDetails
}

type mergeDetails struct{ Message, UUID string }

// joinQueue puts a pull request in its merge queue, where GitHub applies every rule.
func (c *Client) joinQueue(ctx context.Context, repo item.Repo, pull Pull, head string) (request string, err error) {
	if !c.IsEnterpriseServer() {
		return c.mergeAsync(ctx, repo, pull.Number, map[string]string{"sha": head, "merge_action": "merge_queue"})
	}
	inQueue, err := c.InMergeQueue(ctx, repo, pull)
	if err != nil {
		return "", err
	}
	if inQueue {
		return queued, nil
	}
	const mutation = `mutation($input: EnqueuePullRequestInput!) { enqueuePullRequest(input: $input) { clientMutationId } }`
	input := map[string]string{"pullRequestId": pull.Header.Node, "expectedHeadOid": head}
	_, err = graphQL[struct{}](ctx, c, repo, mutation, map[string]map[string]string{"input": input})
	if err != nil {
		return "", err
	}
	return queued, nil
}

// mergeAsync calls merge-async, and returns the request's id, or "" if the merge is done.
// It never asks to bypass a rule.
func (c *Client) mergeAsync(ctx context.Context, repo item.Repo, number int, body map[string]string) (request string, err error) {
	var result mergeResult
	err = c.write(ctx, http.MethodPut, inRepo(repo, "/pulls/%d/merge-async", number), body, &result)
	refusal := Refusal(err)
	switch {
	case refusal != nil && refusal.pendingMerge != "":
		return refusal.pendingMerge, nil // follow the earlier request, which may still fail
	case err != nil:
		return "", err
	case result.Status == "merged":
		return "", nil
	case result.Status == "enqueued":
		return queued, nil
	default:
		return result.Details.UUID, nil
	}
}

// MergeOutcome tells how a request from [Client.Merge] ended: with the pull
// request in its merge queue, or else merged. Until then it returns [ErrMergePending].
func (c *Client) MergeOutcome(ctx context.Context, repo item.Repo, number int, request string) (inQueue bool, err error) {
	if request == queued {
		return true, nil
	}
	result, err := get[mergeResult](ctx, c, inRepo(repo, "/pulls/%d/merge-async/%s", number, url.PathEscape(request)))
	switch {
	case err != nil:
		return false, err
	case result.Status == "pending":
		return false, ErrMergePending
	case result.Status == "failed":
		refusal := &Error{Status: http.StatusMethodNotAllowed, Message: truncate.Runes(result.Details.Message, maxMessage)}
		return false, c.explainWorkflowRefusal(ctx, repo, number, refusal)
	default:
		return result.Status == "enqueued", nil
	}
}

// InMergeQueue reports whether a pull request is in its branch's merge queue.
// Only GraphQL tells.
func (c *Client) InMergeQueue(ctx context.Context, repo item.Repo, pull Pull) (bool, error) {
	const query = `query($id: ID!) { node(id: $id) { ... on PullRequest { isInMergeQueue } } }`
	type result struct{ Node struct{ IsInMergeQueue bool } }
	data, err := graphQL[result](ctx, c, repo, query, map[string]string{"id": pull.Header.Node})
	return data.Node.IsInMergeQueue, err
}
