package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// A Pull is a pull request as GitHub has it now.
type Pull struct {
	*item.Thread
	State   string        // its mergeable_state, such as "clean", "blocked" or "unknown"
	Signals []item.Signal // all that the answer says; the first holds Thread
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, repo item.Repo, number int) (Pull, error) {
	at := time.Now()
	t, err := get[thread](ctx, c, in(repo, "/pulls/%d", number))
	if err != nil {
		return Pull{}, err
	}
	signals := t.pullSignals(repo, at)
	return Pull{Thread: signals[0].Thread, State: t.MergeState, Signals: asked(signals...)}, nil
}

// pullSignals returns what a pull request says that was read at the given time.
func (t *thread) pullSignals(repo item.Repo, at time.Time) []item.Signal {
	signals := []item.Signal{t.signal(item.KindPull, repo, item.SeqRead(at))}
	if item.IsUpdater(t.User.Login) {
		signals = append(signals, t.bump(repo, t.Title, item.SeqRead(at)))
	}
	return signals
}

// Merge merges a pull request if its head is still the given commit, by a method
// that the repository allows. If the branch has a merge queue, it joins that
// instead, and Merge returns the id of the request for [Client.MergeResult].
func (c *Client) Merge(ctx context.Context, repo item.Repo, number int, head string) (request string, err error) {
	methods, err := c.mergeMethods(ctx, repo)
	if err != nil {
		return "", err
	}
	for _, method := range methods {
		body := map[string]string{"sha": head, "merge_method": method}
		err = c.write(ctx, http.MethodPut, in(repo, "/pulls/%d/merge", number), body, nil)
		// A branch's rules may allow fewer methods than its repository does.
		if !refusedFor(err, "not allowed") && !refusedFor(err, "merge commits") {
			break
		}
	}
	if !refusedFor(err, "merge queue") {
		return "", err
	}
	var result mergeResult
	body := map[string]string{"sha": head, "merge_action": "merge_queue"}
	err = c.write(ctx, http.MethodPut, in(repo, "/pulls/%d/merge-async", number), body, &result)
	if refusal := Refusal(err); refusal != nil && refusal.pending != "" {
		return refusal.pending, nil // it may yet fail
	}
	if err != nil {
		return "", err
	}
	return cmp.Or(result.Details.UUID, queued), nil
}

// queued stands for a request to join a merge queue that has already succeeded.
const queued = "queued"

// ErrMergePending means that GitHub has not yet dealt with a request to merge.
var ErrMergePending = errors.New("GitHub is still working on the merge")

type mergeResult struct {
	Status  string
	Details mergeDetails
}

type mergeDetails struct{ Message, UUID string }

// MergeResult returns nil once a request has put its pull request in the queue.
func (c *Client) MergeResult(ctx context.Context, repo item.Repo, number int, request string) error {
	if request == queued {
		return nil
	}
	result, err := get[mergeResult](ctx, c, in(repo, "/pulls/%d/merge-async/%s", number, url.PathEscape(request)))
	switch {
	case err != nil:
		return err
	case result.Status == "pending":
		return ErrMergePending
	case result.Status == "failed":
		return &Error{Status: http.StatusMethodNotAllowed, Message: cut(result.Details.Message, 300)}
	default:
		return nil
	}
}

// BaseMoved reports whether a merge was refused only because another one had
// just changed the base branch, so that it is worth trying again.
func BaseMoved(err error) bool { return refusedFor(err, "base branch was modified") }

func refusedFor(err error, words string) bool {
	return HasStatus(err, http.StatusMethodNotAllowed) && strings.Contains(strings.ToLower(err.Error()), words)
}

// mergeMethods returns the methods to try, in the order of GitHub's own button.
func (c *Client) mergeMethods(ctx context.Context, repo item.Repo) ([]string, error) {
	allows, err := get[struct {
		Merge  bool `json:"allow_merge_commit"`
		Squash bool `json:"allow_squash_merge"`
		Rebase bool `json:"allow_rebase_merge"`
	}](ctx, c, in(repo, ""))
	hidden := !allows.Merge && !allows.Squash && !allows.Rebase // some credentials are not told
	var methods []string
	for i, allowed := range []bool{allows.Merge, allows.Squash, allows.Rebase} {
		if allowed || hidden {
			methods = append(methods, []string{"merge", "squash", "rebase"}[i])
		}
	}
	return methods, err
}

// InMergeQueue reports whether a pull request is in its branch's merge queue.
// Only GraphQL tells.
func (c *Client) InMergeQueue(ctx context.Context, repo item.Repo, pull Pull) (bool, error) {
	const query = `query($id: ID!) { node(id: $id) { ... on PullRequest { isInMergeQueue } } }`
	data, err := graphQL[struct{ Node struct{ IsInMergeQueue bool } }](ctx, c, repo, query, map[string]string{"id": pull.Page.Node})
	return data.Node.IsInMergeQueue, err
}

// Approved reports whether the credential's user has a standing approval of a commit.
func (c *Client) Approved(ctx context.Context, repo item.Repo, number int, commit string) (bool, error) {
	me, err := c.Login(ctx)
	if err != nil {
		return false, err
	}
	reviews, err := c.reviews(ctx, repo, number)
	if err != nil {
		return false, err
	}
	mine := reviews[me]
	return mine.verdict() == item.Approved && mine.Commit == commit, nil
}

// Approve adds an approving review of a commit, unless the credential's user
// has one standing.
func (c *Client) Approve(ctx context.Context, repo item.Repo, number int, commit string) error {
	approved, err := c.Approved(ctx, repo, number, commit)
	if err != nil || approved {
		return err
	}
	body := map[string]string{"event": "APPROVE", "commit_id": commit}
	return c.write(ctx, http.MethodPost, in(repo, "/pulls/%d/reviews", number), body, nil)
}

type pullCommit struct {
	SHA               string
	Author, Committer user
	Commit            struct {
		Committer    struct{ Date moment }
		Verification struct{ Verified bool }
	}
}

// webFlow is the committer of what GitHub itself commits for someone.
const webFlow = "web-flow"

// OnlyBy reports whether a pull request ends at head, and all its commits are by
// login and signed by GitHub. Anyone can put a bot's address on a commit, and
// sign that with a key of their own, but then they are its committer.
func (c *Client) OnlyBy(ctx context.Context, repo item.Repo, number int, head, login string) (bool, error) {
	commits, err := list[pullCommit](ctx, c, in(repo, "/pulls/%d/commits", number))
	for _, commit := range commits {
		if by := commit.Committer.Login; commit.Author.Login != login || !commit.Commit.Verification.Verified ||
			by != login && by != webFlow {
			return false, nil
		}
	}
	return len(commits) > 0 && commits[len(commits)-1].SHA == head, err
}
