package fakehub

import (
	"cmp"
	"strconv"
)

const defaultJob = "build"

// Job is a job of a finished run.
type Job struct {
	Name, Conclusion string
	Steps            []Step
}

// Step is a step of a job.
type Step struct{ Name, Conclusion string }

type job struct {
	check
	attempt int
	steps   []Step
}

// setJobs replaces the jobs of the present attempt.
func (run *Run) setJobs(jobs []Job) {
	run.jobs = filter(run.jobs, func(j *job) bool { return j.attempt != run.state.Attempt })
	for _, j := range jobs {
		k := check{
			record: run.repo.newRecord(), sha: run.head.sha, name: j.Name, result: j.Conclusion, suiteID: run.suiteID,
			app: actionsApp,
		}
		run.jobs = append(run.jobs, &job{check: k, attempt: run.state.Attempt, steps: j.Steps})
	}
}

// FinishJob ends one job, and sends check_run "completed". The run goes on.
func (run *Run) FinishJob(name, conclusion string) {
	defer run.repo.hub.lock()()
	k := check{record: run.repo.newRecord(), sha: run.head.sha, name: name, result: conclusion, suiteID: run.suiteID, app: actionsApp}
	run.jobs = filter(run.jobs, func(j *job) bool { return j.attempt != run.state.Attempt || j.name != name })
	run.jobs = append(run.jobs, &job{check: k, attempt: run.state.Attempt})
	run.repo.emitCheck(&k, run.actor)
}

func (run *Run) jobsOf(attempt int) []*job {
	return filter(run.jobs, func(j *job) bool { return j.attempt == attempt })
}

// listJobs shows the latest attempt, unless the path names another, or filter=all asks
// for every attempt.
func (run *Run) listJobs(c *call) reply {
	attempt, _ := strconv.Atoi(cmp.Or(c.PathValue("attempt"), toString(run.state.Attempt)))
	if attempt < 1 || attempt > run.state.Attempt {
		return notFound()
	}
	jobs := ifElse(c.query("filter") == "all", run.jobs, run.jobsOf(attempt))
	return ok(object{"total_count": len(jobs), "jobs": mapSlice(paginate(c, jobs), run.jobJSON)})
}

func (run *Run) jobJSON(j *job) object {
	steps := make([]object, len(j.steps))
	for i, s := range j.steps {
		steps[i] = object{"number": i + 1, "name": s.Name, "status": "completed", "conclusion": s.Conclusion}
	}
	return j.progressJSON().with(object{
		"run_id": run.id, "run_attempt": j.attempt, "workflow_name": run.workflow, "head_branch": run.branch,
		"created_at": j.created, "html_url": run.htmlURL() + "/job/" + toString(j.id), "steps": steps,
	})
}
