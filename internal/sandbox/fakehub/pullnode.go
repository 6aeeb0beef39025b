package fakehub

import "slices"

// pullByNode returns the pull request with that GraphQL id, if the caller can see it.
func (c *call) pullByNode(id any) *Pull {
	for _, r := range c.hub.repos {
		p := find(r.pulls(), func(p *Pull) bool { return nodeID("PR", p.pullID) == id })
		if p != nil && c.access(r) >= readAccess {
			return p
		}
	}
	return nil
}

func (c *call) pullNode(p *Pull) (any, error) {
	if !c.token.grants(PullRequests, false) {
		return nil, c.forbidden()
	}
	baseRef := func(object) (any, error) {
		if !c.token.grants(Contents, false) {
			return nil, c.forbidden()
		}
		return object{"__typename": "Ref", "name": p.baseRef, "refUpdateRule": p.repo.protectionNode()}, nil
	}
	return object{
		"__typename": "PullRequest", "id": nodeID("PR", p.pullID), "number": p.number, "headRefOid": p.head().sha,
		"isMergeQueueEnabled": p.repo.settings.MergeQueue, "isInMergeQueue": p.inQueue(),
		"reviewDecision": orNull(p.reviewDecision()), "baseRef": resolver(baseRef), "statusCheckRollup": p.rollupNode(),
		"reviewThreads": resolver(p.reviewThreadsNode),
	}, nil
}

func (p *Pull) reviewDecision() string {
	required := p.repo.settings.RequiredApprovals
	reviews := p.reviewCounts()
	switch {
	case required == 0:
		return ""
	case reviews[ChangesRequested] > 0:
		return "CHANGES_REQUESTED"
	case reviews[Approved] < required:
		return "REVIEW_REQUIRED"
	}
	return "APPROVED"
}

// rollupNode is the overall state of the head's checks, which a token can read
// without the Checks permission. It is null if there are none.
func (p *Pull) rollupNode() object {
	checks := p.presentChecks()
	if p.repo.hub.quirks.RollupCountsReplaced {
		checks = p.repo.checksAt(p.head().sha)
	}
	return rollupOf(checks)
}

func rollupOf(checks []*check) object {
	if len(checks) == 0 {
		return nil
	}
	state := "SUCCESS"
	if slices.ContainsFunc(checks, (*check).failed) {
		state = "FAILURE"
	} else if slices.ContainsFunc(checks, (*check).running) {
		state = "PENDING"
	}
	return object{"__typename": "StatusCheckRollup", "state": state}
}

// enqueuePullRequest judges the rules at once, unlike merge-async.
func (c *call) enqueuePullRequest(args object) (any, error) {
	in, _ := args["input"].(map[string]any)
	head, _ := in["expectedHeadOid"].(string)
	p := c.pullByNode(in["pullRequestId"])
	switch {
	case p == nil:
		return nil, unresolved("node with the global id of", in["pullRequestId"])
	case !c.token.grants(Contents, true) || c.access(p.repo) < writeAccess:
		return nil, c.forbidden()
	case p.inQueue():
		return nil, &graphError{Type: "UNPROCESSABLE", Message: "Pull request is already in the queue"}
	}
	if why := p.mergeBlocker(mergeOptions{SHA: head}, true); why != "" {
		return nil, &graphError{Type: "UNPROCESSABLE", Message: why}
	}
	p.enqueue(c.token.Login)
	return object{"__typename": "EnqueuePullRequestPayload", "clientMutationId": in["clientMutationId"]}, nil
}

func (c *call) forbidden() error { return &graphError{Type: "FORBIDDEN", Message: c.notAccessible()} }
