package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// headLines returns what a pull request's card says under its head and base.
func (r *rig) headLines(card fakegram.Message) string {
	_, lines, _ := strings.Cut(r.refresh(card).Text, " → main\n")
	return lines
}

func TestACardShowsThePresentChecksWithEveryKindOfToken(t *testing.T) {
	t.Parallel()
	job := func(name, conclusion string) fakehub.Job { return fakehub.Job{Name: name, Conclusion: conclusion} }
	for name, c := range map[string]struct {
		happen               func(*rig, *fakehub.Pull)
		classic, fineGrained string
	}{
		"none": {func(*rig, *fakehub.Pull) {}, "⚪ No checks", "⚪ No checks"},
		"all skipped": {
			func(r *rig, p *fakehub.Pull) { r.runOn(p, "CI").Finish("skipped") },
			"⚪ 1 check skipped", "⚪ No checks failing or pending",
		},
		"a status fails after a pass": {func(r *rig, p *fakehub.Pull) {
			r.runOn(p, "CI").Finish("success")
			r.waitIdle()
			p.SetStatus("coverage", "failure")
		}, "🔴 Checks failing: coverage", "🔴 Checks failing: coverage"},
		"a newer run replaces a cancelled matrix": {func(r *rig, p *fakehub.Pull) {
			r.runOn(p, "CI").Finish("cancelled", job("test (${{ matrix.os }})", "cancelled"))
			r.runOn(p, "CI").Finish("success", job("test (linux)", "success"), job("test (mac)", "success"))
		}, "🟢 2 checks passed", "🟢 Checks passed"},
		"an outside check is repeated in another suite": {func(_ *rig, p *fakehub.Pull) {
			p.SetCheck("lint", "cancelled")
			p.RepeatCheck("lint", "success")
		}, "🟢 1 check passed", "🟢 Checks passed"},
		"another workflow's job of the same name passes": {func(r *rig, p *fakehub.Pull) {
			r.runOn(p, "CI").Finish("failure")
			r.runOn(p, "Docs").Finish("success")
		}, "🔴 Checks failing: build", "🔴 Checks failing: CI"},
		"the run for another event passes": {func(r *rig, p *fakehub.Pull) {
			r.repo.StartRun(fakehub.RunSpec{Pull: p, Event: "push"}).Finish("failure")
			r.runOn(p, "CI").Finish("success")
		}, "🔴 Checks failing: build", "🔴 Checks failing: CI"},
		"an outside check fails beside a pass": {func(r *rig, p *fakehub.Pull) {
			r.runOn(p, "CI").Finish("success")
			p.SetCheck("lint", "failure")
		}, "🔴 Checks failing: lint", "🔴 Checks failing"},
		"a pass is run again": {func(r *rig, p *fakehub.Pull) {
			run := r.runOn(p, "CI")
			run.Finish("success")
			r.waitIdle()
			run.Rerun("maintainer")
		}, "🟡 1 check pending", "🟡 Checks pending"},
		"an outside pass is run again": {func(r *rig, p *fakehub.Pull) {
			p.SetCheck("lint", "success")
			r.waitIdle()
			p.SetCheck("lint", "")
		}, "🟡 1 check pending", "🟡 Checks pending"},
		"a run is queued beside a pass": {func(r *rig, p *fakehub.Pull) {
			p.SetCheck("lint", "success")
			r.repo.StartRun(fakehub.RunSpec{Pull: p, Queued: true})
		}, "🟡 1 check pending", "🟡 Checks pending"},
		"a run cannot start": {func(r *rig, p *fakehub.Pull) {
			p.SetCheck("lint", "success")
			r.runOn(p, "CI").Finish("startup_failure")
		}, "🔴 Checks failing: CI", "🔴 Checks failing: CI"},
		"a job fails while its run goes on": {func(r *rig, p *fakehub.Pull) {
			run := r.runOn(p, "CI")
			r.waitIdle()
			run.FinishJob("lint", "failure")
		}, "🔴 Checks failing: lint", "🔴 Checks failing"},
	} {
		for _, fineGrained := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, fine-grained %v", name, fineGrained), func(t *testing.T) {
				withPager(t, func(r *rig) {
					r.github.SetQuirks(fakehub.Quirks{RollupCountsReplaced: strings.Contains(name, "matrix")})
					want := c.classic
					if fineGrained {
						r.removeTokenPermissions(fakehub.Checks, fakehub.Contents) // without Contents, one field of the query fails
						want = c.fineGrained
					}
					p, card := r.openVisitorsPull()
					c.happen(r, p)
					wantEqual(r, "the checks", r.headLines(card), want)
				}, pollingOff)
			})
		}
	}
}

func TestWithoutChecksOrGraphQLOnlyWhatGitHubCallsCleanIsGreen(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.removeTokenPermissions(fakehub.Checks)
		r.refuseGraphQL()
		p, card := r.openVisitorsPull()
		wantEqual(r, "with none seen", r.headLines(card), "⚪ No checks failing or pending")
		r.runOn(p, "CI").Finish("success")
		wantEqual(r, "after a pass", r.headLines(card), "🟢 Checks passed")

		p.SetCheck("lint", "failure")
		wantEqual(r, "after a failure that cannot be seen", r.headLines(card), "❔ Could not read the checks")
		r.press(card, "Merge")
		r.wantText(r.refresh(card).Text, "It merges only if none is failing or pending")
		r.press(card, "Confirm")
		r.wantText(r.refresh(card).Text, "its checks could not be read")
		wantEqual(r, "merged", p.State().Merged, false)

		p.SetCheck("lint", "success")
		r.press(card, "Merge", "Confirm")
		r.waitIdle()
		wantEqual(r, "merged once it is clean", p.State().Merged, true)
	}, pollingOff)
}

func TestAFailedReadTakesTheGreenLineOffUntilOneSucceeds(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"*/pulls/1", "*/check-runs", "*/status", "*/actions/runs", "*"} {
		t.Run(path, func(t *testing.T) {
			withPager(t, func(r *rig) {
				p, card := r.openVisitorsPull()
				p.SetCheck("test", "success")
				wantEqual(r, "before", r.headLines(card), "🟢 1 check passed")
				fix := r.github.Inject(fakehub.Fault{Path: path, Reply: fakehub.BadGateway})
				p.SetStatus("coverage", "failure")
				wantEqual(r, "meanwhile", r.headLines(card), "❔ Could not read the checks")
				fix()
				r.advance(time.Minute)
				wantEqual(r, "afterwards", r.headLines(card), "🔴 Checks failing: coverage")
			}, pollingOff)
		})
	}
}

func TestACardShowsWhatBlocksAMergeBeforeAnyonePresses(t *testing.T) {
	t.Parallel()
	const needs = "⛔ It needs an approving review\n⛔ Required checks have not passed: e2e"
	required := func(s *fakehub.Settings) { s.RequiredApprovals, s.RequiredChecks = 1, []string{"test", "e2e"} }
	for name, c := range map[string]struct {
		prepare func(*rig, *fakehub.Pull)
		want    string
	}{
		"rulesets": {func(r *rig, _ *fakehub.Pull) { r.repo.Configure(required) }, needs},
		"rulesets, without GraphQL": {func(r *rig, _ *fakehub.Pull) {
			r.repo.Configure(required)
			r.refuseGraphQL()
		}, needs},
		"classic protection": {func(r *rig, _ *fakehub.Pull) {
			r.repo.Configure(required)
			r.github.SetQuirks(fakehub.Quirks{RulesAreClassic: true})
		}, needs},
		"a request for changes": {func(r *rig, p *fakehub.Pull) {
			r.repo.Configure(func(s *fakehub.Settings) { s.RequiredApprovals = 1 })
			p.Review("maintainer", fakehub.ChangesRequested, "Not yet.")
			p.Comment("visitor", "Why not?")
		}, "✋ Changes asked by maintainer\n⛔ The request for changes blocks the merge"},
		"another rule": {
			func(_ *rig, p *fakehub.Pull) { p.SetMergeableState("blocked") },
			"⛔ It is blocked by a rule of main, such as a required review or check",
		},
		"being behind": {
			func(_ *rig, p *fakehub.Pull) { p.SetMergeableState("behind") },
			"⛔ It is behind main, and must be brought up to date",
		},
		"a conflict": {func(_ *rig, p *fakehub.Pull) { p.SetMergeableState("dirty") }, "⚠️ It has conflicts"},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				p, _ := r.openVisitorsPull()
				c.prepare(r, p)
				p.SetCheck("test", "success")
				wantEqual(r, "the lines", r.headLines(r.card("A change", "1 check passed")), "🟢 1 check passed\n"+c.want)
			}, pollingOff)
		})
	}
}

func TestAConflictThatGitHubWorksOutLateTakesMergeOffUntilAPush(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.SetMergeableState("unknown")
		card := r.card("A change")
		p.SetMergeableState("dirty")
		r.advance(5 * time.Second)
		r.wantButtons(card, "Diff", "Approve", "Reply", "Later", "Done", "More", "Open")
		p.SetMergeableState("")
		p.Push("visitor")
		r.wantButtons(card, "Diff", "Approve", "Merge", "Later", "Done", "More", "Open")
	}, pollingOff)
}

func TestAnApprovalThatIsOldOrDoesNotCountIsMarked(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.SetRole("teammate", fakehub.Member)
		p, _ := r.openVisitorsPull()
		p.Review("maintainer", fakehub.Approved, "")
		p.Push("visitor")
		p.Review("passer-by", fakehub.Approved, "")
		p.Review("teammate", fakehub.Approved, "")
		r.card("Approved by maintainer (an older commit), passer-by (does not count), teammate")
		r.wantNoCard("teammate (")

		r.github.Inject(fakehub.Fault{
			Path:  "*/permission",
			Reply: fakehub.Status(http.StatusForbidden, `{"message":"Resource not accessible by personal access token"}`),
		})
		p.SetCheck("test", "success")
		r.card("passer-by (may not count), teammate (may not count)")
	}, pollingOff)
}

func TestReadingAPullRequestTakesSixCallsAndARunsPassingJobsNone(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p, _ := r.openVisitorsPull()
		callsDuring := func(do func()) int {
			before := len(r.github.Calls("", ""))
			do()
			r.waitIdle()
			return len(r.github.Calls("", "")) - before
		}
		var run *fakehub.Run
		// The six are for the repository, the pull request, and four lists.
		wantEqual(r, "calls as a run starts", callsDuring(func() { run = r.runOn(p, "CI") }), 6)
		wantEqual(r, "calls as a job passes", callsDuring(func() { run.FinishJob("lint", "success") }), 0)
	}, pollingOff)
}

func TestPollingFindsChecksAndConflictsAndIsFreeWithoutThem(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.SetCheck("test", "success")
		r.advance(5 * time.Minute)
		card := r.card("1 check passed")

		before := len(r.github.Calls("GET", "*/commits/*"))
		r.advance(2 * slowPoll)
		for _, call := range r.github.Calls("GET", "*/commits/*")[before:] {
			wantEqual(r, "the answer to "+call.Path, call.Status, http.StatusNotModified)
		}

		p.SetStatus("coverage", "failure")
		r.advance(time.Minute)
		wantEqual(r, "after a status", r.headLines(card), "🔴 Checks failing: coverage")
		p.SetMergeableState("dirty")
		r.advance(slowPoll)
		r.wantText(r.headLines(card), "It has conflicts")
	})
}

func TestPollingFindsAFailureThatAFineGrainedTokenCannotSee(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.removeTokenPermissions(fakehub.Checks)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.SetCheck("test", "")
		r.advance(5 * time.Minute)
		card := r.card("Checks pending")
		p.SetCheck("test", "failure")
		r.advance(slowPoll)
		wantEqual(r, "the checks", r.headLines(card), "🔴 Checks failing")
	})
}

func TestRerunIsNotOfferedWhereGitHubWouldRefuseIt(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*rig){
		"a run that could not start": func(r *rig) { r.repo.StartRun(fakehub.RunSpec{}).Finish("startup_failure") },
		"a failure without jobs":     func(r *rig) { r.repo.StartRun(fakehub.RunSpec{}).FailWithoutJobs() },
		"a run after fifty reruns": func(r *rig) {
			run := r.repo.StartRun(fakehub.RunSpec{})
			for range 50 {
				run.Rerun("maintainer")
			}
			run.Finish("failure")
		},
		"a run that began over 30 days ago": func(r *rig) {
			run := r.repo.StartRun(fakehub.RunSpec{})
			r.restartAfter(31 * day)
			run.Finish("failure")
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				fail(r)
				r.wantButtons(r.card("CI on main"), "Ack", "Later", "Ignore", "Done", "Open")
			}, pollingOff)
		})
	}
}
