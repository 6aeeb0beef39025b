package github

import (
	"context"
	"net/http"
	"strings"

	"github.com/pager/pager/item"
)

// Merge merges a pull request if its head is still the given commit, or puts it
// in its branch's merge queue. It merges no other pull request, and bypasses no
// rule that GitHub reports. If GitHub does the work later, Merge returns the id of
// the request for [Client.MergeOutcome].
//
// It uses the given method and no other. Without one, it uses the first that GitHub allows.
func (c *Client) Merge(ctx context.Context, repo item.Repo, number int, head, method string) (request string, err error) {
	pull, err := c.Pull(ctx, repo, number)
	if err != nil {
		return "", err
	}
	request, err = c.merge(ctx, repo, pull, head, method)
	return request, c.explainWorkflowRefusal(ctx, repo, number, err)
}

// merge picks the way to merge. It checks for a merge queue and for rules itself: with an
// administrator's token, GitHub's plain merge call would bypass both instead of refusing.
func (c *Client) merge(ctx context.Context, repo item.Repo, pull Pull, head, method string) (request string, err error) {
	if pull.blockers().Stacked {
		return "", ownRefusal("merging it would also merge the pull requests below it in its stack")
	}
	hasQueue, err := c.hasMergeQueue(ctx, repo, pull)
	if err != nil {
		return "", err
	}
	if hasQueue {
		return c.joinQueue(ctx, repo, pull, head)
	}
	if pull.blockedByRule() {
		return "", ownRefusal("it is blocked by a rule of its branch")
	}
	methods, err := c.methodsToTry(ctx, repo, method)
	if err != nil {
		return "", err
	}
	if pull.stackBase != "" {
		body := map[string]string{"sha": head, "merge_action": "direct_merge", "merge_method": methods[0]}
		return c.mergeAsync(ctx, repo, pull.Number, body)
	}
	for _, method := range methods {
		body := map[string]string{"sha": head, "merge_method": method}
		err = c.write(ctx, http.MethodPut, inRepo(repo, "/pulls/%d/merge", pull.Number), body, nil)
		// A branch's rules may allow fewer methods than its repository does.
		if !refusedFor(err, "not allowed") && !refusedFor(err, "merge commits") {
			break
		}
	}
	if refusedFor(err, "merge queue") { // the branch has a queue that the credential could not see
		return c.joinQueue(ctx, repo, pull, head)
	}
	return "", err
}

// ownRefusal returns a refusal in pager's own words, where GitHub gives none.
func ownRefusal(why string) error {
	return &Error{Status: http.StatusMethodNotAllowed, Message: why, Explanation: why}
}

// BaseMoved reports whether a merge was refused only because another one had
// just changed the base branch, so that it is worth trying again.
func BaseMoved(err error) bool { return refusedFor(err, "base branch was modified") }

// refusedFor reports whether GitHub refused a merge with a message that contains the words.
func refusedFor(err error, words string) bool {
	return HasStatus(err, http.StatusMethodNotAllowed) && strings.Contains(strings.ToLower(err.Error()), words)
}
