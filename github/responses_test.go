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

func (w *world) item(kind item.Kind, number int) item.Item {
	return item.Item{Subject: item.Subject{Kind: kind, Repo: w.repo, Facts: item.Facts{Thread: &item.Thread{Number: number}}}}
}

func (w *world) pullForQueue() *fakehub.Pull {
	w.remote.Configure(func(s *fakehub.Settings) { s.MergeQueue = true })
	return w.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
}

func (w *world) head(p *fakehub.Pull) string {
	pull, err := w.client.Pull(w.Context(), w.repo, p.Number())
	w.must(err)
	return pull.Refs.Head
}

func TestARepeatedRequestToJoinTheQueueFollowsTheFirstToItsEnd(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.pullForQueue()
		first, err := w.client.Merge(w.Context(), w.repo, p.Number(), w.head(p))
		w.must(err)
		again, err := w.client.Merge(w.Context(), w.repo, p.Number(), w.head(p))
		w.must(err)
		p.Push("visitor")
		p.FinishMergeAsync()
		if _, err := w.client.MergeOutcome(w.Context(), w.repo, p.Number(), again); again != first || github.Refusal(err) == nil {
			w.Errorf("the request %q was repeated as %q, which ended in %v, want its refusal", first, again, err)
		}
	})
}

func TestARefusalToJoinTheQueueGivesItsReason(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.pullForQueue()
		w.hub.Inject(fakehub.Fault{Path: "*/merge-async", Reply: fakehub.Status(400, `{"status":"failed","details":{"message":"Pull request is closed."}}`)})
		if _, err := w.client.Merge(w.Context(), w.repo, p.Number(), w.head(p)); !strings.Contains(fmt.Sprint(err), "is closed") {
			w.Errorf("got %v, want GitHub's reason", err)
		}
	})
}

func TestALimitThatHasEndedOnlyByThisClockIsWaitedOut(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		inWorld(t, func(w *world) {
			w.hub.Inject(fakehub.Fault{Reply: fakehub.PrimaryLimit(status, time.Now().Add(-5*time.Minute))})
			_, err := w.client.Login(w.Context())
			if at, _ := github.RetryAt(err); time.Until(at) != time.Minute {
				w.Errorf("%d: the next try is in %v, want a minute", status, time.Until(at))
			}
		})
	}
}

func TestAMissingPermissionHidesNoFailureThatIsWorthAnotherTry(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change", Fork: true})
		w.hub.Inject(fakehub.Fault{Path: "*/check-runs", Reply: fakehub.Status(403, `{"message":"Resource not accessible by personal access token"}`)})
		w.hub.Inject(fakehub.Fault{Path: "*/actions/runs", Reply: fakehub.BadGateway})
		if _, err := w.client.Read(w.Context(), w.item(item.KindPull, p.Number())); err == nil || github.Refusal(err) != nil {
			w.Errorf("got %v, want the 502", err)
		}
	})
}

func TestAnUpdateIsReadPastAPullRequestThatIsGone(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.remote.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "Bump lib from 1 to 2"})
		signals, err := w.client.Read(w.Context(), item.Item{Subject: item.Subject{Kind: item.KindDependency, Facts: item.Facts{Dependency: &item.Dependency{
			Pulls: map[string]item.UpdatePull{
				"gone": {Stamp: item.Stamp{At: time.Now()}, Repo: w.repo, Number: 99},
				"here": {Repo: w.repo, Number: p.Number()},
			},
		}}}})
		if w.must(err); len(signals) == 0 {
			w.Error("nothing was learned")
		}
	})
}

func TestAReviewerWhoseAccountIsDeletedIsAGhost(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.Review(deleted, fakehub.Approved, "")
		signals, err := w.client.Read(w.Context(), w.item(item.KindPull, p.Number()))
		if w.must(err); !slices.Equal(signals[0].Thread.Checks.Approvers, []string{"ghost"}) {
			w.Errorf("the approvers are %q", signals[0].Thread.Checks.Approvers)
		}
	})
}

func TestALabelMayBeOnlyItsName(t *testing.T) {
	inWorld(t, func(w *world) {
		w.hub.Inject(fakehub.Fault{Reply: fakehub.Status(200, `{"number":1,"labels":["bug",{"name":"ui"}]}`)})
		signals, err := w.client.Read(w.Context(), w.item(item.KindIssue, 1))
		if w.must(err); !slices.Equal(signals[0].Thread.Header.Labels, []string{"bug", "ui"}) {
			w.Errorf("the labels are %q", signals[0].Thread.Header.Labels)
		}
	})
}

func TestAnAlertWithNoStateIsOpenUnlessItHasEnded(t *testing.T) {
	for field, open := range map[string]bool{"updated_at": true, "fixed_at": false, "dismissed_at": false} {
		inWorld(t, func(w *world) {
			w.hub.Inject(fakehub.Fault{Reply: fakehub.Status(200, `{"number":1,"state":null,"`+field+`":"2030-01-01T00:00:00Z"}`)})
			s, err := w.client.Alert(w.Context(), w.repo, item.Alert{Scanner: item.CodeScanning, Number: 1})
			if w.must(err); (len(s.Alerts.Open()) == 1) != open {
				w.Errorf("with %s it is read as %+v", field, *s.Alerts)
			}
		})
	}
}

func TestGraphQLsOwnFailureIsWorthAnotherTry(t *testing.T) {
	inWorld(t, func(w *world) {
		w.hub.Inject(fakehub.Fault{Reply: fakehub.Status(200, `{"data":null,"errors":[{"message":"Something went wrong while executing your query."}]}`)})
		_, err := w.client.Read(w.Context(), w.item(item.KindDiscussion, 1))
		if _, answered := errors.AsType[*github.Error](err); !answered || github.Refusal(err) != nil {
			w.Errorf("got %v, want a failure that is no refusal", err)
		}
	})
}

func TestEitherNameOfGraphQLsRateLimitIsWaitedOut(t *testing.T) {
	for _, errorType := range []string{"RATE_LIMITED", "RATE_LIMIT"} {
		inWorld(t, func(w *world) {
			pull, err := w.client.Pull(w.Context(), w.repo, w.pullForQueue().Number())
			w.must(err)
			reset := time.Now().Add(20 * time.Minute)
			w.hub.Inject(fakehub.Fault{Path: "/graphql", Reply: fakehub.GraphQLLimit(errorType, reset)})
			_, err = w.client.InMergeQueue(w.Context(), w.repo, pull)
			if at, limited := github.RetryAt(err); !limited || !at.Equal(reset) {
				w.Errorf("%s: got %v, to be tried again at %v, want %v", errorType, err, at, reset)
			}
		})
	}
}

func TestAnOverallStateThatGraphQLRefusesIsNotTakenForNoChecks(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.remote.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		p.SetCheck("lint", "failure")
		w.hub.AddToken(fakehub.Token{Value: "token", Login: "owner", Lacks: []fakehub.Permission{fakehub.Checks}})
		w.hub.Inject(fakehub.Fault{Path: "/graphql", Reply: fakehub.Status(200, `{
			"data":{"node":{"headRefOid":"`+w.head(p)+`","statusCheckRollup":null}},
			"errors":[{"type":"FORBIDDEN","path":["node","statusCheckRollup"],"message":"Resource not accessible by personal access token"}]}`)})
		signals, err := w.client.Read(w.Context(), w.item(item.KindPull, p.Number()))
		w.must(err)
		if checks := signals[0].Thread.Checks; !checks.Unreadable {
			w.Errorf("the checks are %+v, want them unreadable", checks)
		}
	})
}
