package webhook

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/intake/intaketest"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

const hookURL = "http://pager.test/github"

// A fixture is a Receiver to which the repository's hook delivers.
type fixture struct {
	*intaketest.Fixture
	receiver *Receiver
	// interceptStatus, unless it is 0, answers each delivery in the receiver's place.
	interceptStatus atomic.Int32
}

// noSearches is a [RepoFinder] that has nothing to do.
type noSearches struct{}

func (noSearches) ScheduledSearches(time.Time) []string { return nil }
func (noSearches) Search(context.Context, string) error { return nil }
func (noSearches) Wake()                                {}

// noTeams is a [TeamLearner] that has nothing to do.
type noTeams struct{}

func (noTeams) Wake()         {}
func (noTeams) Expire(string) {}

// withFixture runs a test in simulated time.
func withFixture(t *testing.T, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{Fixture: intaketest.New(t)}
		var err error
		f.receiver, err = New(Config{
			Records: f.Records, Intake: f.Intake, Engine: f.Engine, GitHub: f.GitHub, Policy: f.Policy, Repos: noSearches{},
			Teams: noTeams{}, Enabled: true, RepoHookURL: hookURL, FirstStart: time.Now(),
		})
		f.Must(err)
		f.StartEngine()

		handler := github.NewWebhookHandler("secret", f.receiver.Receive, f.Logger)
		f.Network.Handle("pager.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if status := f.interceptStatus.Load(); status != 0 {
				w.WriteHeader(int(status))
				return
			}
			handler.ServeHTTP(w, r)
		}))
		f.Repo.AddHook(fakehub.HookConfig{URL: hookURL, Secret: "secret"})
		test(f)
	})
}

// runStep does what one run of the schedule would, and gives the flows five minutes.
func (f *fixture) runStep() {
	step := f.receiver.RedeliveriesStep()
	ids, err := step.Due(time.Now())
	f.Must(err)
	for _, id := range ids {
		f.Must(step.Do(f.Context(), id))
	}
	f.Pass(5 * time.Minute)
}

func (f *fixture) redeliveries() int { return len(f.Hub.Calls("POST", "*/attempts")) }

func (f *fixture) health() Health {
	health, err := f.receiver.Health()
	f.Must(err)
	return health
}
