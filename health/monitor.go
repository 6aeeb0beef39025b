package health

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/internal/backoff"
)

const (
	// A monitor checks the facts every checkEvery, and sooner after a failed call.
	checkEvery = 30 * time.Second
	// checkDelay comes before each check, so that calls which fail together cause only one.
	checkDelay = 500 * time.Millisecond
	// scanEvery is the least time between two scans for these checks.
	scanEvery = 5 * time.Second
)

// Config tells a [Monitor] where its facts come from. There are three sources, so that a
// request without the token costs little. None of them may make an outside call.
type Config struct {
	// Scan returns the facts whose cost grows with what is stored.
	Scan func() Facts
	// AddLive adds the other facts to the last scan's. It must be cheap.
	AddLive func(*Facts)
	// AddCounts adds the figures that only a whole report shows.
	AddCounts func(*Facts)

	// Memory is what Save was last given.
	Memory Memory
	// Save stores a memory. After an error it is called again at the next check.
	Save func(Memory) error
}

// A Monitor follows pager's health over time, also while nobody asks. It is safe
// for concurrent use.
type Monitor struct {
	// Telegram and GitHub are to be told of every call to their service.
	Telegram, GitHub *Calls

	cfg        Config
	started    time.Time
	callFailed chan struct{}

	scanning sync.Mutex // held during a scan in place of mu, so that Healthy does not wait

	mu        sync.Mutex
	scanned   Facts
	scannedAt time.Time
	memory    Memory
}

// NewMonitor returns a monitor. It saves nothing until [Monitor.Run].
func NewMonitor(cfg Config) *Monitor {
	callFailed := make(chan struct{}, 1)
	return &Monitor{
		Telegram:   newCalls(cfg.Memory.TelegramOutages, callFailed),
		GitHub:     newCalls(cfg.Memory.GitHubOutages, callFailed),
		cfg:        cfg,
		started:    time.Now(),
		callFailed: callFailed,
		memory:     cfg.Memory,
	}
}

// Report returns the report on fresh facts.
func (m *Monitor) Report() Report {
	m.scan()
	facts, memory, now := m.check()
	m.cfg.AddCounts(&facts)
	report := Assess(facts, now)
	report.History = memory.History.report(now)
	return report
}

// Healthy reports whether there is no problem. It reuses the last scan, so its cost
// does not depend on what is stored.
func (m *Monitor) Healthy() bool {
	if m.lastScan().IsZero() {
		m.scan()
	}
	_, memory, _ := m.check()
	return len(memory.History.Open) == 0
}

// Run keeps checking the facts until ctx ends, and saves the memory when it has changed.
func (m *Monitor) Run(ctx context.Context) {
	saved := m.cfg.Memory.fingerprint()
	checkAndSave := func() {
		_, memory, _ := m.check()
		fingerprint := memory.fingerprint()
		if fingerprint == saved {
			return
		}
		// The error needs no log: the facts tell of a store that cannot write.
		if err := m.cfg.Save(memory); err == nil {
			saved = fingerprint
		}
	}
	for m.waitForCheck(ctx) == nil {
		if time.Since(m.lastScan()) >= scanEvery {
			m.scan()
		}
		checkAndSave()
	}
	if !m.lastScan().IsZero() { // without a scan, the open problems would seem to have ended
		checkAndSave()
	}
}

// waitForCheck returns nil when the next check is due, or an error once ctx has ended.
func (m *Monitor) waitForCheck(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-m.callFailed:
	case <-time.After(checkEvery):
	}
	return backoff.Sleep(ctx, checkDelay)
}

func (m *Monitor) scan() {
	m.scanning.Lock()
	defer m.scanning.Unlock()
	facts := m.cfg.Scan()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scanned = facts
	m.scannedAt = time.Now()
}

func (m *Monitor) lastScan() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.scannedAt
}

// check adds the live facts to the last scan's, and updates the memory with them.
func (m *Monitor) check() (facts Facts, memory Memory, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	facts = m.scanned
	facts.Notes = slices.Clone(facts.Notes)
	facts.Telegram.Calls = m.Telegram.facts()
	facts.GitHub.Calls = m.GitHub.facts()
	m.cfg.AddLive(&facts)
	m.memory.Facts.fillIn(&facts)
	m.discountDowntime(&facts.Telegram)

	now = time.Now()
	m.memory = Memory{
		History:         m.memory.History.next(facts.problems(now), now),
		Facts:           lastKnownOf(facts),
		TelegramOutages: facts.Telegram.Calls.Outages,
		GitHubOutages:   facts.GitHub.Calls.Outages,
	}
	return facts, m.memory, now
}

// discountDowntime keeps the time for which pager was stopped from counting against a
// grace period. What was a problem before the stop stays one.
func (m *Monitor) discountDowntime(f *TelegramFacts) {
	history := m.memory.History
	waitedBeforeStart := !f.CardWaitingSince.IsZero() && f.CardWaitingSince.Before(m.started)
	if waitedBeforeStart && !history.isOpen(cardWaiting) {
		f.CardWaitingSince = m.started
	}
	updatesWereAProblem := history.isOpen(updatesFailing) || history.isOpen(secondPoller)
	f.updatesInGrace = f.UpdatesUnchecked && !updatesWereAProblem
}
