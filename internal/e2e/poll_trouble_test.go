package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// break502 has GitHub answer 502 at a path, until mend is called.
func (r *rig) break502(format string, args ...any) (mend func()) {
	return r.github.Inject(fakehub.Fault{Path: fmt.Sprintf(format, args...), Reply: fakehub.BadGateway})
}

func (r *rig) healthNotes() string { return strings.Join(r.health().Notes, "\n") }

func TestAThreadThatAlwaysFailsHoldsUpNoOtherAndPagesAllTheSame(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		bad := r.repo.OpenIssue("teammate", "Unreadable", "")
		bad.Assign("teammate", "maintainer")
		bad.Comment("teammate", "Soon, please.")
		mend := r.break502("*/issues/%d/comments", bad.Number())
		r.pass(5 * time.Second)
		r.repo.OpenIssue("visitor", "Behind it", "")
		r.pass(time.Minute)
		r.card("Behind it")

		r.away(time.Minute)
		r.pass(time.Hour)
		r.card("Unreadable")
		r.says(r.healthNotes(), "issues and pull requests in acme/shop", fmt.Sprint("#", bad.Number()), "502")
		if tries := len(r.github.Calls("GET", "*/comments")); tries > 12 {
			r.t.Errorf("it was tried %d times in an hour, want at most 12", tries)
		}

		bad.Comment("maintainer", "On it.")
		r.pass(2 * time.Minute)
		mend()
		r.pass(slowPoll)
		equal(r, "items waiting", r.waiting(), 1)
		equal(r, "notes", strings.Contains(r.healthNotes(), "cannot poll"), false)
	})
}

func TestAThreadThatFailsBrieflyIsNotJudgedByHalf(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.down()
		r.repo.OpenIssue("visitor", "Answered", "").Comment("teammate", "Thanks.")
		r.repo.OpenIssue("visitor", "Waits", "").Comment("passerby", "Same here.")
		r.github.AddRepo("maintainer/new", fakehub.Settings{}).OpenIssue("visitor", "Answered before a first look", "").Comment("maintainer", "Thanks.")
		r.pass(day)
		r.github.Inject(fakehub.Fault{Path: "*/comments", Times: 6, Reply: fakehub.BadGateway})
		r.up()
		r.pass(5 * time.Minute)
		r.card("Waits")
		equal(r, "calls for the first look's comments", len(r.github.Calls("GET", "/repos/maintainer/new/*/comments")), 3)
		equal(r, "sounds", r.sounds(), 1)
		equal(r, "items waiting", r.waiting(), 1)
	}, "PAGER_GITHUB_REPOS=acme/*,maintainer/*")
}

func TestADiscussionThatAlwaysFailsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		bad := []byte(r.repo.OpenDiscussion("visitor", "Unreadable", "").NodeID())
		r.network.Handle(githubHost, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			body, _ := io.ReadAll(req.Body)
			if req.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, bad) {
				fakehub.BadGateway(w, req)
			} else {
				r.github.ServeHTTP(w, req)
			}
		}))
		r.pass(5 * time.Second)
		r.repo.OpenDiscussion("visitor", "Behind it", "")
		r.pass(slowPoll)
		r.card("Behind it")
		r.network.Handle(githubHost, r.github)
		r.pass(slowPoll)
		r.card("Unreadable")
	})
}

func TestADeploymentThatAlwaysFailsHoldsUpNoRun(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		mend := r.break502("*/pending_deployments")
		matters()["a deployment"](r)
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"}).Finish("failure")
		r.pass(2 * time.Minute)
		r.card("Lint")
		mend()
		r.pass(time.Minute)
		r.card("production")
	})
}

func TestAnItemThatCannotBeRereadKeepsNoOtherFromSettling(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		matters()["a deployment"](r)
		remove := matters()["an issue, deleted"](r)
		r.pass(time.Minute)
		r.break502("*/pending_deployments")
		remove()
		r.pass(time.Hour)
		equal(r, "items waiting", r.waiting(), 1)
	})
}

func TestALongRunIsSeenToFailBehindAPageOfNewerOnes(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		long := r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"})
		r.pass(time.Minute)
		for range 60 {
			r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"}).Finish("success")
		}
		r.pass(5 * time.Minute)
		long.Finish("failure")
		r.pass(time.Minute)
		r.card("Nightly")
	})
}

func TestATransferredIssueSettlesAsMoved(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Wrong place", "")
		r.pass(time.Minute)
		r.card("Wrong place")
		elsewhere := r.github.AddRepo("other/site", fakehub.Settings{})
		moved := elsewhere.OpenIssue("visitor", "Wrong place", "")
		issue.Delete("maintainer")
		r.github.Inject(fakehub.Fault{Path: fmt.Sprint("/repos/acme/shop/issues/", issue.Number()), Reply: fakehub.Status(
			http.StatusMovedPermanently, "{}", "Location", fmt.Sprintf("/repositories/%d/issues/%d", elsewhere.ID(), moved.Number()))})
		r.pass(time.Hour)
		equal(r, "items waiting", r.waiting(), 0)
		equal(r, "how it ended", r.record(r.issueID(issue)).Thread.Header.Ended, item.Moved)
	})
}

func TestPollingSlowsDownAtHalfTheLimit(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		const limit = 200
		r.github.SetRateLimit(limit)
		for range limit {
			r.repo.OpenIssue("teammate", "A chore", "").Comment("teammate", "Noted.")
		}
		r.pass(10 * time.Minute)
		calls := r.github.Calls("GET", "*/comments")
		equal(r, "the pace at first", calls[60].At.Sub(calls[50].At).Round(time.Second), 2*time.Second)
		equal(r, "the pace past half", calls[120].At.Sub(calls[110].At).Round(time.Second), 20*time.Second)
	})
}

func TestARepositoryIsFoundSoonAfterTheTokenMaySeeIt(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.github.AddRepo("acme/late", fakehub.Settings{}).OpenIssue("visitor", "Heard", "")
		r.pass(slowPoll)
		r.card("Heard")
	}, "PAGER_GITHUB_REPOS=acme/late")
}

func TestANameThatIsReusedBetweenTwoPollsMixesUpNothing(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.pass(2 * time.Minute)
		r.repo.Rename("maintainer", "acme/store")
		usurper := r.github.AddRepo("acme/shop", fakehub.Settings{})
		usurper.OpenIssue("visitor", "Another's", "")
		usurper.StartRun(fakehub.RunSpec{Workflow: "Another's"}).Finish("failure")
		r.repo.OpenIssue("visitor", "Still heard", "")
		r.pass(time.Minute)
		r.noCard("Another's")
		r.card("Still heard", "acme/store")
	}, "PAGER_GITHUB_REPOS=acme/shop")
}

func TestARepositoryIsKnownToBePrivateBeforeItsNewsIsTakenIn(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.repo.Configure(func(s *fakehub.Settings) { s.Private = true })
		issue := r.repo.OpenIssue("visitor", "Confidential", "")
		r.pass(time.Minute)
		equal(r, "private", r.record(r.issueID(issue)).Repo.Private, true)
	})
}

func TestAPullRequestOrADeploymentThatGitHubHasRemovedSettles(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		matters()["a pull request"](r)
		matters()["a deployment"](r)
		r.pass(time.Minute)
		equal(r, "items waiting", r.waiting(), 2)
		r.github.Inject(fakehub.Fault{Path: "*/issues", Reply: fakehub.Status(200, "[]")})
		r.github.Inject(fakehub.Fault{Path: "*/actions/runs", Reply: fakehub.Status(200, `{"workflow_runs":[]}`)})
		for _, path := range []string{"*/pulls/*", "*/actions/runs/*"} {
			r.github.Inject(fakehub.Fault{Path: path, Reply: fakehub.Status(404, `{"message":"Not Found"}`)})
		}
		r.pass(time.Hour)
		equal(r, "items waiting afterwards", r.waiting(), 0)
	})
}

func TestASecondaryLimitPausesAllPolling(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		for _, retryAfter := range []time.Duration{0, 5 * time.Minute} {
			playPolled(t, func(r *rig) {
				before := len(r.github.Calls("", "/repos/*"))
				r.github.Inject(fakehub.Fault{Path: "/repos/*", Times: 1, Reply: fakehub.SecondaryLimit(status, retryAfter)})
				r.pass(max(retryAfter, time.Minute))
				equal(r, fmt.Sprint("calls after a ", status, " for ", retryAfter), len(r.github.Calls("", "/repos/*"))-before, 1)
				equal(r, "lines in the log", strings.Count(r.logs.String(), "A poll failed"), 1)
				r.repo.OpenIssue("visitor", "Afterwards", "")
				r.pass(2 * time.Minute)
				r.card("Afterwards")
			})
		}
	}
}

func TestARepositoryThatIsNamedAgainByANewNameGetsItsItemsBack(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Waits", "")
		r.configure("PAGER_GITHUB_REPOS=acme/store")
		r.away(time.Minute)
		equal(r, "items waiting while it is left out", r.waiting(), 0)
		r.down()
		r.hook.SetMode(fakehub.Hold)
		r.repo.Rename("maintainer", "acme/store")
		r.away(time.Minute)
		equal(r, "items waiting", r.waiting(), 1)
	}, unpolled)
}

func TestDeletedAccountsAndForksArePolledLikeAnyOther(t *testing.T) {
	t.Parallel()
	const deleted = "" // the stand-in shows it as null
	playPolled(t, func(r *rig) {
		r.repo.OpenIssue(deleted, "An orphan", "").Comment(deleted, "Anyone?")
		r.repo.OpenDiscussion(deleted, "A question", "").Comment(deleted, "Anyone?", 0)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true, Branch: "main"})
		r.repo.StartRun(fakehub.RunSpec{Pull: p}).Finish("failure")
		p.DeleteFork()
		r.pass(slowPoll)
		r.card("An orphan", "ghost")
		r.card("A question", "ghost")
		r.card("A change")
		equal(r, "items waiting, with no red workflow", r.waiting(), 3)
		equal(r, "notes", strings.Contains(r.healthNotes(), "cannot poll"), false)
	})
}

func TestARerunFarBehindTheNewestRunsIsSeenToWaitAndToFail(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		release := r.repo.StartRun(fakehub.RunSpec{Workflow: "Release"})
		release.Finish("success")
		for range 60 {
			r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		}
		r.pass(time.Hour)
		release.Rerun("teammate")
		deployment := release.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
		r.pass(slowPoll)
		r.card("Deploy to production")
		deployment.Approve("maintainer")
		release.Finish("failure")
		r.pass(slowPoll)
		r.card("Release on main")
		equal(r, "waiting", r.waiting(), 1)
	})
}

func TestEventsThatCannotBeListedHoldUpOnlyWhatTheyTell(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		mend := r.break502("*/issues/events")
		r.repo.OpenIssue("teammate", "Assigned", "").Assign("teammate", "maintainer")
		r.pass(5 * time.Second)
		r.repo.OpenIssue("visitor", "Written", "")
		r.pass(time.Hour)
		r.card("Written")
		r.says(r.healthNotes(), "issues and pull requests in acme/shop", "502")
		mend()
		r.pass(2 * time.Minute)
		r.card("Assigned")
		equal(r, "sounds", r.sounds(), 2)
	})
}

// forgottenPull returns an outsider's pull request that was answered so long ago that its record has expired.
func (r *rig) forgottenPull(answer string) *fakehub.Pull {
	r.t.Helper()
	p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
	r.pass(5 * time.Minute)
	p.Comment("maintainer", answer)
	r.pass(5 * time.Minute)
	r.away(35 * day)
	r.pass(5 * time.Minute)
	return p
}

func TestAPushAfterAMonthOfSilencePagesThoughOnlyPolled(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		p := r.forgottenPull("Please add a test.")
		equal(r, "sounds", r.soundsDuring(func() { p.Push("visitor") }), 1)
		r.card("visitor pushed")
	})
}

func TestAPushIsToldThoughAPressSawItBeforeThePoll(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.pass(5 * time.Minute)
		p.Review("maintainer", fakehub.Approved, "")
		r.pass(5 * time.Minute)
		card := r.card("Approved, and not merged yet")
		p.Push("visitor")
		r.press(card, "Merge")
		r.pass(5 * time.Minute)
		r.says(r.now(card).Text, "visitor pushed")
	})
}
