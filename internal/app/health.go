package app

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

var healthMemory = store.NewTable[health.Memory]("health")

// newMonitor needs only the records, so that it can hear of the other parts' first calls.
func (p *Pager) newMonitor() (*health.Monitor, error) {
	const key = "memory"
	memory, err := records.Read(p.Records, func(tx *store.Tx) (health.Memory, error) {
		return records.Lookup(p.Records, tx, healthMemory, key)
	})
	if err != nil {
		return nil, err
	}
	return health.NewMonitor(health.Config{
		Scan: p.storedFacts, Update: p.addLiveFacts, Count: p.addCounts, Memory: memory,
		Save: func(memory health.Memory) error {
			return p.Records.Update(func(tx *store.Tx) error { return healthMemory.Put(tx, key, memory) })
		},
	}), nil
}

// noteCalls tells health of a service's calls, except those that pager itself has
// held back or cancelled.
func noteCalls(calls *health.Calls) func(kind string, failure error, retryAt time.Time) {
	return func(kind string, failure error, retryAt time.Time) {
		heldBack := errors.Is(failure, schedule.ErrOutOfCalls) || errors.Is(failure, schedule.ErrAbandoned)
		if heldBack || errors.Is(failure, context.Canceled) {
			return
		}
		calls.Note(kind, failure, retryAt)
	}
}

// probeGitHub keeps calling GitHub during an outage in which nothing else does,
// until ctx ends. Health then knows how long the outage lasts, and when it is over.
func (p *Pager) probeGitHub(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(30 * time.Second):
		}
		if p.monitor.GitHub.NeedsProbe() {
			_, _ = p.settings.shared.Login(ctx) // the monitor hears how it went
		}
	}
}

// report makes no outside call.
func (p *Pager) report() health.Report { return p.monitor.Report() }

// status is the report as /status gives it.
func (p *Pager) status() (summary, details string) {
	report := p.report()
	return report.Summary(), report.Text()
}
