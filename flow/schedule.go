package flow

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pager/pager/records/store"
)

// A Schedule starts a run at each tick of a cron line.
//
// A time of day that the clocks skip has its tick when they jump, and one that they repeat
// has it the first time. Of the ticks that pass while no engine is running, only the last
// starts a run, as soon as an engine runs again.
type Schedule[In any] struct {
	// Name tells the schedules of one flow apart. It is also the key of the runs, unless
	// the flow has a Key.
	Name string
	// Cron has five fields, as in "30 2 * * mon-fri". "@daily" and "@every 90s" work too.
	Cron string
	// Zone is the time zone of Cron, UTC by default.
	Zone *time.Location
	// SkipAfter skips a tick that was missed by more than this. By default there is no limit.
	SkipAfter time.Duration
	// Input is the input of each run. [Tick] gives the run its time.
	Input In
}

// A schedule is a Schedule that has been checked.
type schedule struct {
	line      cronLine
	text      string // the line and its zone, by which a change is noticed
	skipAfter time.Duration
	request   startRequest
}

// A scheduleRecord is a row of flow.schedules: how far a schedule has come.
type scheduleRecord struct {
	Text string
	Next timestamp // the first tick that has not been handled
	// Dormant says that Next came while the program did not have this schedule.
	Dormant bool `json:",omitempty"`
}

// SetSchedules replaces all the schedules of the flow. Call it each time that the program
// starts, and again whenever they change. It does not use the store: the running engine does.
//
// A schedule that is new or has changed begins with its next tick.
func (f *Flow[In, Out]) SetSchedules(schedules ...Schedule[In]) error {
	byName := make(map[string]schedule, len(schedules))
	for _, s := range schedules {
		if _, taken := byName[s.Name]; taken {
			return fmt.Errorf("flow %q has two schedules named %q: give each its own Name", f.def.name, s.Name)
		}
		checked, err := f.newSchedule(s)
		if err != nil {
			return fmt.Errorf("schedule %.60q of flow %q: %w", s.Cron, f.def.name, err)
		}
		byName[s.Name] = checked
	}
	f.def.schedules.Store(&byName)
	f.engine.timerLoop.definitionsChanged()
	return nil
}

func (f *Flow[In, Out]) newSchedule(s Schedule[In]) (schedule, error) {
	if err := checkKey(s.Name); err != nil {
		return schedule{}, err
	}
	if s.SkipAfter < 0 {
		return schedule{}, usageError("SkipAfter is negative: leave it zero for no limit")
	}
	line, err := parseCron(s.Cron, cmp.Or(s.Zone, time.UTC))
	if err != nil {
		return schedule{}, err
	}
	req, err := f.newRequest(s.Input, origin{}, nil)
	if f.key == nil {
		req.key = s.Name
	}
	return schedule{line: line, text: s.Cron + " " + line.zone.String(), skipAfter: s.SkipAfter, request: req}, err
}

// Tick returns the time, in UTC, of the tick that started the run. For a run that no
// [Schedule] started, it returns the zero time.
func Tick(ctx context.Context) time.Time {
	if p := scopeOf(ctx).pass; p != nil {
		return p.initial.Tick.time()
	}
	return time.Time{}
}

// syncSchedules makes the stored schedules of a flow match those that the program has set.
func (d *definition) syncSchedules(tx *store.Tx) error {
	set := d.schedules.Load()
	if set == nil {
		return nil
	}
	prefix := lengthPrefixed(d.name)
	stored := map[string]scheduleRecord{}
	for row, err := range scheduleRecords.Range(tx, store.Prefix(prefix)) {
		if err != nil && !isDamaged(err) {
			return err
		}
		name := row.Key[len(prefix):]
		if _, wanted := (*set)[name]; wanted && err == nil {
			stored[name] = row.Value
		} else if err := scheduleRecords.Delete(tx, row.Key); err != nil {
			return err
		}
	}
	for name, s := range *set {
		old, existed := stored[name]
		if old.Text == s.text && !old.Dormant {
			continue
		}
		from := now()
		if existed {
			from = min(from, old.Next-1) // a change during downtime does not cancel the catching up
		}
		if err := scheduleRecords.Put(tx, prefix+name, scheduleRecord{Text: s.text, Next: s.line.next(from)}); err != nil {
			return err
		}
	}
	return nil
}

// fireSchedules starts a run for up to maxRowsPerTx schedules whose tick has come.
func (e *Engine) fireSchedules(tx *store.Tx) error {
	entries, err := scanIndex(tx, schedulesByDue, through(now()), maxRowsPerTx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := schedulesByDue.Drop(tx, entry); err != nil {
			return err
		}
		if err := e.fireSchedule(tx, entry.Key); err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) fireSchedule(tx *store.Tx, key string) error {
	record, err := scheduleRecords.Get(tx, key)
	if isGone(err) {
		tx.AfterCommit(e.timerLoop.definitionsChanged) // the schedule begins again
		return nil
	}
	if err != nil {
		return err
	}
	flow, name := cutLengthPrefixed(key)
	d := e.registry.lookup(flow)
	s := d.schedule(name)
	if s.text != record.Text {
		record.Dormant = true
		return scheduleRecords.Put(tx, key, record)
	}

	req := s.request
	req.tick = s.line.latest(record.Next, now())
	record.Next = s.line.next(req.tick)
	if err := scheduleRecords.Put(tx, key, record); err != nil {
		return err
	}
	if s.skipAfter > 0 && req.tick.add(s.skipAfter) < now() {
		tx.AfterCommit(func() {
			e.log.Warn("a missed tick was skipped", "flow", flow, "schedule", name, "tick", req.tick.time())
		})
		return nil
	}
	return e.startOrLogDrop(tx, d, req, "schedule")
}

// schedule returns the zero schedule if there is none of that name, or if d is nil.
func (d *definition) schedule(name string) schedule {
	if d == nil || d.schedules.Load() == nil {
		return schedule{}
	}
	return (*d.schedules.Load())[name]
}
