package poll

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/intake/intaketest"
)

type fixture struct {
	*intaketest.Fixture
	poller *Poller
}

// withFixture runs a test in simulated time. A period of zero turns polling off.
func withFixture(t *testing.T, period time.Duration, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{Fixture: intaketest.New(t)}
		var err error
		f.poller, err = New(Config{
			Records: f.Records, Intake: f.Intake, Engine: f.Engine, GitHub: f.GitHub, Policy: f.Policy, Log: f.Logger,
			Period: period, PeriodWithWebhooks: time.Hour, FirstStart: time.Now(),
		})
		f.Must(err)
		f.Intake.RequestDetails = f.poller.RequestDetails
		f.StartEngine()
		test(f)
	})
}

// run starts polling and the access checks.
func (f *fixture) run() {
	for _, id := range f.poller.ScheduledSearches(time.Now()) {
		f.Must(f.poller.Search(f.Context(), id))
	}
	f.Start(f.poller.Run)
	f.Start(f.poller.WatchAccess)
}

func (f *fixture) health() Health {
	health, err := f.poller.Health()
	f.Must(err)
	return health
}
