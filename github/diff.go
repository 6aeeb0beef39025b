package github

import (
	"context"
	"net/http"
	"strings"

	"github.com/pager/pager/internal/redact"
	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// ErrPullChanged is returned by [Client.Diff] if the pull request has another head or base by now.
var ErrPullChanged = &Error{Status: http.StatusConflict, Message: "the pull request has changed"}

const (
	// patchedFiles is how many files keep their patch, besides as many workflow files.
	patchedFiles = 50
	// maxPatch is how many characters of each are kept. It is more than one message holds.
	maxPatch = 5000
)

// Diff reads what a pull request changes at the given head and base. Tokens in its patches are masked.
func (c *Client) Diff(ctx context.Context, repo item.Repo, number int, refs item.PullRefs) (item.Changes, error) {
	type file struct {
		Filename             string
		Previous             string `json:"previous_filename"`
		Additions, Deletions int
		Patch                string
	}
	var changes item.Changes
	patched := map[bool]int{} // by whether the file is a workflow
	for page, err := range pages[[]file](ctx, c, inRepo(repo, "/pulls/%d/files", number)) {
		if err != nil {
			return item.Changes{}, err
		}
		for _, f := range page {
			changed := item.ChangedFile{
				Path: truncate.Runes(f.Filename, 255), OldPath: truncate.Runes(f.Previous, 255), Added: f.Additions, Removed: f.Deletions,
			}
			if f.Patch != "" && patched[changed.IsWorkflow()] < patchedFiles {
				patched[changed.IsWorkflow()]++
				changed.Patch = redact.Tokens(strings.TrimRight(truncate.Runes(f.Patch, maxPatch), "\n"))
			}
			changes.Files = append(changes.Files, changed)
		}
	}
	// The listing is always of the present head, and does not say which that is.
	pull, err := c.Pull(ctx, repo, number)
	if err != nil {
		return item.Changes{}, err
	}
	if pull.Refs.Head != refs.Head || pull.Refs.Base != refs.Base {
		return item.Changes{}, ErrPullChanged
	}
	changes.Complete = len(changes.Files) < maxPages*perPage
	return changes, nil
}
