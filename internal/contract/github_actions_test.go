package contract

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// runLimit is how long a test waits for a workflow run to start, or to end.
const runLimit = 10 * time.Minute

type run struct {
	ID                        int64
	Event, Status, Conclusion string
	Head                      string `json:"head_sha"`
}

type job struct {
	ID         int64
	Conclusion string
}

// runOnTag pushes a tag for which a workflow runs a command, with a time limit of a minute.
// It returns the run, which GitHub must list under the bare name of the tag.
//
// The stand-in runs no workflows, so there the run is started here, and finish ends it after that minute.
func (r *scratchRepo) runOnTag(command string, finish func(*fakehub.Run)) run {
	r.Helper()
	const workflow = `on: {push: {tags: [%s]}}
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 1
    steps:
      - run: %q
`
	branch := r.newBranch()
	tag := uniqueName()
	r.commit(branch, ".github/workflows/"+tag+".yml", fmt.Sprintf(workflow, tag, command))
	r.post(fields{"ref": "refs/tags/" + tag, "sha": r.headOf(branch)}, "/git/refs")
	if r.standIn != nil {
		started := r.standIn.StartRun(fakehub.RunSpec{Tag: tag})
		time.AfterFunc(time.Minute, func() { finish(started) })
	}
	var runs []run
	r.within(runLimit, "the tag's run was listed", func() bool {
		runs = get[struct {
			Runs []run `json:"workflow_runs"`
		}](r, "/actions/runs?branch=%s", tag).Runs
		return len(runs) > 0
	})
	return runs[0]
}

// awaitEnd returns a run once it has ended, with its one job.
func (r *scratchRepo) awaitEnd(started run) (ended run, only job) {
	r.Helper()
	r.within(runLimit, "the run ended", func() bool {
		ended = get[run](r, "/actions/runs/%d", started.ID)
		return ended.Status == "completed"
	})
	jobs := get[struct{ Jobs []job }](r, "/actions/runs/%d/jobs", ended.ID).Jobs
	if len(jobs) != 1 {
		r.Fatalf("the run has the jobs %+v, want one", jobs)
	}
	return ended, jobs[0]
}

func TestGitHubCancelsAJobThatTimesOutAndSaysWhyInAnAnnotation(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		started := r.runOnTag("sleep 600", func(run *fakehub.Run) { run.Cancel(fakehub.TimeLimitPassed) })
		if started.Event != "push" {
			r.Errorf("a tag's run has the event %q", started.Event)
		}
		r.wantRefusal(r.call("POST", nil, "/actions/runs/%d/rerun-failed-jobs", started.ID), 403, "already running")

		ended, job := r.awaitEnd(started)
		if ended.Conclusion != "cancelled" || job.Conclusion != "cancelled" {
			r.Errorf("the run ended as %q and its job as %q", ended.Conclusion, job.Conclusion)
		}
		annotations := get[[]struct{ Message string }](r, "/check-runs/%d/annotations", job.ID)
		if !strings.Contains(fmt.Sprint(annotations), "exceeded the maximum execution time") {
			r.Errorf("the annotations are %q", annotations)
		}
	})
}

func TestGitHubShowsAFailedJobAsACheckRunAndRedirectsToItsLog(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		const command = "echo It broke; exit 1"
		ended, job := r.awaitEnd(r.runOnTag(command, func(run *fakehub.Run) {
			run.Finish("failure", fakehub.Job{
				Name: "build", Conclusion: "failure", Steps: []fakehub.Step{{Name: command, Conclusion: "failure"}},
				Log: fakehub.FailedStepLog(command, "It broke"),
			})
		}))
		r.wantOnlyCheckRunOfActions(ended, job)

		var redirect response
		r.within(time.Minute, "the log was stored", func() bool {
			redirect = r.call("GET", nil, "/actions/jobs/%d/logs", job.ID)
			return redirect.status != http.StatusNotFound
		})
		if redirect.status != http.StatusFound {
			r.Fatalf("the answer is %d, want a redirect", redirect.status)
		}
		log := r.send("GET", redirect.header.Get("Location"), http.Header{}, nil) // without the token
		r.wantSuccess(log)
		lines := []string{"##[group]Run " + command, "##[endgroup]", "It broke", "##[error]Process completed with exit code 1."}
		for _, line := range lines {
			const timestamp = `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z `
			if !regexp.MustCompile(`(?m)^` + timestamp + regexp.QuoteMeta(line)).Match(log.body) {
				r.Errorf("the log has no line of a timestamp and %q", line)
			}
		}
	})
}

// wantOnlyCheckRunOfActions wants what keeps a failed job from paging twice.
func (r *scratchRepo) wantOnlyCheckRunOfActions(ended run, failed job) {
	r.Helper()
	type checkRun struct {
		ID  int64
		App struct{ Slug string }
	}
	checks := get[struct {
		Runs []checkRun `json:"check_runs"`
	}](r, "/commits/%s/check-runs", ended.Head).Runs
	if !slices.ContainsFunc(checks, func(k checkRun) bool { return k.ID == failed.ID && k.App.Slug == "github-actions" }) {
		r.Errorf("the check runs are %+v, want job %d as one of github-actions", checks, failed.ID)
	}
	if statuses := get[struct{ Statuses []fields }](r, "/commits/%s/status", ended.Head).Statuses; len(statuses) > 0 {
		r.Errorf("the commit has the statuses %v", statuses)
	}
}
