package github

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// A Pull is a pull request as GitHub has it now.
type Pull struct {
	*item.Thread
	State   string        // its mergeable_state, such as "clean", "blocked" or "unknown"
	Signals []item.Signal // all that the answer says; the first holds Thread

	stackBase string // the branch under its stack, if it is in one
	etag      string
}

// Pull reads a pull request.
func (c *Client) Pull(ctx context.Context, repo item.Repo, number int) (Pull, error) {
	at := time.Now()
	var t thread
	res, err := c.call(ctx, http.MethodGet, inRepo(repo, "/pulls/%d", number), nil, &t)
	if err != nil {
		return Pull{}, err
	}
	signals := t.signalsAsPull(repo, at)
	pull := Pull{Thread: signals[0].Thread, State: t.MergeState, Signals: fromAPI(signals...), etag: res.Header.Get("ETag")}
	if t.Stack != nil {
		pull.stackBase = t.Stack.Base.Ref
	}
	return pull, nil
}

// clean reports whether GitHub says that no check fails or is pending, and no rule is broken.
func (p Pull) clean() bool { return p.State == "clean" || p.State == "has_hooks" }

func (p Pull) blockedByRule() bool { return p.State == "blocked" || p.State == "behind" }

// blockers returns those that the pull request itself shows. Merged pull requests
// stay in their stack, so the lowest open one is known by its base and not by its position.
func (p Pull) blockers() item.Blockers {
	return item.Blockers{
		Conflicts: p.State == "dirty", Behind: p.State == "behind", OtherRule: p.State == "blocked",
		Stacked: p.stackBase != "" && p.stackBase != p.Refs.Base,
	}
}

// signalsAsPull returns what a pull request says that was read at the given time.
func (t *thread) signalsAsPull(repo item.Repo, at time.Time) []item.Signal {
	signals := []item.Signal{t.signal(item.KindPull, repo, item.SeqRead(at))}
	if item.IsUpdater(t.User.Login) {
		signals = append(signals, t.updateSignal(repo, t.Title, item.SeqRead(at)))
	}
	return signals
}

// Merge merges a pull request if its head is still the given commit, or puts it
// in its branch's merge queue. It merges no other pull request, and bypasses no
// rule that GitHub reports. If GitHub does the work later, Merge returns the id of
// the request for [Client.MergeOutcome].
func (c *Client) Merge(ctx context.Context, repo item.Repo, number int, head string) (request string, err error) {
	pull, err := c.Pull(ctx, repo, number)
	if err != nil {
		return "", err
	}
	request, err = c.merge(ctx, repo, pull, head)
	return request, c.explainWorkflowRefusal(ctx, repo, number, err)
}

// merge picks the call. The plain one would let an administrator's token pass
// over the merge queue and the rules, so GitHub's refusal cannot be waited for.
func (c *Client) merge(ctx context.Context, repo item.Repo, pull Pull, head string) (request string, err error) {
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
	methods, err := c.mergeMethods(ctx, repo)
	if err != nil {
		return "", err
	}
	if pull.stackBase != "" {
		return c.mergeAsync(ctx, repo, pull.Number, map[string]string{"sha": head, "merge_action": "direct_merge", "merge_method": methods[0]})
	}
	for _, method := range methods {
		body := map[string]string{"sha": head, "merge_method": method}
		err = c.write(ctx, http.MethodPut, inRepo(repo, "/pulls/%d/merge", pull.Number), body, nil)
		// A branch's rules may allow fewer methods than its repository does.
		if !refusedFor(err, "not allowed") && !refusedFor(err, "merge commits") {
			break
		}
	}
	if refusedFor(err, "merge queue") { // one that the credential could not see
		return c.joinQueue(ctx, repo, pull, head)
	}
	return "", err
}

// ownRefusal is for a merge that GitHub was not asked to make.
func ownRefusal(why string) error {
	return &Error{Status: http.StatusMethodNotAllowed, Message: why, Explanation: why}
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
	}](ctx, c, inRepo(repo, ""))
	hidden := !allows.Merge && !allows.Squash && !allows.Rebase // some credentials are not told
	var methods []string
	for i, allowed := range []bool{allows.Merge, allows.Squash, allows.Rebase} {
		if allowed || hidden {
			methods = append(methods, []string{"merge", "squash", "rebase"}[i])
		}
	}
	return methods, err
}

type pullCommit struct {
	SHA               string
	Author, Committer user
	Commit            struct {
		Committer    struct{ Date timestamp }
		Verification struct{ Verified bool }
	}
}

// webFlow is the committer of what GitHub itself commits for someone.
const webFlow = "web-flow"

// OnlyBy reports whether a pull request ends at head, and all its commits are by
// login and signed by GitHub. Anyone can put a bot's address on a commit, and
// sign that with a key of their own, but then they are its committer.
func (c *Client) OnlyBy(ctx context.Context, repo item.Repo, number int, head, login string) (bool, error) {
	commits, err := list[pullCommit](ctx, c, inRepo(repo, "/pulls/%d/commits", number))
	for _, commit := range commits {
		if by := commit.Committer.Login; commit.Author.Login != login || !commit.Commit.Verification.Verified ||
			by != login && by != webFlow {
			return false, nil
		}
	}
	return len(commits) > 0 && commits[len(commits)-1].SHA == head, err
}
