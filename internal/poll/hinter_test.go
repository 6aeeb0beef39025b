package poll

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// With this period, more than 25 repositories are many. That keeps the tests cheap.
const shortPeriod = 15 * time.Second

// withManyRepos runs a test with 30 repositories, of which f.Repo is the last. The rate limit
// is so low that the sweep takes more than an hour. Polling has not been started.
func withManyRepos(t *testing.T, test func(*fixture)) {
	withFixture(t, shortPeriod, func(f *fixture) {
		f.addRepos(29)
		f.Hub.SetRateLimit(300)
		f.Pass(60 * 24 * time.Hour) // so that none has had a push lately
		f.poller.cfg.FirstStart = time.Now()
		test(f)
	})
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many calls")
	}
}

func (f *fixture) addRepos(n int) {
	f.Watched = nil
	for i := range n {
		f.Repo = f.Hub.AddRepo(fmt.Sprintf("owner/repo%02d", i), fakehub.Settings{})
	}
}

func (f *fixture) wantRedWorkflows(want int) {
	f.Helper()
	unsettled, err := records.Read(f.Records, func(tx *store.Tx) ([]records.Record, error) {
		return f.Records.Unsettled(tx, f.Repo.ID())
	})
	f.Must(err)
	got := 0
	for _, rec := range unsettled {
		if rec.Kind == item.KindWorkflow {
			got++
		}
	}
	if got != want {
		f.Errorf("%d workflows are red, want %d", got, want)
	}
}

func (f *fixture) notes() string { return strings.Join(f.health().Notes, "; ") }

func TestAHintFindsACommentOnAClosedIssueBeforeTheSweepHasBeenThere(t *testing.T) {
	withManyRepos(t, func(f *fixture) {
		issue := f.Repo.OpenIssue("owner", "Closed", "")
		issue.Close("owner")
		f.Pass(time.Hour)
		f.run()
		f.Pass(5 * time.Minute)
		issue.Comment("visitor", "It is back.")
		f.Pass(shortPeriod + time.Second)
		f.WantTitles("Closed")
	})
}

func TestARunIsFollowedFromItsPushToItsEnd(t *testing.T) {
	skipIfShort(t)
	withManyRepos(t, func(f *fixture) {
		f.run()
		f.Pass(time.Minute)
		run := f.Repo.StartRun(fakehub.RunSpec{})
		f.Pass(2 * activeFor)
		run.Finish("failure")
		f.Pass(shortPeriod + time.Second)
		f.wantRedWorkflows(1)
	})
}

func TestTheSweepFindsWhatNoHintTellsOf(t *testing.T) {
	skipIfShort(t)
	withManyRepos(t, func(f *fixture) {
		f.run()
		f.Pass(time.Minute)
		f.Repo.StartRun(fakehub.RunSpec{Event: "schedule"}).Finish("failure")
		f.Pass(2 * time.Minute)
		f.wantRedWorkflows(0)
		f.Pass(45 * time.Minute)
		f.wantRedWorkflows(1)
	})
}

func TestHintsThatFailCostOnlyTime(t *testing.T) {
	skipIfShort(t)
	for name, reply := range map[string]http.HandlerFunc{
		"a 502":    fakehub.BadGateway,
		"a limit":  fakehub.GraphQLLimit("RATE_LIMITED", time.Now().AddDate(100, 0, 0)),
		"nonsense": fakehub.Status(http.StatusOK, `{"data":{"nodes":[null,{"issues":7}]}}`),
	} {
		t.Run(name, func(t *testing.T) {
			withManyRepos(t, func(f *fixture) {
				f.Hub.Inject(fakehub.Fault{Path: "/graphql", Reply: reply})
				f.run()
				f.Repo.OpenIssue("visitor", "A bug", "")
				f.Pass(45 * time.Minute)
				f.WantTitles("A bug")
				if !strings.Contains(f.notes(), "cannot ask which repositories have activity") {
					f.Errorf("the notes are %q, want one about the hints", f.notes())
				}
			})
		})
	}
}

func TestAHintIsKeptUntilItsPollSucceeds(t *testing.T) {
	withManyRepos(t, func(f *fixture) {
		f.Repo.OpenIssue("visitor", "Old", "")
		f.Pass(time.Hour)
		fix := f.Hub.Inject(fakehub.Fault{Path: "*/issues", Reply: fakehub.BadGateway})
		f.run()
		f.Pass(time.Minute)
		fix()
		f.Pass(shortPeriod + time.Second)
		f.WantTitles("Old")
	})
}

func TestQueriesThatTimeOutAreMadeSmaller(t *testing.T) {
	withManyRepos(t, func(f *fixture) {
		f.Hub.SetGraphQLCapacity(20)
		f.run()
		f.Pass(2 * time.Minute)
		f.Repo.OpenIssue("visitor", "A bug", "")
		f.Pass(shortPeriod + time.Second)
		f.WantTitles("A bug")
	})
}

func TestAMissingPermissionOrRepositorySpoilsNoOtherHint(t *testing.T) {
	withManyRepos(t, func(f *fixture) {
		f.TokenLacks(fakehub.Discussions, fakehub.Deployments, fakehub.Contents)
		gone := f.Hub.AddRepo("owner/gone", fakehub.Settings{})
		f.run()
		f.Pass(3 * time.Minute)
		gone.Delete("owner")
		f.Repo.OpenIssue("visitor", "A bug", "")
		f.Pass(shortPeriod + time.Second)
		f.WantTitles("A bug")
		f.Pass(5 * time.Minute)
		if lost := f.health().Unreadable; len(lost) != 1 || lost[0].Name != "owner/gone" {
			f.Errorf("%+v cannot be read, want the deleted repository", lost)
		}
	})
}

func TestUpTo100RepositoriesEachIsPolledEveryMinuteWithoutHints(t *testing.T) {
	skipIfShort(t)
	withFixture(t, time.Minute, func(f *fixture) {
		f.addRepos(99)
		f.run()
		f.Pass(4 * time.Minute) // the slow feeds' first polls compete all this time
		lastRead := map[string]time.Time{}
		for _, call := range f.Hub.Calls("GET", "*/issues") {
			if call.Query.Get("state") != "all" {
				continue
			}
			// Another feed of the repository can be in the way for a moment.
			if last, ok := lastRead[call.Path]; ok && call.At.Sub(last) > time.Minute+10*time.Second {
				f.Errorf("%s was not read for %v", call.Path, call.At.Sub(last))
			}
			lastRead[call.Path] = call.At
		}
		if len(lastRead) != 100 {
			f.Errorf("%d repositories were read, want 100", len(lastRead))
		}
		for _, call := range f.Hub.Calls("POST", "/graphql") {
			if strings.Contains(call.Body, "$ids") {
				f.Fatal("pager asked for hints")
			}
		}
	})
}

func TestAfterARestartOnlyWhatChangedMeanwhileIsMovedForward(t *testing.T) {
	const feed = "discussions"
	now := time.Now()
	stopped := now.Add(-5 * time.Hour)
	state := github.PollState{Cursors: map[string]github.Cursor{feed: {FirstPoll: stopped, Since: stopped}}}
	for ago, want := range map[time.Duration]github.Priority{
		6 * time.Hour: github.PrioritySweep,
		time.Hour:     github.PrioritySoon,
		time.Minute:   github.PriorityNews,
	} {
		hint := feedHint{Hint: github.Hint{Feed: feed, Updated: now.Add(-ago), Waiting: true}, first: true, quick: true}
		if got := hint.priority(state, stopped); got != want {
			t.Errorf("a change %v ago has priority %d, want %d", ago, got, want)
		}
	}
}
