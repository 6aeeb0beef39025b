package fakehub

import (
	"maps"
	"slices"
)

// Environment is what a run deploys to, with its required reviewers. With none
// it is a wait timer: deployment_status still says "waiting", but there is no
// deployment_review and no token can decide.
type Environment struct {
	Name              string
	Reviewers         []string            // logins
	Teams             map[string][]string // slug to its members' logins
	PreventSelfReview bool                // bars whoever started the attempt
}

// Deployment is a run's deployment to one environment.
type Deployment struct {
	run *Run
	*deploymentLog
	env   Environment
	state DeploymentState
}

// DeploymentState is a snapshot of a deployment.
type DeploymentState struct {
	Waiting     bool
	Decision    string // "approved", "rejected", or "" if nobody decided
	By, Comment string
}

// AwaitReview makes the run wait for a review. Every hook gets deployment_status
// "waiting"; only an App's gets deployment_review. [Run.Finish] ends the wait
// with no decision.
func (run *Run) AwaitReview(env Environment) *Deployment {
	defer run.repo.hub.lock()()
	run.setStatus("waiting", "")
	d := &Deployment{run: run, env: env, state: DeploymentState{Waiting: true}}
	d.deploymentLog = run.repo.newDeployment(DeploySpec{Environment: env.Name, By: run.actor}, run.head.sha, run.branch)
	run.deployments = append(run.deployments, d)
	d.emitStatus("waiting")
	d.emitReview("requested", run.actor, object{
		"environment": env.Name, "workflow_job_run": d.jobRun(), "requestor": run.repo.hub.user(run.actor),
	})
	return d
}

// State returns the deployment as it is now.
func (d *Deployment) State() DeploymentState {
	defer d.run.repo.hub.lock()()
	return d.state
}

// Approve lets a waiting deployment go ahead. Once none waits, its run is in
// progress again.
func (d *Deployment) Approve(by string) {
	defer d.run.repo.hub.lock()()
	d.run.decide([]*Deployment{d}, DeploymentState{Decision: "approved", By: by})
}

// Reject refuses a waiting deployment, which fails its run.
func (d *Deployment) Reject(by string) {
	defer d.run.repo.hub.lock()()
	d.run.decide([]*Deployment{d}, DeploymentState{Decision: "rejected", By: by})
}

func (run *Run) decide(deployments []*Deployment, outcome DeploymentState) {
	approved := outcome.Decision == "approved"
	for _, d := range deployments {
		d.state = outcome
		run.approvals = append(run.approvals, object{
			"state": outcome.Decision, "user": run.repo.hub.user(outcome.By), "comment": outcome.Comment,
			"environments": []object{identity("EN", d.environmentID()).with(object{"name": d.env.Name})},
		})
		// Unlike a request, a decision names the environment only in its jobs.
		d.emitReview(outcome.Decision, outcome.By, object{
			"approver": run.repo.hub.user(outcome.By), "comment": outcome.Comment, "workflow_job_runs": []object{d.jobRun()},
		})
		if approved {
			d.emitStatus("queued")
			d.emitStatus("in_progress")
		}
	}
	if !approved {
		run.finish("failure", []Job{{Name: "deploy", Conclusion: "failure"}}) // it never ran, so it has no steps
	} else if len(run.waiting()) == 0 {
		run.begin()
	}
}

// endDeployments gives each deployment of the attempt its last status.
func (run *Run) endDeployments() {
	for _, d := range run.deployments {
		status := ifElse(run.state.Conclusion == "success", "success", "failure")
		if d.state.Waiting {
			status = "error" // nobody decided
		}
		d.state.Waiting = false
		d.emitStatus(status)
	}
	run.deployments = nil
}

func (run *Run) waiting() []*Deployment {
	return filter(run.deployments, func(d *Deployment) bool { return d.state.Waiting })
}

func (d *Deployment) emitStatus(state string) {
	r, run := d.run.repo, d.run
	status := d.addStatus(state, run.htmlURL())
	// In this event, workflow_run lacks three of its fields.
	short := run.json()
	for _, field := range []string{"head_commit", "repository", "head_repository"} {
		delete(short, field)
	}
	r.emit("deployment_status", "created", run.actor, object{
		"deployment_status": status, "deployment": d.json(), "workflow_run": short,
	})
}

func (d *Deployment) emitReview(action, by string, fields object) {
	if reviewers := d.reviewers(); len(reviewers) > 0 {
		fields.with(object{"workflow_run": d.run.json(), "since": d.created, "reviewers": reviewers})
		d.run.repo.emit("deployment_review", action, by, fields)
	}
}

func (d *Deployment) jobRun() object {
	return object{
		"id": d.id, "name": "deploy", "environment": d.env.Name, "status": "waiting", "conclusion": nil,
		"html_url": d.run.htmlURL(), "created_at": d.created, "updated_at": d.updated,
	}
}

func (d *Deployment) reviewers() []object {
	r := d.run.repo
	list := mapSlice(d.env.Reviewers, func(login string) object { return object{"type": "User", "reviewer": r.hub.user(login)} })
	for _, slug := range slices.Sorted(maps.Keys(d.env.Teams)) {
		list = append(list, object{"type": "Team", "reviewer": r.team(slug)})
	}
	return list
}

func (d *Deployment) mayDecide(login string) bool {
	if d.env.PreventSelfReview && lower(login) == lower(d.run.state.TriggeredBy) {
		return false
	}
	members := slices.Concat(slices.Collect(maps.Values(d.env.Teams))...)
	return slices.Contains(mapSlice(slices.Concat(d.env.Reviewers, members), lower), lower(login))
}

func (d *Deployment) environmentID() int64 {
	return d.run.repo.hub.idOf("environment", toString(d.run.repo.id)+d.env.Name)
}

func (run *Run) listPending(c *call) reply {
	return ok(mapSlice(run.waiting(), func(d *Deployment) object {
		return object{
			"environment": identity("EN", d.environmentID()).with(object{"name": d.env.Name}),
			"wait_timer":  0, "wait_timer_started_at": nil,
			"current_user_can_approve": d.mayDecide(c.token.Login), "reviewers": d.reviewers(),
		}
	}))
}

func (run *Run) listApprovals(*call) reply { return ok(append([]object{}, run.approvals...)) }

type deploymentReview struct {
	EnvironmentIDs []int64 `json:"environment_ids"`
	State          string
	Comment        *string
}

func (run *Run) postPending(c *call, in deploymentReview) reply {
	if in.EnvironmentIDs == nil || in.Comment == nil || !oneOf(in.State, "approved", "rejected") {
		return invalid("environment_ids, comment and a state of approved or rejected are required.")
	}
	chosen := filter(run.waiting(), func(d *Deployment) bool {
		return slices.Contains(in.EnvironmentIDs, d.environmentID()) && d.mayDecide(c.token.Login)
	})
	if len(chosen) == 0 {
		return unprocessable("No pending deployment requests to approve or reject")
	}
	run.decide(chosen, DeploymentState{Decision: in.State, By: c.token.Login, Comment: *in.Comment})
	return ok(mapSlice(chosen, (*Deployment).json))
}
