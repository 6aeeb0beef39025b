package github

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// readWorkflow answers a workflow's inquiries, and reads the jobs of its newest failure.
// A run that cannot be read is taken at its word, so that no failure waits for GitHub.
func (c *Client) readWorkflow(ctx context.Context, it item.Item) (signals []item.Signal, failure error) {
	w := it.Workflow
	runs := w.Unanswered(it.Routing)
	makesCard := w.IsRed() && (it.Routing.Explicit || w.Red.Level() != item.LevelDrop)
	if makesCard && w.FailedJobs() == nil && !slices.Contains(runs, w.Red) {
		runs = append(runs, w.Red)
	}
	for _, run := range runs {
		var found []item.Signal
		var err error
		if goesToTags(it, run) {
			found, err = c.readTagRun(ctx, it, run)
		} else {
			found, err = c.examine(ctx, it.Repo, *w, run)
		}
		signals = append(signals, found...)
		failure = preferRetryable(failure, err)
	}
	return fromAPI(signals...), failure
}

// unreadWorkflow lets the runs of a workflow's inquiries count without GitHub.
func unreadWorkflow(it item.Item) (signals []item.Signal) {
	for _, run := range it.Workflow.Unanswered(it.Routing) {
		if goesToTags(it, run) {
			signals = append(signals, guessTagRun(it, run)...)
		} else {
			signals = append(signals, it.Workflow.Assume(run).Signal(it.Repo))
		}
	}
	return fromAPI(signals...)
}

// examine returns a signal with a run's true result and its failed jobs. It returns that
// signal even with an error.
func (c *Client) examine(ctx context.Context, repo item.Repo, w item.Workflow, run item.Run) ([]item.Signal, error) {
	if run.Result == item.Passed {
		return []item.Signal{w.Answer(run).Signal(repo)}, nil
	}
	jobs, err := c.jobs(ctx, repo, run)
	if err != nil {
		return []item.Signal{conclude(w, run, err).Signal(repo)}, err
	}
	failed := jobsThat(jobs, job.failed)
	cancelled := jobsThat(jobs, job.cancelled)
	// A deployment's status says "failure" or "error" for a job that was cancelled too.
	deploymentCancelled := run.ActionsRun != 0 && len(failed) == 0 && len(cancelled) > 0
	switch {
	case run.Result == item.Cancelled || deploymentCancelled:
		var culprits []job
		run.Result, culprits, err = c.whyCancelled(ctx, repo, cancelled)
		failed = append(culprits, failed...)
	case len(failed) > 0 && !slices.ContainsFunc(failed, job.ran):
		var rejected bool
		rejected, err = c.hasRejection(ctx, repo, cmp.Or(run.ActionsRun, run.ID))
		if rejected {
			run.Result = item.Rejected
		}
	}
	if run.Default && run.Event == "push" && !run.Result.IsDeliberate() {
		run.PullAuthor = c.pullAuthor(ctx, repo, run.Commit)
	}
	facts := conclude(w, run, err)
	if err == nil || Denied(err) { // or else the next try reads them again
		facts.Jobs = failedJobs(*facts, failed, len(jobs))
	}
	return []item.Signal{facts.Signal(repo)}, ignoreDenied(err)
}

// conclude returns the facts of a run after a read that ended with err. Its inquiry stays
// open if another try may tell more.
func conclude(w item.Workflow, run item.Run, err error) *item.Workflow {
	if ignoreDenied(err) != nil {
		return w.Assume(run)
	}
	return w.Answer(run)
}

// pullAuthor returns the lower-case login of whoever opened the merged pull request that a
// commit came from. It returns "" if there is none, or if GitHub does not tell: the
// failure is then put down to whoever pushed.
func (c *Client) pullAuthor(ctx context.Context, repo item.Repo, commit string) string {
	type pull struct {
		User   user
		Merged timestamp `json:"merged_at"`
	}
	pulls, _ := get[[]pull](ctx, c, inRepo(repo, "/commits/%s/pulls", url.PathEscape(commit)))
	for _, p := range pulls {
		if !p.Merged.IsZero() {
			return strings.ToLower(p.User.Login)
		}
	}
	return ""
}

func failedJobs(facts item.Workflow, failed []job, total int) item.Jobs {
	if !facts.IsRed() {
		return item.Jobs{} // they must not replace those of an earlier failure
	}
	var listed []item.Job
	for _, j := range failed {
		listed = append(listed, j.item())
	}
	jobs := item.JobsOf(facts.Red, listed)
	jobs.None = total == 0
	return jobs
}

type step struct {
	Name, Conclusion string
	Started          timestamp `json:"started_at"`
}

func (s step) failed() bool    { return s.Conclusion == "failure" || s.Conclusion == "timed_out" }
func (s step) cancelled() bool { return s.Conclusion == "cancelled" }

// A job is a job of a workflow run. Its id is also that of its check run.
type job struct {
	step
	ID        int64
	URL       string    `json:"html_url"`
	Attempt   int       `json:"run_attempt"`
	Created   timestamp `json:"created_at"`
	Completed timestamp `json:"completed_at"`
	Steps     []step
}

// ran reports whether the job got to a runner. One whose deployment was rejected did not.
func (j job) ran() bool { return len(j.Steps) > 0 }

func (j job) duration() time.Duration { return j.Completed.Sub(j.Started.Time) }

// failedStep returns the step at which the job ended, or the zero step.
func (j job) failedStep() step {
	for _, s := range j.Steps {
		if s.Conclusion == j.Conclusion || s.failed() {
			return s
		}
	}
	return step{}
}

func (j job) item() item.Job {
	return item.Job{Name: truncate.Runes(j.Name, 200), Step: truncate.Runes(j.failedStep().Name, 200), URL: j.URL}
}

func jobsThat(jobs []job, match func(job) bool) []job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return !match(j) })
}

// jobs reads the jobs of an attempt, or of the run that made a deployment. They are in the
// order in which they ended, since the first to fail is often the cause of the others.
func (c *Client) jobs(ctx context.Context, repo item.Repo, run item.Run) (jobs []job, err error) {
	listing := inRepo(repo, "/actions/runs/%d/attempts/%d/jobs", run.ID, run.Attempt)
	if run.ActionsRun != 0 {
		listing = inRepo(repo, "/actions/runs/%d/jobs?filter=all", run.ActionsRun)
	}
	for page, err := range pages[struct{ Jobs []job }](ctx, c, listing) {
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, page.Jobs...)
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return a.Completed.Compare(b.Completed.Time) })
	if run.ActionsRun != 0 {
		return jobsOfAttemptAt(jobs, run.At), nil
	}
	return jobs, nil
}

// jobsOfAttemptAt returns the jobs of the attempt that was the newest at a time. A deployment
// does not name its attempt, and its run may have been run again since.
func jobsOfAttemptAt(jobs []job, at time.Time) []job {
	attempt := 1
	for _, j := range jobs {
		if !j.Created.After(at) {
			attempt = max(attempt, j.Attempt)
		}
	}
	return jobsThat(jobs, func(j job) bool { return j.Attempt == attempt })
}

// maxAnnotatedJobs bounds the calls for one cancelled run.
const maxAnnotatedJobs = 5

// whyCancelled returns a cancelled run's true result and, if that is a failure, the job to
// blame. Only the annotations of its jobs tell. The longest jobs are read first, since
// one that passed its time limit is likely among them.
func (c *Client) whyCancelled(ctx context.Context, repo item.Repo, jobs []job) (item.RunResult, []job, error) {
	slices.SortStableFunc(jobs, longestFirst)
	result := item.Cancelled
	for _, j := range jobs[:min(len(jobs), maxAnnotatedJobs)] {
		annotations, err := get[[]struct{ Message string }](ctx, c, inRepo(repo, "/check-runs/%d/annotations?per_page=100", j.ID))
		if err != nil {
			return result, nil, err
		}
		for _, annotation := range annotations {
			says := func(words string) bool { return strings.Contains(strings.ToLower(annotation.Message), words) }
			switch {
			case says("exceeded the maximum execution time"):
				return item.TimedOut, []job{j}, nil
			case says("not acquired by runner"):
				return item.Failed, []job{j}, nil
			case says("canceled by @"), says("higher priority waiting request"):
				result = item.Stopped
			}
		}
	}
	return result, nil, nil
}
