package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// Checks reads a pull request's checks, its reviews and what blocks its merge. It leaves
// out what the credential may not read. On any other failure it returns the error
// together with what it could read.
func (c *Client) Checks(ctx context.Context, repo item.Repo, pull Pull) (item.Checks, error) {
	checks, _, err := c.readHead(ctx, repo, pull)
	return checks, err
}

// readHead is [Client.Checks], and also returns the head's workflow runs.
func (c *Client) readHead(ctx context.Context, repo item.Repo, pull Pull) (item.Checks, []run, error) {
	checks := unreadableChecks(pull.Refs.Head)
	checks.Blockers = pull.blockers()
	lists, err := c.checkLists(ctx, repo, pull.Refs.Head)
	if err != nil {
		return checks, nil, err
	}
	current := lists.current()
	checks.Unreadable = false
	checks.Versions = lists.versions
	checks.Versions.Pull = pull.etag
	checks.Versions.MergeState = pull.State
	for _, k := range current {
		addCheck(&checks, k)
	}
	checks.FailedRuns = lists.failedRuns()
	checks.FirstFailure = lists.firstFailure()
	checks.PassedReruns = lists.passedReruns()

	var status pullStatus
	var rollupErr, reviewsErr, rulesErr error
	if lists.incomplete || pull.blockedByRule() {
		status = c.pullStatus(ctx, repo, pull)
	}
	if lists.incomplete {
		rollupErr = addRollup(&checks, lists, pull, status)
	}
	checks.Reviews, reviewsErr = c.countReviews(ctx, repo, pull)
	if pull.blockedByRule() {
		var rules branchRules
		rules, rulesErr = c.branchRules(ctx, repo, pull, status)
		if reviewsErr != nil {
			rules.approvals = 0 // without the reviews, pager cannot say that approvals are missing
		}
		rules.explain(&checks, pull, status, current)
	}
	err = preferRetryable(ignoreDenied(rollupErr), ignoreDenied(reviewsErr), ignoreDenied(rulesErr))
	if err != nil {
		checks.Versions = item.CheckVersions{} // so that polling reads them again
	}
	return checks, lists.runs, err
}

// unreadableChecks returns the checks of a commit about which nothing could be read.
func unreadableChecks(commit string) item.Checks {
	return item.Checks{Stamp: readStamp(), Head: commit, Unreadable: true}
}

// A check is a check run, a commit status, or a workflow run that stands for its jobs.
type check struct {
	name    string
	outcome checkOutcome
}

func addCheck(checks *item.Checks, k check) {
	switch k.outcome {
	case checkPassed:
		checks.Passed++
	case checkSkipped:
		checks.Skipped++
	case checkPending:
		checks.Pending++
	case checkFailed:
		checks.Failed = append(checks.Failed, truncate.Runes(k.name, 100))
	}
}

// addRollup accounts for the checks that could not be listed, from GitHub's overall state
// of them, the rollup. If that cannot be read either, it marks the checks unreadable and
// returns the error.
func addRollup(checks *item.Checks, lists checkLists, pull Pull, status pullStatus) error {
	state, err := status.rollup(pull.Refs.Head)
	if err != nil && !pull.clean() {
		checks.Unreadable = true
		return err
	}
	checks.Overall = true
	checks.Versions.Rollup = state
	// The rollup can count a run that a newer one has replaced. mergeable_state does not.
	if pull.clean() && lists.hasReplacedFailure() {
		return nil
	}
	switch state {
	case "FAILURE", "ERROR":
		if len(checks.Failed) == 0 {
			checks.Failed = []string{""} // a failure whose name is not known
		}
	case "PENDING", "EXPECTED":
		checks.Pending = max(checks.Pending, 1)
	case "SUCCESS":
		if checks.Skipped == 0 { // the rollup is also a success if every check was skipped
			checks.Passed = max(checks.Passed, 1)
		}
	}
	return nil
}

// checkLists are what GitHub lists about a commit, as far as the credential may read.
type checkLists struct {
	checkRuns []checkRun
	statuses  []commitStatus
	runs      []run

	incomplete bool // the check runs or the statuses were refused
	versions   item.CheckVersions
}

// These paths take a commit and the number of a page.
const (
	checkRunsPath = "/commits/%s/check-runs?per_page=100&page=%d"
	statusesPath  = "/commits/%s/status?per_page=100&page=%d"
)

// checkLists makes three calls, and one more for each further hundred entries.
func (c *Client) checkLists(ctx context.Context, repo item.Repo, commit string) (checkLists, error) {
	var lists checkLists
	var err error
	lists.versions.CheckRuns, err = lists.read(ctx, c, repo, checkRunsPath, commit)
	if err != nil {
		return lists, err
	}
	lists.versions.Statuses, err = lists.read(ctx, c, repo, statusesPath, commit)
	if err != nil {
		return lists, err
	}
	for page, err := range pages[runPage](ctx, c, inRepo(repo, "/actions/runs?head_sha=%s", url.QueryEscape(commit))) {
		if err != nil {
			return lists, ignoreDenied(err)
		}
		lists.runs = append(lists.runs, page.Runs...)
	}
	return lists, nil
}

// read adds a listing of check runs or of statuses, and returns its first page's ETag.
// If the listing is denied or too long, it marks the lists incomplete.
func (l *checkLists) read(ctx context.Context, c *Client, repo item.Repo, path, commit string) (etag string, err error) {
	for n := 1; n <= maxPages; n++ {
		var page struct {
			CheckRuns []checkRun `json:"check_runs"`
			Statuses  []commitStatus
		}
		res, err := c.do(ctx, inRepo(repo, path, url.PathEscape(commit), n).request(http.MethodGet), &page)
		if Denied(err) {
			break
		}
		if err != nil {
			return "", fmt.Errorf("read the checks: %w", err)
		}
		if n == 1 {
			etag = res.Header.Get("ETag")
		}
		l.checkRuns = append(l.checkRuns, page.CheckRuns...)
		l.statuses = append(l.statuses, page.Statuses...)
		if res.NextPage == 0 {
			return etag, nil
		}
		l.versions.Paged = true
	}
	l.incomplete = true
	return etag, nil
}

// current returns the checks that nothing newer has replaced. GitHub's listings keep most
// replaced checks: they drop only an older status, and an older check run of the same suite.
func (l checkLists) current() (checks []check) {
	for _, r := range l.runs {
		if !l.runIsReplaced(r) {
			checks = append(checks, l.jobsOf(r)...)
		}
	}
	for _, k := range l.checkRuns {
		inListedRun := slices.ContainsFunc(l.runs, func(r run) bool { return r.has(k) })
		if !inListedRun && !l.checkRunIsReplaced(k) {
			checks = append(checks, check{name: k.Name, outcome: outcomeOf(k.Conclusion)})
		}
	}
	for _, status := range l.statuses {
		checks = append(checks, check{name: status.Context, outcome: outcomeOf(status.State)})
	}
	return checks
}

// failedRuns returns [item.Checks.FailedRuns].
func (l checkLists) failedRuns() (failed []item.Attempt) {
	for _, r := range l.runs {
		if outcomeOf(r.Conclusion) == checkFailed && !l.runIsReplaced(r) && r.item().CanRerun(time.Now()) {
			failed = append(failed, r.attempt())
		}
	}
	return failed
}

// firstFailure returns [item.Checks.FirstFailure]. A cancelled run has no cause in its log.
func (l checkLists) firstFailure() item.Attempt {
	for _, r := range slices.Backward(l.runs) { // GitHub lists the newest first
		hasFailedJob := slices.ContainsFunc(l.checkRuns, func(k checkRun) bool { return r.has(k) && k.Conclusion == "failure" })
		if (hasFailedJob || r.Conclusion == "failure") && !l.runIsReplaced(r) {
			return r.attempt()
		}
	}
	return item.Attempt{}
}

// passedReruns returns [item.Checks.PassedReruns].
func (l checkLists) passedReruns() (passed []item.Attempt) {
	for _, r := range l.runs {
		if r.Attempt > 1 && outcomeOf(r.Conclusion) == checkPassed {
			passed = append(passed, r.attempt())
		}
	}
	return passed
}

func (r run) attempt() item.Attempt { return item.Attempt{Run: r.ID, Number: max(r.Attempt, 1)} }

func (r run) has(job checkRun) bool { return r.Suite != 0 && r.Suite == job.Suite.ID }

// runIsReplaced reports whether a newer run of the same workflow replaces r. Runs for two
// different events both count, unless the older one was cancelled.
//
// Comparing jobs by name would not do. A matrix job that was cancelled before it was
// expanded keeps a name such as "${{ matrix.os }}".
func (l checkLists) runIsReplaced(r run) bool {
	return slices.ContainsFunc(l.runs, func(other run) bool {
		newer := other.Workflow == r.Workflow && other.Number > r.Number
		return newer && (other.Event == r.Event || r.Conclusion == "cancelled")
	})
}

func (l checkLists) hasReplacedFailure() bool {
	return slices.ContainsFunc(l.runs, func(r run) bool { return outcomeOf(r.Conclusion) == checkFailed && l.runIsReplaced(r) })
}

// checkRunIsReplaced reports whether a newer check run of the same app and name replaces k.
// It is for a check run whose workflow run is not known. Two workflows can have jobs of
// the same name, so a job of Actions counts as replaced only if it was cancelled.
func (l checkLists) checkRunIsReplaced(k checkRun) bool {
	if k.fromActions() && k.Conclusion != "cancelled" {
		return false
	}
	return slices.ContainsFunc(l.checkRuns, func(other checkRun) bool {
		return other.App.ID == k.App.ID && other.Name == k.Name && other.ID > k.ID
	})
}

// jobsOf returns a run's jobs. If none of them has the run's own outcome, it adds the run
// as a check. That happens when the run is queued or could not start, or its jobs cannot be read.
func (l checkLists) jobsOf(r run) (jobs []check) {
	for _, k := range l.checkRuns {
		if r.has(k) {
			jobs = append(jobs, check{name: k.Name, outcome: outcomeOf(k.Conclusion)})
		}
	}
	whole := check{name: r.item().Name, outcome: outcomeOf(r.Conclusion)}
	shown := slices.ContainsFunc(jobs, func(job check) bool { return job.outcome == whole.outcome })
	if !shown {
		jobs = append(jobs, whole)
	}
	return jobs
}
