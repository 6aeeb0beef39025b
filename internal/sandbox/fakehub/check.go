package fakehub

import (
	"slices"
)

// check is a check run or a commit status.
type check struct {
	record
	sha, name string
	result    string // a check run's conclusion, "" while it runs; a status's state
	isStatus  bool
	suiteID   int64
	branch    string // of its suite; empty for a fork's
	app       string // that reported a check run
}

// The apps that report check runs.
const (
	actionsApp = "github-actions"
	outsideApp = "outside-ci"
)

func (k *check) running() bool { return oneOf(k.result, "", "pending") }
func (k *check) failed() bool  { return !k.passed() && !k.running() }

func (k *check) passed() bool { return oneOf(k.result, "success", "neutral", "skipped") }

// sameCheck reports whether both are results of one check on one commit.
func (k *check) sameCheck(other *check) bool {
	return k.sha == other.sha && k.name == other.name && k.isStatus == other.isStatus
}

func (k *check) progressJSON() object {
	running := k.result == ""
	return object{
		"id": k.id, "name": k.name, "head_sha": k.sha, "started_at": k.created,
		"status": ifElse(running, "in_progress", "completed"), "conclusion": orNull(k.result),
		"completed_at": ifElse[any](running, nil, k.updated),
	}
}

// SetCheck reports a check run from outside Actions on the present head,
// replacing one of the same name. An empty conclusion leaves it running and sends
// check_run "created"; any other sends check_run and check_suite "completed". The
// jobs of a [Run] on the head are check runs too.
func (p *Pull) SetCheck(name, conclusion string) {
	defer p.repo.hub.lock()()
	p.reportCheck(p.setCheck(p.newCheck(name, conclusion)))
}

// RepeatCheck is [Pull.SetCheck] in a suite of its own, so that the API goes on
// listing the older check runs of that name.
func (p *Pull) RepeatCheck(name, conclusion string) {
	defer p.repo.hub.lock()()
	k := p.newCheck(name, conclusion)
	k.record = p.repo.newRecord()
	k.sha = p.head().sha
	p.repo.checks = append(p.repo.checks, k)
	p.reportCheck(k)
}

func (p *Pull) newCheck(name, conclusion string) *check {
	branch := ifElse(p.headRepo == p.repo, p.branch, "")
	return &check{name: name, result: conclusion, suiteID: p.repo.hub.newID(), app: outsideApp, branch: branch}
}

func (p *Pull) reportCheck(k *check) {
	p.repo.emitCheck(k, p.state.Author)
	if !k.running() {
		suite := record{id: k.suiteID, created: k.created, updated: k.updated}
		p.repo.emitSuite(suite, p.head(), ifElse(p.headRepo == p.repo, p.branch, ""), k.result, p.state.Author)
	}
}

func (r *Repo) emitCheck(k *check, by string) {
	body := r.checkJSON(k).with(object{"check_suite": object{"id": k.suiteID, "head_branch": orNull(k.branch)}})
	r.emit("check_run", ifElse(k.running(), "created", "completed"), by, object{"check_run": body})
}

// SetStatus reports a commit status on the present head: "pending", "success",
// "failure" or "error". It sends "status", which has no action.
func (p *Pull) SetStatus(context, state string) {
	defer p.repo.hub.lock()()
	p.repo.emitStatus(p.setCheck(&check{name: context, result: state, isStatus: true}), p.state.Author, []object{})
}

// emitStatus takes the branches that contain the commit, each with its own head.
func (r *Repo) emitStatus(k *check, by string, branches []object) {
	r.emit("status", "", by, object{
		"id": k.id, "sha": k.sha, "name": r.fullName(), "context": k.name, "state": k.result, "branches": branches,
		"description": nil, "target_url": nil, "created_at": k.created, "updated_at": k.updated,
	})
}

// Commit pushes a commit to the default branch, and returns its SHA.
func (r *Repo) Commit() string {
	defer r.hub.lock()()
	r.branches[r.defaultBranch()] = &tree{commit: newSHA(), files: r.branch(r.defaultBranch()).files}
	r.pushed = now()
	return r.head()
}

func (r *Repo) head() string { return r.branch(r.defaultBranch()).commit }

// SetStatus is [Pull.SetStatus] for a commit of the default branch.
func (r *Repo) SetStatus(sha, context, state string) {
	defer r.hub.lock()()
	k := r.setCheck(sha, &check{name: context, result: state, isStatus: true})
	r.emitStatus(k, r.owner, []object{{"name": r.defaultBranch(), "commit": object{"sha": r.head()}}})
}

// SetCheck reports a check run from outside Actions on a commit of the default branch.
func (r *Repo) SetCheck(sha, name, conclusion string) {
	defer r.hub.lock()()
	k := r.setCheck(sha, &check{name: name, result: conclusion, suiteID: r.hub.newID(), app: outsideApp})
	k.branch = r.defaultBranch()
	r.emitCheck(k, r.owner)
}

func (p *Pull) setCheck(k *check) *check { return p.repo.setCheck(p.head().sha, k) }

func (r *Repo) setCheck(sha string, k *check) *check {
	k.record = r.newRecord()
	k.sha = sha
	r.checks = filter(r.checks, func(old *check) bool { return !old.sameCheck(k) })
	r.checks = append(r.checks, k)
	return k
}

// emitSuite sends check_suite "completed". A fork's has no branch.
func (r *Repo) emitSuite(suite record, head commit, branch, conclusion, by string) {
	r.emit("check_suite", "completed", by, object{"check_suite": suite.json("CS").with(object{
		"status": "completed", "conclusion": conclusion, "head_branch": orNull(branch), "head_sha": head.sha,
		"head_commit": head.headCommit(), "pull_requests": r.pullsAt(head.sha),
	})})
}

// checksAt returns a commit's statuses and the latest check runs of each suite.
func (r *Repo) checksAt(sha string) []*check {
	checks := filter(r.checks, func(k *check) bool { return k.sha == sha })
	for _, run := range r.runs {
		if run.head.sha == sha {
			checks = append(checks, mapSlice(run.jobsOf(run.state.Attempt), func(j *job) *check { return &j.check })...)
		}
	}
	return checks
}

// presentChecks returns the head's checks that nothing newer has replaced. They
// are the ones that decide whether it can be merged.
func (p *Pull) presentChecks() []*check {
	r := p.repo
	return filter(r.checksAt(p.head().sha), func(k *check) bool {
		if run := find(r.runs, func(run *Run) bool { return run.suiteID == k.suiteID }); run != nil {
			return !run.replaced()
		}
		return !slices.ContainsFunc(r.checks, func(other *check) bool {
			return other.sameCheck(k) && other.id > k.id
		})
	})
}

// replaced reports whether the same workflow has a newer run for this commit and event.
func (run *Run) replaced() bool {
	return slices.ContainsFunc(run.repo.runs, func(other *Run) bool {
		return other.head.sha == run.head.sha && other.workflow == run.workflow && other.event == run.event && other.id > run.id
	})
}

func (r *Repo) checkJSON(k *check) object {
	return k.progressJSON().with(object{
		"html_url": r.htmlURL("runs", k.id), "check_suite": object{"id": k.suiteID}, "pull_requests": r.pullsAt(k.sha),
		"app": object{"id": r.hub.idOf("app", k.app), "slug": k.app},
	})
}

func listCheckRuns(c *call) reply {
	runs := filter(c.repo.checksAt(c.commit()), func(k *check) bool {
		return !k.isStatus && c.matchesFilter("check_name", k.name)
	})
	return ok(object{"total_count": len(runs), "check_runs": mapSlice(paginate(c, runs), c.repo.checkJSON)})
}

// getCombinedStatus knows nothing of check runs, and calls a commit with no
// statuses "pending".
func getCombinedStatus(c *call) reply {
	statuses := filter(c.repo.checksAt(c.commit()), func(k *check) bool { return k.isStatus })
	anyIs := func(states ...string) bool {
		return slices.ContainsFunc(statuses, func(k *check) bool { return oneOf(k.result, states...) })
	}
	state := "success"
	if anyIs("failure", "error") {
		state = "failure"
	} else if anyIs("pending") || len(statuses) == 0 {
		state = "pending"
	}
	return ok(object{
		"state": state, "sha": c.commit(), "total_count": len(statuses), "repository": c.repo.briefJSON(),
		"statuses": mapSlice(paginate(c, statuses), func(k *check) object {
			return k.json("SC").with(object{"context": k.name, "state": k.result, "description": nil, "target_url": nil})
		}),
	})
}

// commit returns the SHA that the path names. HEAD is the default branch's head.
func (c *call) commit() string {
	if sha := c.PathValue("sha"); sha != "HEAD" {
		return sha
	}
	return c.repo.head()
}
