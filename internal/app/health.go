package app

import (
	"context"
	"errors"
	"time"

	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

var healthMemory = store.NewTable[health.Memory]("health")

const healthMemoryKey = "memory"

// newMonitor calls none of the other parts, so it can be built before their first calls.
func (p *Pager) newMonitor() (*health.Monitor, error) {
	memory, err := records.Read(p.Records, func(tx *store.Tx) (health.Memory, error) {
		return records.Lookup(p.Records, tx, healthMemory, healthMemoryKey)
	})
	if err != nil {
		return nil, err
	}
	return health.NewMonitor(health.Config{
		Scan:      p.scanFacts,
		AddLive:   p.addLiveFacts,
		AddCounts: p.addCounts,
		Memory:    memory,
		Save: func(memory health.Memory) error {
			return p.Records.Update(func(tx *store.Tx) error { return healthMemory.Put(tx, healthMemoryKey, memory) })
		},
	}), nil
}

// recordCalls returns the hook that tells health of a service's calls, except those that
// pager itself has held back or cancelled.
func recordCalls(calls *health.Calls) func(kind string, failure error, retryAt time.Time) {
	return func(kind string, failure error, retryAt time.Time) {
		heldBack := errors.Is(failure, schedule.ErrOutOfCalls) || errors.Is(failure, schedule.ErrAbandoned)
		if heldBack || errors.Is(failure, context.Canceled) {
			return
		}
		calls.Record(kind, failure, retryAt)
	}
}

// probeGitHub keeps calling GitHub during an outage in which nothing else does,
// until ctx ends. Health then knows how long the outage lasts, and when it is over.
func (p *Pager) probeGitHub(ctx context.Context) {
	for backoff.Sleep(ctx, 30*time.Second) == nil {
		if p.monitor.GitHub.NeedsProbe() {
			_, _ = p.settings.shared.Login(ctx) // the result reaches the monitor through recordCalls
		}
	}
}

// status returns the report for the chat's /status command.
func (p *Pager) status() (summary, details string) {
	report := p.monitor.Report()
	return report.Summary(), report.Text()
}
