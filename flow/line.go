package flow

import (
	"time"

	"github.com/pager/pager/records/store"
)

// A stage is a kind of line. A run goes through them in this order, and skips
// those that its rules do not call for. The numbers are stored.
type stage int

const (
	stageGather stage = iota + 1 // for more starts: Debounce and Batch
	stageKey                     // for a place among its key's runs: PerKey
	stagePace                    // for room in the minute: PerMinute
	stageTurn                    // for its key's one place in the next line: Turns
	stageSeat                    // for a seat among the working: Max
)

// The key, pace and turn stages are gates: each lets a run through while fewer
// than some limit are past it. These list who is past, by line. Counting them,
// instead of keeping counters, leaves nothing to go wrong when a run is lost.
var (
	keyHolders = store.NewIndex("holds", func(r record) (string, bool) {
		if !r.HoldsKey {
			return "", false
		}
		return r.line(stageKey), true
	})
	paceHolders = store.NewIndex("paced", func(r record) (string, bool) {
		if r.Paced == 0 {
			return "", false
		}
		return r.line(stagePace) + store.IntKey(int64(r.Paced)), true
	})
	turnHolders = store.NewIndex("turn", func(r record) (string, bool) {
		if !r.Rules.Turns || r.Stage != stageSeat {
			return "", false
		}
		return r.line(stageTurn), true
	})
)

// gated reports whether the run must pass a stage's gate.
func (r *record) gated(s stage) bool {
	switch s {
	case stageKey:
		return r.Rules.PerKey > 0 && r.Key != ""
	case stagePace:
		return r.Rules.PerMinute > 0 && !r.Rules.Drop
	case stageTurn:
		return r.Rules.Turns
	}
	return false
}

// opens returns when a stage's gate will let the run through: at once, at a
// later time, or never unless another run makes way.
func (r *record) opens(tx *store.Tx, s stage) (instant, error) {
	holders, limit := turnHolders, 1
	switch s {
	case stageKey:
		holders, limit = keyHolders, r.Rules.PerKey
	case stagePace:
		holders, limit = paceHolders, r.Rules.PerMinute
	}
	line := r.line(s)
	span := store.Prefix(line)
	if s == stagePace {
		span.From, span.Reverse = line+store.IntKey(int64(now().add(-time.Minute))), true
	}
	past, err := take(tx, holders, span, limit)
	switch {
	case len(past) < limit:
		return 0, err
	case s == stagePace:
		return instant(store.KeyInt(past[limit-1].Sort[len(line):])).add(time.Minute), nil
	}
	return never, nil
}

// line names the run's line at a stage. No line's name is a prefix of another's.
func (r *record) line(s stage) string {
	switch {
	case s == stageSeat:
		return seatLine(r.Flow)
	case s == stageKey && r.Rules.Group != "":
		return lineName(s, part("")+part(r.Rules.Group)+r.Key)
	}
	return lineName(s, part(r.Flow)+r.Key)
}

func seatLine(flow string) string           { return lineName(stageSeat, flow) }
func lineName(s stage, owner string) string { return part(string(rune(s)) + owner) }

// place sorts the run into its line: by priority, then by arrival. Among keys
// that take turns a priority counts only within the key.
func (r *record) place() string {
	priority := r.Rules.Priority
	if r.Stage == stageSeat && r.Rules.Turns {
		priority = 0
	}
	return r.line(r.Stage) + store.IntKey(^int64(priority)) + store.IntKey(r.Ticket)
}

// advance takes a run to the first stage, from the given one on, that it must wait at.
func (e *Engine) advance(tx *store.Tx, r record, s stage) error {
	for s < stageSeat && !r.gated(s) {
		s++
	}
	if s == stageSeat {
		return e.seat(tx, r)
	}
	if err := e.enqueue(tx, &r, s, 0); err != nil {
		return err
	}
	return e.pull(tx, r.line(s))
}

// requeue has a run that has already started wait for its next pass.
func (e *Engine) requeue(tx *store.Tx, r record) error { return e.advance(tx, r, stageTurn) }

// enqueue saves a run at the back of its line.
func (e *Engine) enqueue(tx *store.Tx, r *record, s stage, wake instant) error {
	ticket, err := e.next(tx)
	if err != nil {
		return err
	}
	r.unwait()
	r.State, r.Stage, r.Ticket, r.Wake = Queued, s, ticket, wake
	return e.save(tx, r)
}

// pull lets runs through the gate at the head of a line, for as long as it is
// open. If it will open at a known time, the first run's timer is set for then.
func (e *Engine) pull(tx *store.Tx, line string) error {
	for open := true; open; {
		found, err := e.visit(tx, lines, store.Prefix(line), 1, func(r record) (err error) {
			open, err = e.tryGate(tx, r)
			return err
		})
		if err != nil || found == 0 {
			return err
		}
	}
	return nil
}

// tryGate lets the first run of a line through if it can, and reports whether it did.
func (e *Engine) tryGate(tx *store.Tx, r record) (bool, error) {
	if !r.gated(r.Stage) {
		return false, nil
	}
	opens, err := r.opens(tx, r.Stage)
	switch {
	case err != nil:
		return false, err
	case opens <= now():
		return true, e.letThrough(tx, r)
	case opens == never || opens == r.Wake:
		return false, nil
	}
	r.Wake = opens
	return false, e.save(tx, &r)
}

func (e *Engine) letThrough(tx *store.Tx, r record) error {
	switch r.Stage {
	case stageKey:
		r.HoldsKey = true
	case stagePace:
		r.Paced = now()
	}
	return e.advance(tx, r, r.Stage+1)
}

// makeWay pulls the lines in which a run may have been holding others up.
func (e *Engine) makeWay(tx *store.Tx, r *record) error {
	for s := stageKey; s < stageSeat; s++ {
		if r.gated(s) {
			if err := e.pull(tx, r.line(s)); err != nil {
				return err
			}
		}
	}
	return nil
}
