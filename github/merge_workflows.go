package github

import (
	"context"
	"strings"

	"github.com/pager/pager/item"
)

// explainWorkflowRefusal adds an explanation to a refusal to merge a change to workflow
// files. Such a merge can need a permission that pager does not ask for, since it would let
// the credential run any code with the repository's secrets. Other errors are left as they are.
func (c *Client) explainWorkflowRefusal(ctx context.Context, repo item.Repo, number int, err error) error {
	refusal := Refusal(err)
	if refusal == nil {
		return err
	}
	needs := "the token needs the workflow scope, or Workflows: write if it is fine-grained"
	if c.IsApp() {
		needs = "the App needs Workflows: write"
	}
	explained := *refusal
	switch {
	case strings.Contains(refusal.Message, "create or update workflow"):
		explained.Explanation = "it changes a workflow file, and for that " + needs + "; merge it on GitHub, or grant that"
	case strings.Contains(refusal.Message, "not accessible") && c.changesWorkflows(ctx, repo, number):
		// GitHub uses the same words for a credential without Contents: write.
		explained.Explanation = "it changes a workflow file, and for that " + needs +
			", besides Contents: write; merge it on GitHub, or grant that"
	}
	return &explained
}

// changesWorkflows reports whether a pull request is seen to change a workflow file.
func (c *Client) changesWorkflows(ctx context.Context, repo item.Repo, number int) bool {
	for files, err := range pages[[]struct{ Filename string }](ctx, c, inRepo(repo, "/pulls/%d/files", number)) {
		if err != nil {
			return false
		}
		for _, file := range files {
			if strings.HasPrefix(file.Filename, ".github/workflows/") {
				return true
			}
		}
	}
	return false
}
