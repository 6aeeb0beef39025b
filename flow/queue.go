package flow

import (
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

// advance moves a run to the given stage, or to the first later one that holds it back.
// If none does, the run starts to work.
func (e *Engine) advance(tx *store.Tx, r runRecord, s stage) error {
	for ; s < stageSlot; s++ {
		if !r.needsPermit(s) {
			continue
		}
		queue := r.queueKey(s)
		head, err := scanIndex(tx, runsByQueue.index, e.queueSpan(queue), 1)
		if err != nil {
			return err
		}
		if len(head) > 0 {
			if err := e.enqueue(tx, &r, s, 0); err != nil || r.queuePosition() > head[0].Sort {
				return err
			}
			return e.drainQueue(tx, queue) // by its priority, the run is the new head
		}
		freeAt, err := e.takePermit(tx, &r, s)
		if err != nil {
			return err
		}
		if freeAt != 0 {
			return e.enqueue(tx, &r, s, freeAt.orZero())
		}
	}
	return e.requestSlot(tx, r)
}

// queueSpan returns a span of runsByQueue that has all the runs in a queue.
func (e *Engine) queueSpan(queue string) store.Span {
	span := store.Prefix(queue)
	if q := e.busyQueues[queue]; q != nil {
		span.From = q.from
	}
	return span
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

// drainQueue advances the runs at the head of a queue for as long as permits are free. If one
// will be free at a known time, it sets the timer of the run that is then at the head. It does
// so too after maxRowsPerTx runs, so that a long queue does not hold up other writes.
func (e *Engine) drainQueue(tx *store.Tx, queue string) error {
	for advanced := 0; ; advanced++ {
		blocked := false
		found, err := e.forEachRun(tx, runsByQueue, e.queueSpan(queue), 1, func(head runRecord) (err error) {
			if q := e.busyQueue(tx, queue); q != nil {
				q.from = head.queuePosition()
			}
			freeAt := now()
			if advanced < maxRowsPerTx {
				freeAt, err = e.takePermit(tx, &head, head.Stage)
			}
			if err != nil {
				return err
			}
			if freeAt == 0 {
				return e.advance(tx, head, head.Stage+1)
			}
			blocked = true
			if freeAt == never || freeAt == head.WakeAt {
				return nil
			}
			head.WakeAt = freeAt
			return e.saveRun(tx, &head)
		})
		if err != nil || found == 0 || blocked {
			return err
		}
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
