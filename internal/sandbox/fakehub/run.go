package fakehub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	rerunWindow    = 30 * 24 * time.Hour
	maxReruns      = 50
	actionRequired = "action_required"
)

// RunSpec describes a new workflow run. The zero value is "CI" on a new commit
// that the repository's owner pushed to the default branch.
type RunSpec struct {
	Workflow     string
	By           string // the actor, and the author of a new commit
	Message      string // of a new commit
	Branch       string
	Tag          string // makes a tag, whose name the run gives as its branch
	SameCommitAs *Run   // run on that run's commit, and not on a new one
	MergeOf      *Pull  // run on the commit that merged it
	Title        string // the commit's first line by default; Dependabot's are like "npm_and_yarn in /. - Update #1"
	Event        string // "push" by default; "pull_request" with Fork or Pull; "dynamic" is Dependabot's own job
	Fork         bool   // Branch is in the actor's fork
	Pull         *Pull  // run on its head, which settles Message, Branch and Fork
	// NeedsApproval leaves a fork's run completed with "action_required", and
	// sends only "requested", until someone approves it.
	NeedsApproval bool
	// Queued leaves the run waiting for its turn, with no jobs, and sends only "requested".
	Queued bool
}

// Run is a workflow run. Its methods send workflow_run webhooks.
type Run struct {
	repo *Repo
	record
	workflow, event string
	branch, actor   string
	title           string
	headRepo        *Repo
	head            commit
	number          int
	suiteID         int64
	state           RunState
	started         time.Time     // this attempt
	jobs            []*job        // of every attempt
	deployments     []*Deployment // of this attempt
	approvals       []object      // the decisions on them, in every attempt
	onRerun         func()
}

// RunState is a snapshot of a run.
type RunState struct {
	Status      string // "queued", "in_progress", "waiting" or "completed"
	Conclusion  string
	Attempt     int
	TriggeredBy string // who started this attempt
	ApprovedBy  string // who allowed a fork's run
}

// StartRun starts a run, sending "requested" and "in_progress".
func (r *Repo) StartRun(s RunSpec) *Run {
	defer r.hub.lock()()
	run := r.newRun(s)
	if s.NeedsApproval {
		run.state.Status = "completed"
		run.state.Conclusion = actionRequired
	}
	run.emit("requested")
	if !s.NeedsApproval && !s.Queued {
		run.begin()
	}
	return run
}

func (r *Repo) newRun(s RunSpec) *Run {
	run := &Run{
		repo: r, record: r.newRecord(), workflow: cmp.Or(s.Workflow, "CI"), suiteID: r.hub.newID(), headRepo: r,
		event:  cmp.Or(s.Event, ifElse(s.Fork || s.Pull != nil, "pull_request", "push")),
		branch: cmp.Or(s.Tag, s.Branch, r.defaultBranch()), title: s.Title, actor: cmp.Or(s.By, r.owner),
	}
	message := cmp.Or(s.Message, "Update the code")
	run.head = commit{Commit: Commit{Author: run.actor, Message: message}, sha: newSHA(), at: now()}
	if s.SameCommitAs != nil {
		run.head = s.SameCommitAs.head
	}
	if s.MergeOf != nil {
		run.head.sha = s.MergeOf.mergeSHA
	}
	if s.Tag != "" {
		r.tags[s.Tag] = run.head.sha
	}
	if p := s.Pull; p != nil {
		run.branch = p.branch
		run.actor = cmp.Or(s.By, p.state.Author)
		run.headRepo = p.headRepo
		run.head = p.head()
	} else if s.Fork {
		run.headRepo = r.fork(run.actor)
	}
	run.state = RunState{Status: "queued", Attempt: 1, TriggeredBy: run.actor}
	run.started = run.created
	if run.event == "push" {
		r.pushed = now()
	}
	r.runs = append(r.runs, run)
	run.number = len(filter(r.runs, func(other *Run) bool { return other.workflow == run.workflow }))
	return run
}

// ID returns the run's id.
func (run *Run) ID() int64 { return run.id }

// URL returns the run's page.
func (run *Run) URL() string {
	defer run.repo.hub.lock()()
	return run.htmlURL()
}

// State returns the run as it is now.
func (run *Run) State() RunState {
	defer run.repo.hub.lock()()
	return run.state
}

// Finish ends the attempt with a conclusion such as "success", "failure",
// "timed_out", "cancelled" or "startup_failure", and sends "completed" and then
// check_suite "completed". Without jobs it has one, "build", with one step,
// "Run tests", unless it could not start. If that job is cancelled, the run's actor did it.
func (run *Run) Finish(conclusion string, jobs ...Job) {
	defer run.repo.hub.lock()()
	run.finish(conclusion, jobs)
}

func (run *Run) finish(conclusion string, jobs []Job) {
	if len(jobs) == 0 && conclusion != "startup_failure" {
		jobs = []Job{{Name: defaultJob, Conclusion: conclusion, Steps: []Step{{Name: "Run tests", Conclusion: conclusion}}}}
		if conclusion == "cancelled" {
			jobs[0].Annotations = []string{"The run was canceled by @" + run.actor + ".", operationCanceled}
		}
	}
	run.end(conclusion, jobs)
}

// What GitHub notes on a job that it cancels.
const (
	TimeLimitPassed   = "The job has exceeded the maximum execution time of 6h0m0s"
	ReplacedByNewer   = "Canceling since a higher priority waiting request for ci-refs/heads/main exists"
	operationCanceled = "The operation was canceled."
)

// Cancel ends the attempt as "cancelled". Only an annotation of its job gives the reason,
// such as [TimeLimitPassed].
func (run *Run) Cancel(reason string) {
	run.Finish("cancelled", Job{
		Name: defaultJob, Conclusion: "cancelled", Steps: []Step{{Name: "Run tests", Conclusion: "cancelled"}},
		Annotations: []string{operationCanceled, reason},
	})
}

// FailWithoutJobs ends the attempt as GitHub does for a workflow file that it
// cannot read: with "failure", and no jobs.
func (run *Run) FailWithoutJobs() {
	defer run.repo.hub.lock()()
	run.end("failure", nil)
}

func (run *Run) end(conclusion string, jobs []Job) {
	run.setJobs(jobs)
	run.setStatus("completed", conclusion)
	run.endDeployments()
	run.emit("completed")
	suite := record{id: run.suiteID, created: run.created, updated: run.updated}
	run.repo.emitSuite(suite, run.head, ifElse(run.headRepo == run.repo, run.branch, ""), conclusion, run.actor)
}

// Rerun starts the next attempt, which runs until [Run.Finish].
func (run *Run) Rerun(by string) {
	defer run.repo.hub.lock()()
	run.rerun(by)
}

// OnRerun sets a function to be called when a further attempt starts. It must not call the hub.
func (run *Run) OnRerun(f func()) {
	defer run.repo.hub.lock()()
	run.onRerun = f
}

func (run *Run) rerun(by string) {
	if run.onRerun != nil {
		run.onRerun()
	}
	run.state.Attempt++
	run.state.TriggeredBy = by
	run.setStatus("queued", "")
	run.started = run.updated
	if run.repo.hub.quirks.RerunIsRequested {
		run.emit("requested")
	}
	run.begin()
}

// Approve lets a run that needs approval start, as its second attempt.
func (run *Run) Approve(by string) {
	defer run.repo.hub.lock()()
	run.approve(by)
}

func (run *Run) approve(by string) {
	run.state.ApprovedBy = by
	run.rerun(by)
}

func (run *Run) begin() {
	run.setJobs([]Job{{Name: defaultJob}})
	run.setStatus("in_progress", "")
	run.emit("in_progress")
}

func (run *Run) setStatus(status, conclusion string) {
	run.state.Status = status
	run.state.Conclusion = conclusion
	run.repo.touch(&run.record)
}

func (run *Run) emit(action string) {
	run.repo.emit("workflow_run", action, run.state.TriggeredBy, object{"workflow_run": run.json(), "workflow": run.workflowJSON()})
}

func (run *Run) htmlURL() string { return run.repo.htmlURL("actions/runs", run.id) }

func (run *Run) workflowPath() string {
	if run.event == "dynamic" {
		return "dynamic/dependabot/dependabot-updates"
	}
	return ".github/workflows/" + strings.ReplaceAll(lower(run.workflow), " ", "-") + ".yml"
}

func (run *Run) workflowID() int64 {
	return run.repo.hub.idOf("workflow", toString(run.repo.id)+run.workflowPath())
}

func (run *Run) workflowJSON() object {
	path := run.workflowPath()
	return identity("W", run.workflowID()).with(object{
		"name": run.workflow, "path": path, "state": "active", "html_url": run.repo.htmlURL("blob", run.repo.defaultBranch(), path),
	})
}

func (run *Run) json() object {
	r, workflow := run.repo, run.workflowJSON()
	title, _, _ := strings.Cut(run.head.Message, "\n")
	body := run.record.json("WFR").with(object{
		"name": run.workflow, "workflow_id": workflow["id"], "path": workflow["path"], "display_title": cmp.Or(run.title, title),
		"event": run.event, "status": run.state.Status, "conclusion": orNull(run.state.Conclusion),
		"run_number": run.number, "run_attempt": run.state.Attempt, "run_started_at": run.started,
		"head_branch": run.branch, "head_sha": run.head.sha, "head_commit": run.head.headCommit(),
		"actor": r.hub.user(run.actor), "triggering_actor": r.hub.user(run.state.TriggeredBy),
		"repository": r.briefJSON(), "head_repository": nil, "pull_requests": r.pullsAt(run.head.sha),
		"check_suite_id": run.suiteID, "url": r.apiURL("actions/runs", run.id), "html_url": run.htmlURL(),
	})
	if run.headRepo != nil {
		body["head_repository"] = run.headRepo.briefJSON()
	}
	return body
}

func runOf(c *call) *Run {
	return find(c.repo.runs, func(run *Run) bool { return toString(run.id) == c.PathValue("id") })
}

// listRuns is newest first by creation, and has no "updated since".
func listRuns(c *call) reply {
	inRange, valid := timeRange(c.query("created"))
	if !valid {
		return invalid("The created parameter is not a date range.")
	}
	runs := filter(c.repo.runs, func(run *Run) bool {
		ofWorkflow := oneOf(c.PathValue("workflow"), "", toString(run.workflowID()))
		return ofWorkflow && c.matchesFilter("status", run.state.Status, run.state.Conclusion) && c.matchesFilter("branch", run.branch) &&
			c.matchesFilter("event", run.event) && c.matchesFilter("head_sha", run.head.sha) && c.matchesFilter("actor", run.actor) &&
			inRange(run.created)
	})
	slices.Reverse(runs)
	total := len(runs)
	if slices.ContainsFunc([]string{"status", "branch", "event", "head_sha", "actor", "created"}, c.URL.Query().Has) {
		runs = runs[:min(total, 1000)]
	}
	return ok(object{"total_count": total, "workflow_runs": mapSlice(paginate(c, runs), (*Run).json)})
}

// timeRange reads a filter such as ">=2027-01-02" or "<2027-01-02T03:04:05Z".
func timeRange(filter string) (contains func(time.Time) bool, valid bool) {
	if filter == "" {
		return func(time.Time) bool { return true }, true
	}
	value := strings.TrimLeft(filter, "<=>")
	operator := cmp.Or(strings.TrimSuffix(filter, value), "=")
	unit := time.Second
	bound, err := time.Parse(time.RFC3339, value)
	if err != nil {
		bound, err = time.Parse(time.DateOnly, value)
		unit = 24 * time.Hour
	}
	contains = func(t time.Time) bool {
		switch t.Truncate(unit).Compare(bound) {
		case -1:
			return strings.Contains(operator, "<")
		case 0:
			return strings.Contains(operator, "=")
		default:
			return strings.Contains(operator, ">")
		}
	}
	return contains, err == nil
}

func (run *Run) get(*call) reply { return ok(run.json()) }

const cannotRetry = "This workflow run cannot be retried"

func (run *Run) postRerun(c *call) reply {
	switch {
	case run.state.Status != "completed":
		return refuse(http.StatusForbidden, "This workflow is already running")
	case time.Since(run.created) > rerunWindow:
		return refuse(http.StatusForbidden, "Unable to retry this workflow run because it was created over a month ago")
	case run.state.Attempt > maxReruns || len(run.jobsOf(run.state.Attempt)) == 0 || run.event == "dynamic":
		return refuse(http.StatusForbidden, cannotRetry)
	}
	run.rerun(c.token.Login)
	return created(object{})
}

func (run *Run) postRerunFailed(c *call) reply {
	if oneOf(run.state.Conclusion, "success", "skipped", "neutral") {
		return refuse(http.StatusForbidden, cannotRetry)
	}
	return run.postRerun(c)
}

func (run *Run) postApprove(c *call) reply {
	switch {
	case run.headRepo == run.repo:
		return refuse(http.StatusForbidden, "This run is not from a fork pull request")
	case run.state.Conclusion != actionRequired:
		return refuse(http.StatusForbidden, "This workflow run is not waiting for approval")
	}
	run.approve(c.token.Login)
	return created(object{})
}
