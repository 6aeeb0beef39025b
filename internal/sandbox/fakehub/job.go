package fakehub

import (
	"cmp"
	"strconv"
	"time"
)

const defaultJob = "build"

// Job is a job of a finished run.
type Job struct {
	Name, Conclusion string
	Steps            []Step
	Annotations      []string
	Log              string // see [FailedStepLog]
}

// Step is a step of a job.
type Step struct{ Name, Conclusion string }

type job struct {
	check
	attempt     int
	steps       []Step
	annotations []string
	log         string
	linkExpires map[string]time.Time // by the signature of each link to its log
}

// setJobs replaces the jobs of the present attempt.
func (run *Run) setJobs(jobs []Job) {
	run.jobs = filter(run.jobs, func(j *job) bool { return j.attempt != run.state.Attempt })
	for _, j := range jobs {
		k := run.newCheck(j.Name, j.Conclusion)
		run.jobs = append(run.jobs, &job{
			check: k, attempt: run.state.Attempt, steps: j.Steps, annotations: j.Annotations, log: j.Log,
		})
	}
}

func (run *Run) newCheck(name, conclusion string) check {
	return check{
		record: run.repo.newRecord(), sha: run.head.sha, name: name, result: conclusion, suiteID: run.suiteID,
		app: actionsApp, branch: ifElse(run.headRepo == run.repo, run.branch, ""),
	}
}

// FinishJob ends one job, and sends check_run "completed". The run goes on.
func (run *Run) FinishJob(name, conclusion string) {
	defer run.repo.hub.lock()()
	k := run.newCheck(name, conclusion)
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

func jobOf(c *call) *job {
	for _, run := range c.repo.runs {
		if j := find(run.jobs, func(j *job) bool { return toString(j.id) == c.PathValue("id") }); j != nil {
			return j
		}
	}
	return nil
}

// listAnnotations knows only the check runs that are jobs.
func listAnnotations(c *call) reply {
	j := jobOf(c)
	if j == nil {
		return notFound()
	}
	return ok(mapSlice(paginate(c, j.annotations), func(message string) object {
		return object{
			"path": ".github", "blob_href": c.repo.htmlURL("blob", j.sha, ".github"), "annotation_level": "failure",
			"start_line": 1, "end_line": 1, "start_column": nil, "end_column": nil,
			"title": "", "message": message, "raw_details": "",
		}
	}))
}
