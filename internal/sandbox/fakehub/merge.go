package fakehub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	headModified  = "Head branch was modified. Review and try the merge again."
	notMergeable  = "Pull Request is not mergeable"
	mergeRetained = 24 * time.Hour
)

// mergeState is the part of a pull request that is about merging it.
type mergeState struct {
	forcedState string
	baseMoved   bool
	requests    []*mergeRequest
	queued      bool
	method      string
	mergeSHA    string // set once merged
}

type mergeOptions struct {
	SHA    string
	Method string `json:"merge_method"`
	Action string `json:"merge_action"`
	Bypass bool   `json:"bypass_rules"`
}

// mergeRequest is a call to merge-async.
type mergeRequest struct {
	mergeOptions
	uuid, by string
	at       time.Time
	refusal  string // why the caller's credential may not merge; reported when the request is executed
	result   object // nil while pending
}

// Merge merges the pull request whatever the rules say, and sends "closed". It
// is also how a merge queue finishes.
func (p *Pull) Merge(by string) {
	defer p.repo.hub.lock()()
	p.merge(by, "merge")
}

func (p *Pull) merge(by, method string) {
	if !p.state.Closed {
		p.method = method
		p.mergeSHA = newSHA()
		p.repo.pushed = now()
		p.close(by, "")
		p.restack(by)
	}
}

// SetMergeableState forces mergeable_state, without a webhook: "dirty" (a
// conflict), "behind" and "blocked" refuse a merge, and "unknown" is GitHub still
// working it out. After "" it follows from the draft flag, the reviews, the
// checks and the [Settings] again: draft, blocked, unstable or clean.
func (p *Pull) SetMergeableState(state string) {
	defer p.repo.hub.lock()()
	p.forcedState = state
}

// RaceNextMerge has the next plain merge that would succeed refused with 405
// "Base branch was modified". Trying again works.
func (p *Pull) RaceNextMerge() {
	defer p.repo.hub.lock()()
	p.baseMoved = true
}

// FinishMergeAsync carries out the pending merge-async request, if any. Without
// it, that happens just after its first poll has been answered "pending". The
// result is merged, failed or, with a merge queue, enqueued: see [Pull.Merge]
// and [Pull.Dequeue] for what follows.
func (p *Pull) FinishMergeAsync() {
	defer p.repo.hub.lock()()
	if m := p.pendingMerge(); m != nil {
		p.executeMerge(m)
	}
}

// Dequeue throws the pull request out of the merge queue and sends "dequeued".
func (p *Pull) Dequeue() {
	defer p.repo.hub.lock()()
	p.dequeue("CI_FAILURE")
}

func (p *Pull) dequeue(reason string) {
	if p.inQueue() {
		p.queued = false
		p.changed("dequeued", "github-merge-queue[bot]", object{"reason": reason})
	}
}

func (p *Pull) inQueue() bool { return p.queued && !p.state.Closed }

func (p *Pull) mergeableState() string {
	switch {
	case p.state.Closed:
		return "unknown"
	case p.forcedState != "":
		return p.forcedState
	case p.draft:
		return "draft"
	case p.brokenRule() != "", p.repo.settings.MergeQueue && p.repo.hub.quirks.QueueReportsBlocked:
		return "blocked"
	case slices.ContainsFunc(p.presentChecks(), func(k *check) bool { return !k.passed() }):
		return "unstable"
	}
	return "clean"
}

// brokenRule returns the message for the first rule that blocks a merge, or "".
func (p *Pull) brokenRule() string {
	rules := p.repo.settings
	reviews := p.reviewCounts()
	n := rules.RequiredApprovals
	switch {
	case oneOf(p.forcedState, "blocked", "behind"):
		return "Repository rule violations found"
	case reviews[Approved] < n:
		return fmt.Sprintf("At least %d approving %s required by reviewers with write access.", n,
			ifElse(n == 1, "review is", "reviews are"))
	case n > 0 && reviews[ChangesRequested] > 0:
		return "Changes were requested by reviewers with write access."
	}
	for _, name := range rules.RequiredChecks {
		if find(p.presentChecks(), func(k *check) bool { return k.name == name && k.passed() }) == nil {
			return fmt.Sprintf("Required status check %q is expected.", name)
		}
	}
	return ""
}

// mergeBlocker says why the merge cannot go ahead now, or is "".
func (p *Pull) mergeBlocker(in mergeOptions, viaQueue bool) string {
	rules := p.repo.settings
	switch {
	case p.state.Closed || p.forcedState == "dirty":
		return notMergeable
	case in.SHA != "" && in.SHA != p.head().sha:
		return headModified
	case p.draft:
		return "Pull Request is still a draft"
	case viaQueue != p.repo.settings.MergeQueue && !in.Bypass:
		return ifElse(viaQueue, "The base branch has no merge queue.", "Changes must be made through the merge queue")
	case !viaQueue && !p.repo.allows(in.Method):
		names := map[string]string{"merge": "Merge commits", "squash": "Squash merges", "rebase": "Rebase merges"}
		return names[in.Method] + " are not allowed on this repository."
	case len(rules.BranchMethods) > 0 && !viaQueue && !slices.Contains(rules.BranchMethods, in.Method):
		return "Repository rule violations found: that merge method is not allowed."
	case rules.LinearHistory && !viaQueue && in.Method == "merge":
		return "This branch must not contain merge commits."
	}
	return ifElse(in.Bypass, "", p.brokenRule())
}

func (in mergeOptions) valid() bool {
	return oneOf(in.Method, "", "merge", "squash", "rebase") && oneOf(in.Action, "", "default", "direct_merge", "merge_queue")
}

func (p *Pull) putMerge(c *call, in mergeOptions) reply {
	if !in.valid() {
		return invalid("%s is not a possible merge_method.", in.Method)
	}
	in.Method = cmp.Or(in.Method, "merge")
	in.Bypass = c.hub.quirks.AdminsBypass && c.access(p.repo) == adminAccess
	why := p.mergeBlocker(in, false)
	switch {
	case p.stack != nil:
		return refuse(http.StatusForbidden,
			"Merging stacked PRs via this endpoint is not supported. Use the asynchronous merge endpoint instead.")
	case p.workflowRefusal(c) != "":
		return refuse(http.StatusForbidden, p.workflowRefusal(c))
	case p.merged() && c.hub.quirks.RemergeSucceeds:
		return p.mergedReply()
	case why != "":
		return refuse(ifElse(why == headModified, http.StatusConflict, http.StatusMethodNotAllowed), why)
	case p.baseMoved:
		p.baseMoved = false
		p.baseSHA = newSHA()
		return refuse(http.StatusMethodNotAllowed, "Base branch was modified. Review and try the merge again.")
	}
	p.merge(c.token.Login, in.Method)
	return p.mergedReply()
}

func (p *Pull) mergedReply() reply {
	return ok(object{"sha": p.mergeSHA, "merged": true, "message": "Pull Request successfully merged"})
}

// workflowRefusal says why the caller may not merge the workflow files that the
// pull request changes, or is "".
func (p *Pull) workflowRefusal(c *call) string {
	i := slices.IndexFunc(p.files, func(path string) bool { return strings.HasPrefix(path, ".github/workflows/") })
	switch {
	case i < 0 || c.token.changesWorkflows():
		return ""
	case c.hub.quirks.WorkflowRefusalIsVague:
		return c.notAccessible()
	case c.token.installation != nil:
		return "refusing to allow a GitHub App to create or update workflow `" + p.files[i] + "` without `workflows` permission"
	}
	return "refusing to allow a Personal Access Token to create or update workflow `" + p.files[i] + "` without `workflow` scope"
}

// Enqueue puts the pull request in the merge queue, as someone on GitHub would.
func (p *Pull) Enqueue(by string) {
	defer p.repo.hub.lock()()
	p.enqueue(by)
}

func (p *Pull) enqueue(by string) {
	p.queued = true
	p.changed("enqueued", by, nil)
}

func (p *Pull) pendingMerge() *mergeRequest {
	return find(p.requests, func(m *mergeRequest) bool { return m.result == nil })
}

func mergeResult(status, message string, details object) object {
	return object{"status": status, "details": object{"message": message}.with(details)}
}

func (m *mergeRequest) pending(message string) object {
	return mergeResult("pending", message, object{
		"uuid": m.uuid, "merge_method": cmp.Or(m.Method, "default"), "merge_action": m.Action, "expected_head_sha": m.SHA,
	})
}

// putMergeAsync checks only the pull request's own state. The rules come later.
func (p *Pull) putMergeAsync(c *call, in mergeOptions) reply {
	switch {
	case !in.valid():
		return invalid("The merge_method or merge_action is not a possible value.")
	case p.merged():
		return ok(mergeResult("merged", "Pull request is already merged.", object{"sha": p.mergeSHA}))
	case p.inQueue():
		return ok(mergeResult("enqueued", "Pull request is already in the merge queue.", nil))
	case p.state.Closed || p.draft:
		why := ifElse(p.state.Closed, "Pull request is closed.", "Pull request is a draft.")
		return reply{status: http.StatusBadRequest, body: mergeResult("failed", why, nil)}
	case p.pendingMerge() != nil:
		return reply{
			status: http.StatusConflict,
			body:   p.pendingMerge().pending("A merge request already exists for this pull request."),
		}
	}
	in.SHA = cmp.Or(in.SHA, p.head().sha)
	in.Action = cmp.Or(in.Action, "default")
	in.Bypass = in.Bypass && c.access(p.repo) == adminAccess
	m := &mergeRequest{mergeOptions: in, uuid: newGUID(), by: c.token.Login, at: now(), refusal: p.workflowRefusal(c)}
	p.requests = append(p.requests, m)
	return reply{status: http.StatusAccepted, body: m.pending("Merge request enqueued.")}
}

func (p *Pull) pollMerge(c *call) reply {
	m := find(p.requests, func(m *mergeRequest) bool { return m.uuid == c.PathValue("uuid") })
	switch {
	case m == nil || time.Since(m.at) > mergeRetained:
		return notFound()
	case m.result != nil:
		return ok(m.result)
	}
	p.executeMerge(m)
	return ok(m.pending("Merge request is in progress."))
}

func (p *Pull) executeMerge(m *mergeRequest) {
	in := m.mergeOptions
	in.Method = cmp.Or(in.Method, cmp.Or(p.repo.settings.MergeMethods...), "merge")
	queueByDefault := in.Action == "default" && p.repo.settings.MergeQueue
	viaQueue := in.Action == "merge_queue" || queueByDefault
	m.at = now()
	why := cmp.Or(m.refusal, p.mergeBlocker(in, viaQueue))
	switch {
	case why != "":
		m.result = mergeResult("failed", why, nil)
	case viaQueue:
		p.enqueue(m.by)
		m.result = mergeResult("enqueued", "Pull request is in the merge queue.", nil)
	default:
		for _, below := range p.below() {
			below.merge(m.by, in.Method)
		}
		p.merge(m.by, in.Method)
		m.result = mergeResult("merged", "Pull request was merged.", object{"sha": p.mergeSHA})
	}
}
