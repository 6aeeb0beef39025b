package flow

import (
	"time"

	"github.com/pager/pager/records/store"
)

// The three middle stages work like semaphores. A run that is let through holds a
// permit, and the queue moves only while the holders are fewer than the limit. These
// indexes list the holders by queue.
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

// minBusyHolders is the number of holders from which a queue is kept as a busyQueue.
const minBusyHolders = 8

// A busyQueue is what the indexes say about a queue with many holders. It is kept in memory,
// so that letting a run through costs the same under any limit. It can be dropped at any
// time, and is used only inside db.Update.
type busyQueue struct {
	holders int         // for PerKey
	starts  []timestamp // for PerMinute, oldest first
	from    string      // a position at or before the head of the queue
}

// busyQueue returns a queue's entry, or nil. The caller may change it: a rollback drops it.
func (e *Engine) busyQueue(tx *store.Tx, queue string) *busyQueue {
	q := e.busyQueues[queue]
	if q != nil {
		tx.OnRollback(func() { delete(e.busyQueues, queue) })
	}
	return q
}

func (e *Engine) keepIfBusy(tx *store.Tx, queue string, q *busyQueue) {
	if q.holders+len(q.starts) >= minBusyHolders {
		q.from = queue
		e.busyQueues[queue] = q
		tx.OnRollback(func() { delete(e.busyQueues, queue) })
	}
}

// updateBusyQueues applies the changes of a run that is about to be saved.
func (e *Engine) updateBusyQueues(tx *store.Tx, r *runRecord) {
	if len(e.busyQueues) == 0 {
		return
	}
	held := r.stored != nil && r.stored.HoldsKey
	if held != r.HoldsKey {
		switch q := e.busyQueue(tx, r.queueKey(stagePerKey)); {
		case q == nil:
		case r.HoldsKey:
			q.holders++
		case q.holders > 1:
			q.holders--
		default:
			delete(e.busyQueues, r.queueKey(stagePerKey))
		}
	}
	if r.Stage == stagePerKey || r.Stage == stagePerMinute {
		if q := e.busyQueue(tx, r.queueKey(r.Stage)); q != nil {
			q.from = min(q.from, r.queuePosition())
		}
	}
}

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

// takePermit makes the run a holder at a stage, and returns 0, if a permit is free. The
// caller then saves the run. Otherwise it returns when one will be free, or never if
// another run must first give one up.
func (e *Engine) takePermit(tx *store.Tx, r *runRecord, s stage) (freeAt timestamp, err error) {
	switch {
	case !r.needsPermit(s): // the queue for slots has no permits
		return never, nil
	case s == stagePerKey:
		return e.takeKeyPermit(tx, r)
	case s == stagePerMinute:
		return e.takeRatePermit(tx, r)
	}
	// A run holds its key's turn by being queued for a slot.
	holders, err := scanIndex(tx, turnHolders, store.Prefix(r.queueKey(s)), 1)
	if len(holders) > 0 {
		return never, nil
	}
	return 0, err
}

func (e *Engine) takeKeyPermit(tx *store.Tx, r *runRecord) (freeAt timestamp, err error) {
	queue := r.queueKey(stagePerKey)
	q := e.busyQueues[queue]
	if q == nil {
		holders, err := scanIndex(tx, perKeyHolders, store.Prefix(queue), noLimit)
		if err != nil {
			return 0, err
		}
		q = &busyQueue{holders: len(holders)}
		e.keepIfBusy(tx, queue, q)
	}
	if q.holders >= r.Rules.PerKey {
		return never, nil
	}
	r.HoldsKey = true
	return 0, nil
}

// takeRatePermit is takePermit for PerMinute. With a limit of 3, a permit is free one minute
// after the third latest start.
func (e *Engine) takeRatePermit(tx *store.Tx, r *runRecord) (freeAt timestamp, err error) {
	queue := r.queueKey(stagePerMinute)
	minuteAgo := now().add(-time.Minute)
	q := e.busyQueue(tx, queue)
	if q == nil {
		lastMinute := store.Prefix(queue)
		lastMinute.From += store.IntKey(int64(minuteAgo))
		holders, err := scanIndex(tx, perMinuteHolders, lastMinute, noLimit)
		if err != nil {
			return 0, err
		}
		q = &busyQueue{}
		for _, holder := range holders {
			q.starts = append(q.starts, timestamp(store.KeyInt(holder.Sort[len(queue):])))
		}
		e.keepIfBusy(tx, queue, q)
	}
	for len(q.starts) > 0 && q.starts[0] <= minuteAgo {
		q.starts = q.starts[1:]
	}
	if over := len(q.starts) - r.Rules.PerMinute; over >= 0 {
		return q.starts[over].add(time.Minute), nil
	}
	r.RateCountedAt = now()
	q.starts = append(q.starts, r.RateCountedAt)
	return 0, nil
}
