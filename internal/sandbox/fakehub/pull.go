package fakehub

import (
	"cmp"
	"slices"
	"time"
)

// PullSpec describes a new pull request.
type PullSpec struct {
	By, Title, Body string
	Labels          []string
	Draft           bool
	Fork            bool              // the branch is in the author's fork
	Branch          string            // "patch-N" by default
	Base            string            // the default branch by default
	Commits         []Commit          // as for [Pull.Push]
	Files           []string          // the paths that it changes; "main.go" by default
	Patches         map[string]string // by path, for those of Files that need their own; "" is a binary file
}

// Commit is a commit on a pull request. Unless that has [PullSpec.Patches], each counts
// as one changed file, with 12 lines added and 3 deleted.
type Commit struct {
	Author   string // the pusher by default
	Message  string
	Verified bool
}

type commit struct {
	Commit
	sha string
	at  time.Time
}

// Pull is a pull request. Closing, comments, labels and assignees are those of
// its Issue.
type Pull struct {
	*Issue
	pullID           int64 // not the issue's id
	headRepo         *Repo // nil once a fork is deleted
	headOwner        string
	branch           string
	baseRef, baseSHA string
	draft            bool
	commits          []commit
	files            []string
	patches          map[string]string
	stack            []*Pull // from the bottom up, if it is in one
	stackBase        string
	reviewers, teams []string
	reviews          []*review
	lineComments     []*comment
	resolved         map[int64]bool // by a review thread's first comment
	mergeState
}

// PullState is a snapshot of a pull request.
type PullState struct {
	IssueState
	Head, Base            string // a commit, and a branch
	Draft, Merged, Queued bool
	MergeMethod           string // ClosedBy says who merged
	MergeableState        string
	Reviews               []Review
	ReviewComments        []Comment
}

// OpenPull opens a pull request. Each label also sends "labeled".
func (r *Repo) OpenPull(s PullSpec) *Pull {
	defer r.hub.lock()()
	return r.openPull(s)
}

func (r *Repo) openPull(s PullSpec) *Pull {
	i := r.newIssue(IssueState{Author: s.By, Title: s.Title, Body: s.Body, Labels: s.Labels})
	p := &Pull{
		Issue: i, pullID: r.hub.newID(), headRepo: r, draft: s.Draft, files: ifElse(s.Files == nil, []string{"main.go"}, s.Files),
		branch: cmp.Or(s.Branch, "patch-"+toString(i.number)), baseRef: cmp.Or(s.Base, r.defaultBranch()), baseSHA: newSHA(),
	}
	if s.Fork {
		p.headRepo = r.fork(s.By)
	}
	i.pull = p
	p.patches = s.Patches
	p.headOwner = p.headRepo.owner
	p.addCommits(s.By, s.Commits)
	i.emitOpened()
	return p
}

// State returns the pull request as it is now.
func (p *Pull) State() PullState {
	defer p.repo.hub.lock()()
	return PullState{
		IssueState: p.snapshot(), Head: p.head().sha, Base: p.baseRef,
		Draft: p.draft, Merged: p.merged(), Queued: p.inQueue(), MergeMethod: p.method, MergeableState: p.mergeableState(),
		Reviews: mapSlice(p.reviews, func(v *review) Review { return v.Review }), ReviewComments: snapshots(p.lineComments),
	}
}

// Push adds commits, sends "synchronize" and returns the new head. With no
// commits it adds one, which is verified if the pusher is a bot.
func (p *Pull) Push(by string, commits ...Commit) (sha string) {
	defer p.repo.hub.lock()()
	return p.push(by, commits)
}

func (p *Pull) push(by string, commits []Commit) (sha string) {
	before := p.head().sha
	p.addCommits(by, commits)
	p.dequeue("MANUAL")
	p.changed("synchronize", by, object{"before": before, "after": p.head().sha})
	return p.head().sha
}

func (p *Pull) addCommits(by string, commits []Commit) {
	if len(commits) == 0 {
		commits = []Commit{{Verified: isBot(by)}}
	}
	for _, c := range commits {
		c.Author = cmp.Or(c.Author, by)
		c.Message = cmp.Or(c.Message, p.state.Title)
		p.commits = append(p.commits, commit{Commit: c, sha: newSHA(), at: now()})
	}
	if p.headRepo == p.repo {
		p.repo.pushed = now()
	}
}

// SetDraft sends "converted_to_draft" or "ready_for_review".
func (p *Pull) SetDraft(by string, draft bool) {
	defer p.repo.hub.lock()()
	p.draft = draft
	p.changed(ifElse(draft, "converted_to_draft", "ready_for_review"), by, nil)
}

// ChangeBase points the pull request at another branch and sends "edited".
func (p *Pull) ChangeBase(by, branch string) {
	defer p.repo.hub.lock()()
	p.changeBase(by, branch)
}

func (p *Pull) changeBase(by, branch string) {
	from := object{"ref": object{"from": p.baseRef}, "sha": object{"from": p.baseSHA}}
	p.baseRef = branch
	p.baseSHA = newSHA()
	p.changed("edited", by, object{"changes": object{"base": from}})
}

// DeleteFork makes head.repo null from now on, without a webhook.
func (p *Pull) DeleteFork() {
	defer p.repo.hub.lock()()
	p.headRepo = nil
}

func (p *Pull) head() commit   { return p.commits[len(p.commits)-1] }
func (p *Pull) apiURL() string { return p.repo.apiURL("pulls", p.number) }
func (p *Pull) mergedAt() any  { return ifElse[any](p.merged(), p.closedAt, nil) }

// simpleJSON is the pull request as lists and review webhooks show it: without
// merged, mergeable_state or its size.
func (p *Pull) simpleJSON() object {
	r := p.repo
	side := func(repo *Repo, owner, ref, sha string) object {
		o := object{"label": owner + ":" + ref, "ref": ref, "sha": sha, "user": r.hub.user(owner), "repo": nil}
		if repo != nil {
			o["repo"] = repo.json()
		}
		return o
	}
	return p.commonJSON().with(identity("PR", p.pullID)).with(object{
		"url": p.apiURL(), "issue_url": r.apiURL("issues", p.number), "draft": p.draft, "auto_merge": nil,
		"merged_at": p.mergedAt(), "merge_commit_sha": orNull(p.mergeSHA),
		"requested_reviewers": mapSlice(p.reviewers, r.hub.user), "requested_teams": mapSlice(p.teams, r.team),
		"head": side(p.headRepo, p.headOwner, p.branch, p.head().sha), "base": side(r, r.owner, p.baseRef, p.baseSHA),
	})
}

func (p *Pull) fullJSON(mergeableState string) object {
	n := len(p.commits)
	return p.simpleJSON().with(p.stackJSON()).with(object{
		"merged": p.merged(), "merged_by": p.repo.hub.user(ifElse(p.merged(), p.state.ClosedBy, "")),
		"mergeable": ifElse[any](mergeableState == "unknown", nil, mergeableState != "dirty"), "mergeable_state": mergeableState,
		"comments": len(p.comments), "review_comments": len(p.lineComments),
		"commits": n,
	}).with(p.sizeJSON())
}

// payload starts a pull_request webhook. After a change to the code GitHub has
// not yet worked out whether it merges.
func (p *Pull) payload(action string) object {
	state := ifElse(oneOf(action, "opened", "reopened", "synchronize"), "unknown", p.mergeableState())
	return object{"number": p.number, "pull_request": p.fullJSON(state)}
}

func (r *Repo) pulls() []*Pull {
	return slices.DeleteFunc(mapSlice(r.issues, func(i *Issue) *Pull { return i.pull }), func(p *Pull) bool { return p == nil })
}

// pullsAt is the pull_requests of a run or a check: the open ones whose head is
// the commit, and never a fork's.
func (r *Repo) pullsAt(sha string) []object {
	side := func(ref, sha string) object {
		return object{"ref": ref, "sha": sha, "repo": object{"id": r.id, "name": r.name, "url": r.apiURL()}}
	}
	pulls := filter(r.pulls(), func(p *Pull) bool { return p.headRepo == r && !p.state.Closed && p.head().sha == sha })
	return mapSlice(pulls, func(p *Pull) object {
		return object{
			"id": p.pullID, "number": p.number, "url": p.apiURL(),
			"head": side(p.branch, sha), "base": side(p.baseRef, p.baseSHA),
		}
	})
}

func pullOf(c *call) *Pull {
	if i := issueOf(c); i != nil {
		return i.pull
	}
	return nil
}

// listPulls takes no "since".
func listPulls(c *call) reply {
	pulls := filter(c.repo.pulls(), func(p *Pull) bool {
		return p.inState(c) && c.matchesFilter("base", p.baseRef) && c.matchesFilter("head", p.headOwner+":"+p.branch)
	})
	direction := ifElse(c.matchesFilter("sort", "created"), "desc", "asc")
	return ok(mapSlice(paginate(c, sorted(c, pulls, direction)), (*Pull).simpleJSON))
}

// listPullsOfCommit lists the pull request that merged a commit, and the open ones whose head it is.
func listPullsOfCommit(c *call) reply {
	sha := c.commit()
	pulls := filter(c.repo.pulls(), func(p *Pull) bool { return p.mergeSHA == sha || (!p.state.Closed && p.head().sha == sha) })
	return ok(mapSlice(paginate(c, pulls), (*Pull).simpleJSON))
}

func (p *Pull) get(*call) reply { return ok(p.fullJSON(p.mergeableState())) }

type pullUpdate struct {
	issueUpdate
	Base string
}

func (p *Pull) patch(c *call, in pullUpdate) reply {
	if r := p.Issue.patch(c, in.issueUpdate); r.status >= 400 {
		return r
	}
	if in.Base != "" && in.Base != p.baseRef {
		p.changeBase(c.token.Login, in.Base)
	}
	return p.get(c)
}

func signature(login string) object {
	return object{"name": login, "email": login + "@users.noreply.github.com"}
}

func (p *Pull) listCommits(c *call) reply {
	const maxListed = 250
	return ok(mapSlice(paginate(c, p.commits[:min(len(p.commits), maxListed)]), p.repo.commitJSON))
}

// headCommit is the commit as runs and check suites embed it.
func (m commit) headCommit() object {
	return object{
		"id": m.sha, "tree_id": m.sha, "message": m.Message, "timestamp": m.at,
		"author": signature(m.Author), "committer": signature(m.Author),
	}
}
