package health

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

const (
	// A monitor looks at the facts every lookEvery, and settleTime after a nudge.
	lookEvery  = 30 * time.Second
	settleTime = 500 * time.Millisecond
	// scanEvery is the least time between two scans that nobody has asked for.
	scanEvery = 5 * time.Second
	// saveEvery is how often a memory is saved whose only change is that an outage goes on.
	saveEvery = time.Minute
)

// Config is what a [Monitor] works with. None of its functions may make an outside call.
type Config struct {
	// Scan returns the facts whose cost grows with what is stored.
	Scan func() Facts
	// Update adds the others. It must be cheap.
	Update func(*Facts)
	// Count adds the figures that no verdict rests on, for a report.
	Count func(*Facts)
	// Memory is what Save was last given.
	Memory Memory
	// Save stores a memory. After an error it is called again at the next look.
	Save func(Memory) error
}

// A Monitor follows pager's health over time, also while nobody asks. It is safe
// for concurrent use.
type Monitor struct {
	// Telegram and GitHub are to be told of every call to their service.
	Telegram, GitHub *Calls

	cfg     Config
	started time.Time
	nudged  chan struct{}

	scanning sync.Mutex // orders the scans, which a verdict does not wait for

	mu        sync.Mutex
	scanned   Facts
	scannedAt time.Time
	memory    Memory
}

// NewMonitor returns a monitor. It saves nothing until [Monitor.Run].
func NewMonitor(cfg Config) *Monitor {
	m := &Monitor{cfg: cfg, started: time.Now(), nudged: make(chan struct{}, 1), memory: cfg.Memory}
	m.Telegram = newCalls(cfg.Memory.TelegramOutages, m.nudge)
	m.GitHub = newCalls(cfg.Memory.GitHubOutages, m.nudge)
	return m
}

// nudge says that the facts may have changed. It never blocks.
func (m *Monitor) nudge() {
	select {
	case m.nudged <- struct{}{}:
	default:
	}
}

// Report returns the report on fresh facts.
func (m *Monitor) Report() Report {
	m.scan()
	facts, memory, now := m.look()
	m.cfg.Count(&facts)
	report := Assess(facts, now)
	report.History = memory.History.report(now)
	return report
}

// Healthy returns the verdict. Its cost does not depend on what is stored, since
// it makes do with the last scan.
func (m *Monitor) Healthy() bool {
	if m.lastScan().IsZero() {
		m.scan()
	}
	_, memory, _ := m.look()
	return len(memory.History.Open) == 0
}

// Run keeps looking at the facts and saving the memory, until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	saver := saver{save: m.cfg.Save, saved: fingerprint(m.cfg.Memory)}
	for m.wait(ctx) {
		if time.Since(m.lastScan()) >= scanEvery {
			m.scan()
		}
		_, memory, _ := m.look()
		saver.offer(memory)
	}
	if !m.lastScan().IsZero() {
		_, memory, _ := m.look()
		saver.offer(memory)
	}
}

// wait reports false if ctx has ended before the next look is due.
func (m *Monitor) wait(ctx context.Context) bool {
	select {
	case <-ctx.Done():
	case <-m.nudged:
	case <-time.After(lookEvery):
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(settleTime):
		return true
	}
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

// look gathers the present facts, and takes them into the memory.
func (m *Monitor) look() (Facts, Memory, time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	facts := m.scanned
	facts.Notes = slices.Clone(facts.Notes)
	facts.Telegram.Calls = m.Telegram.Facts()
	facts.GitHub.Calls = m.GitHub.Facts()
	m.cfg.Update(&facts)
	m.memory.Facts.fillIn(&facts)
	m.excuseDowntime(&facts.Telegram)

	now := time.Now()
	m.memory = Memory{
		History:         m.memory.History.next(facts.problems(now), now),
		Facts:           lastKnownOf(facts),
		TelegramOutages: facts.Telegram.Calls.Outages,
		GitHubOutages:   facts.GitHub.Calls.Outages,
	}
	return facts, m.memory, now
}

// excuseDowntime keeps the time that pager was stopped from making a problem of
// what was none before.
func (m *Monitor) excuseDowntime(f *TelegramFacts) {
	history := m.memory.History
	waiting := f.CardWaitingSince
	if !waiting.IsZero() && waiting.Before(m.started) && !history.isOpen(cardWaiting) {
		f.CardWaitingSince = m.started
	}
	f.recalled = f.UpdatesUnchecked && !history.isOpen(updatesFailing) && !history.isOpen(secondPoller)
}

// A saver saves a memory only if it has changed.
type saver struct {
	save  func(Memory) error
	saved []byte // the fingerprint of the last
}

func (s *saver) offer(memory Memory) {
	current := fingerprint(memory)
	if bytes.Equal(current, s.saved) {
		return
	}
	if err := s.save(memory); err == nil { // a store that cannot write is among the facts
		s.saved = current
	}
}

// fingerprint is the same for memories that differ only in what each failed call changes.
func fingerprint(memory Memory) []byte {
	memory.TelegramOutages = coarse(memory.TelegramOutages)
	memory.GitHubOutages = coarse(memory.GitHubOutages)
	memory.Facts.UpdatesError = ""
	encoded, _ := json.Marshal(memory) // plain values always encode
	return encoded
}

func coarse(outages map[string]Outage) map[string]Outage {
	rounded := map[string]Outage{}
	for kind, o := range outages {
		rounded[kind] = Outage{Since: o.Since, Last: o.Last.Truncate(saveEvery)}
	}
	return rounded
}
