package github

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/pager/pager/item"
)

// A run for a tag gives the tag's name as its branch. So it is first stored as a run on
// that branch, and is passed on to the workflow's item for tags once GitHub has been asked.

// goesToTags reports whether a run is passed on if it is for a tag. It is not if a rule
// pages for that name already.
func goesToTags(it item.Item, run item.Run) bool { return run.MayBeForTag() && !it.Routing.Explicit }

// readTagRun answers the inquiry about a run that may be for a tag.
func (c *Client) readTagRun(ctx context.Context, it item.Item, run item.Run) ([]item.Signal, error) {
	w := it.Workflow
	isTag, err := c.isForTag(ctx, it.Repo, w.Branch, run)
	if err != nil {
		return guessTagRun(it, run), err
	}
	signals := []item.Signal{w.Answer(run).Signal(it.Repo)}
	if !isTag {
		return signals, nil
	}
	run.Tag = w.Branch
	found, err := c.examine(ctx, it.Repo, tagsOf(*w), run)
	signals = append(signals, found...)
	if err != nil || !found[0].Workflow.IsRed() {
		return signals, err
	}
	passes, err := c.laterTagPass(ctx, it.Repo, *found[0].Workflow)
	return append(signals, passes...), err
}

// guessTagRun is [Client.readTagRun] without GitHub. It answers only if the run looks like a tag's.
func guessTagRun(it item.Item, run item.Run) []item.Signal {
	w := it.Workflow
	if !looksLikeTag(w.Branch, run) {
		return nil
	}
	answer := w.Answer(run).Signal(it.Repo)
	run.Tag = w.Branch
	return []item.Signal{answer, tagsOf(*w).Answer(run).Signal(it.Repo)}
}

// tagsOf returns a workflow's item for tags, with the newest run that w knows.
func tagsOf(w item.Workflow) item.Workflow {
	return item.Workflow{ID: w.ID, Branch: item.AllTags, Newest: w.Newest}
}

var versionName = regexp.MustCompile(`^v?\d+\.\d+\.\d+`)

func looksLikeTag(name string, run item.Run) bool {
	return run.Event == "release" || versionName.MatchString(name)
}

// isForTag reports whether the name that a run gives as its branch is a tag's. If the
// credential may not read refs, it goes by the name.
func (c *Client) isForTag(ctx context.Context, repo item.Repo, name string, run item.Run) (bool, error) {
	if run.Event == "release" {
		return true, nil
	}
	tagged, err := c.refTarget(ctx, repo, "tags", name)
	if Denied(err) {
		return looksLikeTag(name, run), nil
	}
	if err != nil || tagged == "" || tagged == run.Commit {
		return tagged != "", err
	}
	// The tag is annotated or has moved, or else a branch has the same name.
	head, err := c.refTarget(ctx, repo, "heads", name)
	return head == "", err
}

// refTarget returns the SHA of what a ref points to, or "" if there is no such ref.
func (c *Client) refTarget(ctx context.Context, repo item.Repo, namespace, name string) (string, error) {
	type ref struct{ Object struct{ SHA string } }
	path := strings.ReplaceAll(url.PathEscape(name), "%2F", "/")
	found, err := get[ref](ctx, c, inRepo(repo, "/git/ref/%s/%s", namespace, path))
	if HasStatus(err, http.StatusNotFound) {
		return "", nil
	}
	return found.Object.SHA, err
}

// maxTagLookups bounds the names that [Client.laterTagPass] asks about.
const maxTagLookups = 10

// laterTagPass looks for a run that passed for a tag after the newest failure for one.
// It may have arrived before that failure, or not at all.
func (c *Client) laterTagPass(ctx context.Context, repo item.Repo, tags item.Workflow) ([]item.Signal, error) {
	page, err := get[runPage](ctx, c, inRepo(repo, "/actions/workflows/%d/runs?status=success&per_page=100", tags.ID))
	if err != nil {
		return nil, err
	}
	asked := map[string]bool{}
	for _, r := range page.Runs {
		run := r.item()
		isCandidate := run.Number >= tags.Red.Number && run.MayBeForTag() && !r.fromFork(repo.ID)
		if !isCandidate || asked[r.Branch] || len(asked) == maxTagLookups {
			continue
		}
		asked[r.Branch] = true
		isTag, err := c.isForTag(ctx, repo, r.Branch, run)
		if err != nil {
			return nil, err
		}
		if isTag {
			run.Name = tags.Red.Name
			run.Tag = r.Branch
			return []item.Signal{tags.After(run).Signal(repo)}, nil
		}
	}
	return nil, nil
}
