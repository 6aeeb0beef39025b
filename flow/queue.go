package flow

import (
	"time"

	"github.com/pager/pager/records/store"
)

// A stage is a kind of queue. A new run goes through the stages in this order, and
// skips those that its rules do not need. The numbers are stored.
type stage int

const (
	stageCollect   stage = iota + 1 // Debounce and Batch: waits for more starts
	stagePerKey                     // PerKey: waits until fewer runs of its key are under way
	stagePerMinute                  // PerMinute: waits until fewer runs started in the last minute
	stageTurn                       // Turns: waits until no run of its key is queued for a slot
	stageSlot                       // Max: waits for a slot
)

// The three middle stages work like semaphores. A run that is let through holds a
// permit, and the queue moves only while the holders are fewer than the limit. These
// indexes list the holders by queue. Counting entries is safer than keeping counters,
// which would be wrong for ever once a run's record was damaged.
var (
	perKeyHolders = store.NewIndex("holds", func(r runRecord) (string, bool) {
		if !r.HoldsKey {
			return "", false
		}
		return r.queueKey(stagePerKey), true
	})
	perMinuteHolders = store.NewIndex("paced", func(r runRecord) (string, bool) {
		if r.RateCountedAt == 0 {
			return "", false
		}
		return r.queueKey(stagePerMinute) + store.IntKey(int64(r.RateCountedAt)), true
	})
	turnHolders = store.NewIndex("turn", func(r runRecord) (string, bool) {
		if !r.Rules.Turns || r.Stage != stageSlot {
			return "", false
		}
		return r.queueKey(stageTurn), true
	})
)

// needsPermit reports whether the run's rules require a permit at a stage.
func (r *runRecord) needsPermit(s stage) bool {
	switch s {
	case stagePerKey:
		return r.Rules.PerKey > 0 && r.Key != ""
	case stagePerMinute:
		return r.Rules.PerMinute > 0 && !r.Rules.Drop
	case stageTurn:
		return r.Rules.Turns
	}
	return false
}

// permitFreeAt returns when the run can have a permit at a stage. That is 0 if one is
// free now, and never if another run must first give one up.
func (r *runRecord) permitFreeAt(tx *store.Tx, s stage) (timestamp, error) {
	if s == stagePerMinute {
		return r.perMinuteFreeAt(tx)
	}
	index, limit := turnHolders, 1
	if s == stagePerKey {
		index, limit = perKeyHolders, r.Rules.PerKey
	}
	holders, err := scanIndex(tx, index, store.Prefix(r.queueKey(s)), limit)
	if err != nil || len(holders) < limit {
		return 0, err
	}
	return never, nil
}

// perMinuteFreeAt returns when PerMinute allows another start, or 0 if it does now.
// With a limit of 3, that is one minute after the third latest start.
func (r *runRecord) perMinuteFreeAt(tx *store.Tx) (timestamp, error) {
	queue := r.queueKey(stagePerMinute)
	lastMinute := store.Prefix(queue)
	lastMinute.From = queue + store.IntKey(int64(now().add(-time.Minute)))
	lastMinute.Reverse = true
	holders, err := scanIndex(tx, perMinuteHolders, lastMinute, r.Rules.PerMinute)
	if err != nil || len(holders) < r.Rules.PerMinute {
		return 0, err
	}
	oldest := holders[len(holders)-1]
	countedAt := timestamp(store.KeyInt(oldest.Sort[len(queue):]))
	return countedAt.add(time.Minute), nil
}

// advance moves a run to the given stage, or to the first later one that it needs.
// If nothing holds the run back, it starts to work.
func (e *Engine) advance(tx *store.Tx, r runRecord, s stage) error {
	for s < stageSlot && !r.needsPermit(s) {
		s++
	}
	if s == stageSlot {
		return e.requestSlot(tx, r)
	}
	if err := e.enqueue(tx, &r, s, 0); err != nil {
		return err
	}
	return e.drainQueue(tx, r.queueKey(s))
}

// requeue queues a run for its next pass. The run has been through PerKey and
// PerMinute already, so it skips them.
func (e *Engine) requeue(tx *store.Tx, r runRecord) error { return e.advance(tx, r, stageTurn) }

// enqueue saves a run at the back of its queue at a stage. If wakeAt is not 0, it also
// sets the run's timer.
func (e *Engine) enqueue(tx *store.Tx, r *runRecord, s stage, wakeAt timestamp) error {
	sequence, err := e.nextSequence(tx)
	if err != nil {
		return err
	}
	r.clearWaiting()
	r.State = Queued
	r.Stage = s
	r.QueueSequence = sequence
	r.WakeAt = wakeAt
	return e.saveRun(tx, r)
}

// drainQueue advances the runs at the head of a queue for as long as permits are free.
func (e *Engine) drainQueue(tx *store.Tx, queue string) error {
	for {
		blocked := false
		found, err := e.forEachRun(tx, runsByQueue, store.Prefix(queue), 1, func(r runRecord) error {
			advanced, err := e.advanceIfPermitted(tx, r)
			blocked = !advanced
			return err
		})
		if err != nil || found == 0 || blocked {
			return err
		}
	}
}

// advanceIfPermitted gives the run at the head of a queue a permit and advances it, if
// a permit is free. If one will be free at a known time, it sets the run's timer.
func (e *Engine) advanceIfPermitted(tx *store.Tx, r runRecord) (advanced bool, err error) {
	if !r.needsPermit(r.Stage) {
		return false, nil
	}
	freeAt, err := r.permitFreeAt(tx, r.Stage)
	if err != nil {
		return false, err
	}
	if freeAt <= now() {
		r.takePermit()
		return true, e.advance(tx, r, r.Stage+1)
	}
	if freeAt == never || freeAt == r.WakeAt {
		return false, nil
	}
	r.WakeAt = freeAt
	return false, e.saveRun(tx, &r)
}

// takePermit makes the run a holder at its current stage. There is nothing to set at
// stageTurn, because a run holds that permit by being queued for a slot.
func (r *runRecord) takePermit() {
	switch r.Stage {
	case stagePerKey:
		r.HoldsKey = true
	case stagePerMinute:
		r.RateCountedAt = now()
	}
}

// drainQueuesOf drains each queue in which the run may have held up others.
func (e *Engine) drainQueuesOf(tx *store.Tx, r *runRecord) error {
	for s := stagePerKey; s < stageSlot; s++ {
		if !r.needsPermit(s) {
			continue
		}
		if err := e.drainQueue(tx, r.queueKey(s)); err != nil {
			return err
		}
	}
	return nil
}
