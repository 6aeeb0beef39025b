package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// deleted is the login of an account that the stand-in shows as null.
const deleted = ""

func (f *fixture) item(kind item.Kind, number int) item.Item {
	return item.Item{Subject: item.Subject{Kind: kind, Repo: f.repo, Facts: item.Facts{Thread: &item.Thread{Number: number}}}}
}

func (f *fixture) pullForQueue() *fakehub.Pull {
	f.remote.Configure(func(s *fakehub.Settings) { s.MergeQueue = true })
	return f.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
}

func (f *fixture) head(p *fakehub.Pull) string {
	pull, err := f.client.Pull(f.Context(), f.repo, p.Number())
	f.must(err)
	return pull.Refs.Head
}

func TestARepeatedRequestToJoinTheQueueFollowsTheFirstToItsEnd(t *testing.T) {
	withFixture(t, func(f *fixture) {
		p := f.pullForQueue()
		first, err := f.client.Merge(f.Context(), f.repo, p.Number(), f.head(p), "")
		f.must(err)
		again, err := f.client.Merge(f.Context(), f.repo, p.Number(), f.head(p), "")
		f.must(err)
		p.Push("visitor")
		p.FinishMergeAsync()
		if _, err := f.client.MergeOutcome(f.Context(), f.repo, p.Number(), again); again != first || github.Refusal(err) == nil {
			f.Errorf("the request %q was repeated as %q, which ended in %v, want its refusal", first, again, err)
		}
	})
}

func TestARefusalToJoinTheQueueGivesItsReason(t *testing.T) {
	withFixture(t, func(f *fixture) {
		p := f.pullForQueue()
		const body = `{"status":"failed","details":{"message":"Pull request is closed."}}`
		f.hub.Inject(fakehub.Fault{Path: "*/merge-async", Reply: fakehub.Status(400, body)})
		if _, err := f.client.Merge(f.Context(), f.repo, p.Number(), f.head(p), ""); !strings.Contains(fmt.Sprint(err), "is closed") {
			f.Errorf("got %v, want GitHub's reason", err)
		}
	})
}

func TestALimitThatHasEndedOnlyByThisClockIsWaitedOut(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		withFixture(t, func(f *fixture) {
			f.hub.Inject(fakehub.Fault{Reply: fakehub.PrimaryLimit(status, time.Now().Add(-5*time.Minute))})
			_, err := f.client.Login(f.Context())
			if at, _ := github.RetryAt(err); time.Until(at) != time.Minute {
				f.Errorf("%d: the next try is in %v, want a minute", status, time.Until(at))
			}
		})
	}
}

func TestAMissingPermissionHidesNoFailureThatIsWorthAnotherTry(t *testing.T) {
	withFixture(t, func(f *fixture) {
		p := f.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
		const body = `{"message":"Resource not accessible by personal access token"}`
		f.hub.Inject(fakehub.Fault{Path: "*/check-runs", Reply: fakehub.Status(403, body)})
		f.hub.Inject(fakehub.Fault{Path: "*/actions/runs", Reply: fakehub.BadGateway})
		if _, err := f.client.Read(f.Context(), f.item(item.KindPull, p.Number())); err == nil || github.Refusal(err) != nil {
			f.Errorf("got %v, want the 502", err)
		}
	})
}

func TestAnUpdateIsReadPastAPullRequestThatIsGone(t *testing.T) {
	withFixture(t, func(f *fixture) {
		p := f.remote.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "Bump lib from 1 to 2"})
		update := item.Subject{Kind: item.KindDependency, Facts: item.Facts{Dependency: &item.Dependency{
			Pulls: map[string]item.UpdatePull{
				"gone": {Stamp: item.Stamp{At: time.Now()}, Repo: f.repo, Number: 99},
				"here": {Repo: f.repo, Number: p.Number()},
			},
		}}}
		signals, err := f.client.Read(f.Context(), item.Item{Subject: update})
		f.must(err)
		if len(signals) == 0 {
			f.Error("nothing was learned")
		}
	})
}

func TestAReviewerWhoseAccountIsDeletedIsAGhost(t *testing.T) {
	withFixture(t, func(f *fixture) {
		p := f.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.Review(deleted, fakehub.Approved, "")
		signals, err := f.client.Read(f.Context(), f.item(item.KindPull, p.Number()))
		f.must(err)
		if !slices.Equal(signals[0].Thread.Checks.Approvers, []string{"ghost"}) {
			f.Errorf("the approvers are %q", signals[0].Thread.Checks.Approvers)
		}
	})
}

func TestALabelMayBeOnlyItsName(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.hub.Inject(fakehub.Fault{Reply: fakehub.Status(200, `{"number":1,"labels":["bug",{"name":"ui"}]}`)})
		signals, err := f.client.Read(f.Context(), f.item(item.KindIssue, 1))
		f.must(err)
		if !slices.Equal(signals[0].Thread.Header.Labels, []string{"bug", "ui"}) {
			f.Errorf("the labels are %q", signals[0].Thread.Header.Labels)
		}
	})
}

func TestAnAlertWithNoStateIsOpenUnlessItHasEnded(t *testing.T) {
	for field, open := range map[string]bool{"updated_at": true, "fixed_at": false, "dismissed_at": false} {
		withFixture(t, func(f *fixture) {
			f.hub.Inject(fakehub.Fault{Reply: fakehub.Status(200, `{"number":1,"state":null,"`+field+`":"2030-01-01T00:00:00Z"}`)})
			s, err := f.client.Alert(f.Context(), f.repo, item.Alert{Scanner: item.CodeScanning, Number: 1})
			f.must(err)
			if (len(s.Alerts.Open()) == 1) != open {
				f.Errorf("with %s it is read as %+v", field, *s.Alerts)
			}
		})
	}
}

func TestGraphQLsOwnFailureIsWorthAnotherTry(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const body = `{"data":null,"errors":[{"message":"Something went wrong while executing your query."}]}`
		f.hub.Inject(fakehub.Fault{Reply: fakehub.Status(200, body)})
		_, err := f.client.Read(f.Context(), f.item(item.KindDiscussion, 1))
		if _, answered := errors.AsType[*github.Error](err); !answered || github.Refusal(err) != nil {
			f.Errorf("got %v, want a failure that is no refusal", err)
		}
	})
}

func TestEitherNameOfGraphQLsRateLimitIsWaitedOut(t *testing.T) {
	for _, errorType := range []string{"RATE_LIMITED", "RATE_LIMIT"} {
		withFixture(t, func(f *fixture) {
			pull, err := f.client.Pull(f.Context(), f.repo, f.pullForQueue().Number())
			f.must(err)
			reset := time.Now().Add(20 * time.Minute)
			f.hub.Inject(fakehub.Fault{Path: "/graphql", Reply: fakehub.GraphQLLimit(errorType, reset)})
			_, err = f.client.InMergeQueue(f.Context(), f.repo, pull)
			if at, limited := github.RetryAt(err); !limited || !at.Equal(reset) {
				f.Errorf("%s: got %v, to be tried again at %v, want %v", errorType, err, at, reset)
			}
		})
	}
}

func TestAnOverallStateThatGraphQLRefusesIsNotTakenForNoChecks(t *testing.T) {
	withFixture(t, func(f *fixture) {
		p := f.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.SetCheck("lint", "failure")
		f.hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Lacks: []fakehub.Permission{fakehub.Checks}})
		f.hub.Inject(fakehub.Fault{Path: "/graphql", Reply: fakehub.Status(200, `{
			"data":{"node":{"headRefOid":"`+f.head(p)+`","statusCheckRollup":null}},
			"errors":[{"type":"FORBIDDEN","path":["node","statusCheckRollup"],
				"message":"Resource not accessible by personal access token"}]}`)})
		signals, err := f.client.Read(f.Context(), f.item(item.KindPull, p.Number()))
		f.must(err)
		if checks := signals[0].Thread.Checks; !checks.Unreadable {
			f.Errorf("the checks are %+v, want them unreadable", checks)
		}
	})
}
