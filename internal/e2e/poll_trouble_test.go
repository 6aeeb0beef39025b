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

func TestAThreadThatAlwaysFailsHoldsUpNoOtherAndPagesAllTheSame(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		bad := r.repo.OpenIssue("teammate", "Unreadable", "")
		bad.Assign("teammate", "maintainer")
		bad.Comment("teammate", "Soon, please.")
		fix := r.failWithBadGateway("*/issues/%d/comments", bad.Number())
		r.advance(5 * time.Second)
		r.repo.OpenIssue("visitor", "Behind it", "")
		r.advance(time.Minute)
		r.card("Behind it")

		r.restartAfter(time.Minute)
		r.advance(time.Hour)
		r.card("Unreadable")
		r.wantText(r.healthNotes(), "issues and pull requests in acme/shop", fmt.Sprint("#", bad.Number()), "502")
		if tries := len(r.github.Calls("GET", "*/comments")); tries > 12 {
			r.t.Errorf("it was tried %d times in an hour, want at most 12", tries)
		}

		bad.Comment("maintainer", "On it.")
		r.advance(2 * time.Minute)
		fix()
		r.advance(slowPoll)
		wantEqual(r, "items waiting", r.waitingItemCount(), 1)
		wantEqual(r, "notes", strings.Contains(r.healthNotes(), "cannot poll"), false)
	})
}

func TestAThreadIsNotJudgedFromAPartialRead(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.stop()
		r.repo.OpenIssue("visitor", "Answered", "").Comment("teammate", "Thanks.")
		r.repo.OpenIssue("visitor", "Waits", "").Comment("passerby", "Same here.")
		r.github.AddRepo("maintainer/new", fakehub.Settings{}).OpenIssue("visitor", "Answered before a first poll", "").Comment("maintainer",
			"Thanks.")
		r.advance(day)
		r.github.Inject(fakehub.Fault{Path: "*/comments", Times: 6, Reply: fakehub.BadGateway})
		r.start()
		r.advance(5 * time.Minute)
		r.card("Waits")
		wantEqual(r, "calls for the first poll's comments", len(r.github.Calls("GET", "/repos/maintainer/new/*/comments")), 3)
		wantEqual(r, "sounds", r.soundCount(), 1)
		wantEqual(r, "items waiting", r.waitingItemCount(), 1)
	}, "PAGER_GITHUB_REPOS=acme/*,maintainer/*")
}

func TestADiscussionThatAlwaysFailsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		bad := []byte(r.repo.OpenDiscussion("visitor", "Unreadable", "").NodeID())
		r.network.Handle(githubHost, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			body, _ := io.ReadAll(req.Body)
			req.Body = io.NopCloser(bytes.NewReader(body))
			if bytes.Contains(body, bad) {
				fakehub.BadGateway(w, req)
			} else {
				r.github.ServeHTTP(w, req)
			}
		}))
		r.advance(5 * time.Second)
		r.repo.OpenDiscussion("visitor", "Behind it", "")
		r.advance(slowPoll)
		r.card("Behind it")
		r.network.Handle(githubHost, r.github)
		r.advance(slowPoll)
		r.card("Unreadable")
	})
}

func TestADeploymentThatAlwaysFailsHoldsUpNoRun(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		fix := r.failWithBadGateway("*/pending_deployments")
		itemCases()["a deployment"](r)
		r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"}).Finish("failure")
		r.advance(2 * time.Minute)
		r.card("Lint")
		fix()
		r.advance(time.Minute)
		r.card("production")
	})
}

func TestAnItemThatCannotBeRereadKeepsNoOtherFromSettling(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		itemCases()["a deployment"](r)
		remove := itemCases()["an issue, deleted"](r)
		r.advance(time.Minute)
		r.failWithBadGateway("*/pending_deployments")
		remove()
		r.advance(time.Hour)
		wantEqual(r, "items waiting", r.waitingItemCount(), 1)
	})
}

func TestALongRunIsSeenToFailBehindAPageOfNewerOnes(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		long := r.repo.StartRun(fakehub.RunSpec{Workflow: "Nightly"})
		r.advance(time.Minute)
		for range 60 {
			r.repo.StartRun(fakehub.RunSpec{Workflow: "Lint"}).Finish("success")
		}
		r.advance(5 * time.Minute)
		long.Finish("failure")
		r.advance(time.Minute)
		r.card("Nightly")
	})
}

func TestATransferredIssueSettlesAsMoved(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Wrong place", "")
		r.advance(time.Minute)
		r.card("Wrong place")
		elsewhere := r.github.AddRepo("other/site", fakehub.Settings{})
		moved := elsewhere.OpenIssue("visitor", "Wrong place", "")
		issue.Delete("maintainer")
		r.github.Inject(fakehub.Fault{Path: fmt.Sprint("/repos/acme/shop/issues/", issue.Number()), Reply: fakehub.Status(
			http.StatusMovedPermanently, "{}", "Location", fmt.Sprintf("/repositories/%d/issues/%d",
				elsewhere.ID(), moved.Number()))})
		r.advance(time.Hour)
		wantEqual(r, "items waiting", r.waitingItemCount(), 0)
		wantEqual(r, "how it ended", r.record(r.issueID(issue)).Thread.Header.Ended, item.Moved)
	})
}

func TestPollingSlowsDownAtHalfTheLimit(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		const limit = 200
		r.github.SetRateLimit(limit)
		for range limit {
			r.repo.OpenIssue("teammate", "A chore", "").Comment("teammate", "Noted.")
		}
		r.advance(10 * time.Minute)
		calls := r.github.Calls("GET", "*/comments")
		wantEqual(r, "the pace at first", calls[60].At.Sub(calls[50].At).Round(time.Second), 2*time.Second)
		wantEqual(r, "the pace past half", calls[120].At.Sub(calls[110].At).Round(time.Second), 20*time.Second)
	})
}

func TestARepositoryIsFoundSoonAfterTheTokenMaySeeIt(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		late := r.github.AddRepo("acme/late", fakehub.Settings{})
		late.SetRole("maintainer", fakehub.Member)
		late.OpenIssue("visitor", "Heard", "")
		r.advance(slowPoll)
		r.card("Heard")
	}, "PAGER_GITHUB_REPOS=acme/late")
}

func TestANameThatIsReusedBetweenTwoPollsMixesUpNothing(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.advance(2 * time.Minute)
		r.repo.Rename("maintainer", "acme/store")
		successor := r.github.AddRepo("acme/shop", fakehub.Settings{})
		successor.OpenIssue("visitor", "Another's", "")
		successor.StartRun(fakehub.RunSpec{Workflow: "Another's"}).Finish("failure")
		r.repo.OpenIssue("visitor", "Still heard", "")
		r.advance(time.Minute)
		r.wantNoCard("Another's")
		r.card("Still heard", "acme/store")
	}, "PAGER_GITHUB_REPOS=acme/shop")
}

func TestARepositoryIsKnownToBePrivateBeforeItsNewsIsTakenIn(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.repo.Configure(func(s *fakehub.Settings) { s.Private = true })
		issue := r.repo.OpenIssue("visitor", "Confidential", "")
		r.advance(time.Minute)
		wantEqual(r, "private", r.record(r.issueID(issue)).Repo.Private, true)
	})
}

func TestAPullRequestOrADeploymentThatGitHubHasRemovedSettles(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		itemCases()["a pull request"](r)
		itemCases()["a deployment"](r)
		r.advance(time.Minute)
		wantEqual(r, "items waiting", r.waitingItemCount(), 2)
		r.github.Inject(fakehub.Fault{Path: "*/issues", Reply: fakehub.Status(200, "[]")})
		r.github.Inject(fakehub.Fault{Path: "*/actions/runs", Reply: fakehub.Status(200, `{"workflow_runs":[]}`)})
		for _, path := range []string{"*/pulls/*", "*/actions/runs/*"} {
			r.github.Inject(fakehub.Fault{Path: path, Reply: fakehub.Status(404, `{"message":"Not Found"}`)})
		}
		r.advance(time.Hour)
		wantEqual(r, "items waiting afterwards", r.waitingItemCount(), 0)
	})
}

func TestASecondaryLimitPausesAllPolling(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		for _, retryAfter := range []time.Duration{0, 5 * time.Minute} {
			withPollingOnly(t, func(r *rig) {
				before := len(r.github.Calls("", "/repos/*"))
				r.github.Inject(fakehub.Fault{Path: "/repos/*", Times: 1, Reply: fakehub.SecondaryLimit(status, retryAfter)})
				r.advance(max(retryAfter, time.Minute))
				wantEqual(r, fmt.Sprint("calls after a ", status, " for ", retryAfter),
					len(r.github.Calls("", "/repos/*"))-before, 1)
				wantEqual(r, "lines in the log", strings.Count(r.logs.String(), "A poll failed"), 1)
				r.repo.OpenIssue("visitor", "Afterwards", "")
				r.advance(2 * time.Minute)
				r.card("Afterwards")
			})
		}
	}
}

func TestARepositoryThatIsNamedAgainByANewNameGetsItsItemsBack(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "Waits", "")
		r.configure("PAGER_GITHUB_REPOS=acme/store")
		r.restartAfter(time.Minute)
		wantEqual(r, "items waiting while it is left out", r.waitingItemCount(), 0)
		r.stop()
		r.hook.SetMode(fakehub.Hold)
		r.repo.Rename("maintainer", "acme/store")
		r.restartAfter(time.Minute)
		wantEqual(r, "items waiting", r.waitingItemCount(), 1)
	}, pollingOff)
}

func TestDeletedAccountsAndForksArePolledLikeAnyOther(t *testing.T) {
	t.Parallel()
	const deleted = "" // the stand-in shows it as null
	withPollingOnly(t, func(r *rig) {
		r.repo.OpenIssue(deleted, "An orphan", "").Comment(deleted, "Anyone?")
		r.repo.OpenDiscussion(deleted, "A question", "").Comment(deleted, "Anyone?", 0)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true, Branch: "main"})
		r.repo.StartRun(fakehub.RunSpec{Pull: p}).Finish("failure")
		p.DeleteFork()
		r.advance(slowPoll)
		r.card("An orphan", "ghost")
		r.card("A question", "ghost")
		r.card("A change")
		wantEqual(r, "items waiting, with no red workflow", r.waitingItemCount(), 3)
		wantEqual(r, "notes", strings.Contains(r.healthNotes(), "cannot poll"), false)
	})
}

func TestARerunFarBehindTheNewestRunsIsSeenToWaitAndToFail(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		release := r.repo.StartRun(fakehub.RunSpec{Workflow: "Release"})
		release.Finish("success")
		for range 60 {
			r.repo.StartRun(fakehub.RunSpec{}).Finish("success")
		}
		r.advance(time.Hour)
		release.Rerun("teammate")
		deployment := release.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{"maintainer"}})
		r.advance(slowPoll)
		r.card("Deploy to production")
		deployment.Approve("maintainer")
		release.Finish("failure")
		r.advance(slowPoll)
		r.card("Release on main")
		r.card("Deployment to production")
		wantEqual(r, "waiting", r.waitingItemCount(), 2)
	})
}

func TestEventsThatCannotBeListedHoldUpOnlyWhatTheyTell(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		fix := r.failWithBadGateway("*/issues/events")
		r.repo.OpenIssue("teammate", "Assigned", "").Assign("teammate", "maintainer")
		r.advance(5 * time.Second)
		r.repo.OpenIssue("visitor", "Written", "")
		r.advance(time.Hour)
		r.card("Written")
		r.wantText(r.healthNotes(), "issues and pull requests in acme/shop", "502")
		fix()
		r.advance(2 * time.Minute)
		r.card("Assigned")
		wantEqual(r, "sounds", r.soundCount(), 2)
	})
}

func TestAPushAfterAMonthOfSilencePagesThoughOnlyPolled(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		p := r.forgottenPull("Please add a test.")
		wantEqual(r, "sounds", r.soundsDuring(func() { p.Push("visitor") }), 1)
		r.card("visitor pushed")
	})
}

func TestAPushIsReportedThoughAPressSawItBeforeThePoll(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		r.advance(5 * time.Minute)
		p.Review("maintainer", fakehub.Approved, "")
		r.advance(5 * time.Minute)
		card := r.card("Approved, and not merged yet")
		p.Push("visitor")
		r.press(card, "Merge")
		r.advance(5 * time.Minute)
		r.wantText(r.refresh(card).Text, "visitor pushed")
	})
}
