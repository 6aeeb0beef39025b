package fakehub

import (
	"cmp"
	"slices"
)

// check is a check run or a commit status.
type check struct {
	record
	sha, name string
	result    string // a check run's conclusion, "" while it runs; a status's state
	isStatus  bool
	suiteID   int64
}

func (k *check) passed() bool { return oneOf(k.result, "success", "neutral", "skipped") }

func (k *check) progress() object {
	running := k.result == ""
	return object{
		"id": k.id, "name": k.name, "head_sha": k.sha, "started_at": k.created,
		"status": choose(running, "in_progress", "completed"), "conclusion": orNull(k.result),
		"completed_at": choose[any](running, nil, k.updated),
	}
}

// SetCheck reports a check run on the present head, replacing one of the same
// name. An empty conclusion leaves it running; any other also sends check_suite
// "completed". The jobs of a [Run] on the head are check runs too.
func (p *Pull) SetCheck(name, conclusion string) {
	defer p.repo.hub.lock()()
	k := p.setCheck(&check{name: name, result: conclusion, suiteID: p.repo.hub.newID()})
	if conclusion != "" {
		suite := record{k.suiteID, k.created, k.updated}
		p.repo.emitSuite(suite, p.head(), choose(p.headRepo == p.repo, p.branch, ""), conclusion, p.state.Author)
	}
}

// SetStatus reports a commit status on the present head, without a webhook:
// "pending", "success", "failure" or "error".
func (p *Pull) SetStatus(context, state string) {
	defer p.repo.hub.lock()()
	p.setCheck(&check{name: context, result: state, isStatus: true})
}

func (p *Pull) setCheck(k *check) *check {
	r := p.repo
	k.record, k.sha = r.newRecord(), p.head().sha
	r.checks = where(r.checks, func(old *check) bool { return old.sha != k.sha || old.name != k.name || old.isStatus != k.isStatus })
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

// checksAt returns a commit's statuses and its latest check runs.
func (r *Repo) checksAt(sha string) []*check {
	checks := where(r.checks, func(k *check) bool { return k.sha == sha })
	for _, run := range r.runs {
		if run.head.sha == sha {
			checks = append(checks, each(run.jobsOf(run.state.Attempt), func(j *job) *check { return &j.check })...)
		}
	}
	return checks
}

func listCheckRuns(c *call) reply {
	runs := where(c.repo.checksAt(c.PathValue("sha")), func(k *check) bool { return !k.isStatus && c.accepts("check_name", k.name) })
	return ok(object{"total_count": len(runs), "check_runs": each(page(c, runs), func(k *check) object {
		return k.progress().with(object{
			"html_url": c.repo.htmlURL("runs", k.id), "check_suite": object{"id": k.suiteID}, "pull_requests": c.repo.pullsAt(k.sha),
		})
	})})
}

// getCombinedStatus knows nothing of check runs, and calls a commit with no
// statuses "pending".
func getCombinedStatus(c *call) reply {
	statuses := where(c.repo.checksAt(c.PathValue("sha")), func(k *check) bool { return k.isStatus })
	anyIs := func(states ...string) bool {
		return slices.ContainsFunc(statuses, func(k *check) bool { return oneOf(k.result, states...) })
	}
	state := cmp.Or(choose(anyIs("failure", "error"), "failure", ""), choose(anyIs("pending") || len(statuses) == 0, "pending", "success"))
	return ok(object{
		"state": state, "sha": c.PathValue("sha"), "total_count": len(statuses), "repository": c.repo.brief(),
		"statuses": each(page(c, statuses), func(k *check) object {
			return k.json("SC").with(object{"context": k.name, "state": k.result, "description": nil, "target_url": nil})
		}),
	})
}
