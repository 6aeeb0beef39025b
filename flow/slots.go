package flow

import (
	"sync/atomic"

	"github.com/pager/pager/records/store"
)

// A run needs a slot to work. Config.Max limits the slots of all flows together, and
// Together.Max those of one flow.

// flowSlots is the state of one flow's slots. It is used only inside db.Update.
type flowSlots struct {
	inUse int
	// queueFrom is a position at or before the head of the flow's queue for slots. It
	// is "" if that queue is known to be empty, so most runs need not read the queue.
	queueFrom string
	// wanted says that runs may be queued. Unlike the other fields, passes read it.
	wanted atomic.Bool
}

func (s *flowSlots) reset(flow string) {
	s.inUse = 0
	s.queueFrom = slotQueueKey(flow)
	s.wanted.Store(true)
}

func (s *flowSlots) setQueueFrom(tx *store.Tx, position string) {
	setInTx(tx, &s.queueFrom, position)
	s.wanted.Store(position != "")
}

// slotIsWanted reports whether a queued run may be waiting for a slot of this flow.
func (e *Engine) slotIsWanted(d *definition) bool { return d.slots.wanted.Load() || e.slotsFull.Load() }

func (s *flowSlots) queueIsEmpty() bool { return s.queueFrom == "" }

// resetSlots forgets the passes of an earlier call of Run.
func (e *Engine) resetSlots() {
	e.group = nil
	e.passes = map[string]*pass{}
	e.parked = map[string]*pass{}
	e.slotsInUse = 0
	for _, d := range e.registry.all() {
		d.slots.reset(d.name)
	}
}

func (e *Engine) hasFreeSlot(d *definition) bool {
	if e.group == nil || e.group.ctx.Err() != nil {
		return false // the engine is not running
	}
	return e.slotsInUse < e.config.Max && d.slots.inUse < d.maxWorking
}

// requestSlot starts a pass for a run if a slot is free and no run is queued for it.
// Otherwise it queues the run.
func (e *Engine) requestSlot(tx *store.Tx, r runRecord) error {
	d := e.registry.lookup(r.Flow)
	if d == nil {
		// The run is an orphan. An engine that is not running may never have been meant
		// to define the flow, so it leaves the timer to setOrphanTimers.
		var failAt timestamp
		if e.group != nil {
			failAt = now().add(orphanTimeout)
		}
		return e.enqueue(tx, &r, stageSlot, failAt)
	}
	if d.slots.queueIsEmpty() && e.hasFreeSlot(d) {
		return e.startPass(tx, d, r)
	}
	if err := e.enqueue(tx, &r, stageSlot, 0); err != nil {
		return err
	}
	position := r.queuePosition()
	if d.slots.queueIsEmpty() || position < d.slots.queueFrom {
		d.slots.setQueueFrom(tx, position)
	}
	return e.fillSlots(tx)
}

// fillSlots gives the free slots to queued runs, going round the flows one run at a
// time. It ends when the slots are full or no flow can use one.
func (e *Engine) fillSlots(tx *store.Tx) error {
	flows := e.registry.all()
	skipped := 0 // flows in a row that could not use a slot
	for skipped < len(flows) && e.slotsInUse < e.config.Max {
		d := flows[e.nextFlow%len(flows)]
		e.nextFlow = (e.nextFlow + 1) % len(flows)
		dequeued, err := e.startNextQueued(tx, d)
		if err != nil {
			return err
		}
		if dequeued {
			skipped = 0
		} else {
			skipped++
		}
	}
	return nil
}

// startNextQueued starts a pass for the run at the head of a flow's queue, if the flow
// has a free slot. It reports whether it took an entry off the queue.
func (e *Engine) startNextQueued(tx *store.Tx, d *definition) (dequeued bool, err error) {
	if d.slots.queueIsEmpty() || !e.hasFreeSlot(d) {
		return false, nil
	}
	queue := store.Prefix(slotQueueKey(d.name))
	queue.From = d.slots.queueFrom
	found, err := e.forEachRun(tx, runsByQueue, queue, 1, func(r runRecord) error {
		d.slots.setQueueFrom(tx, r.queuePosition())
		return e.startPass(tx, d, r)
	})
	if err != nil {
		return false, err
	}
	if found == 0 {
		d.slots.setQueueFrom(tx, "")
	}
	return found > 0, nil
}

// startPass gives a run a slot and saves it as Working. Once tx has committed, the run's
// parked pass goes on, or else a new one starts.
func (e *Engine) startPass(tx *store.Tx, d *definition, r runRecord) error {
	isFirst := r.Started == 0
	if isFirst {
		r.Started = now()
	}
	needsDeadline := d.finishTimeout > 0 && !r.Stopping
	if needsDeadline && r.Deadline == 0 {
		r.Deadline = now().add(d.finishTimeout)
	}
	r.clearWaiting()
	r.State = Working
	if err := e.saveRun(tx, &r); err != nil {
		return err
	}

	p := e.parked[r.id]
	if p != nil {
		setEntryInTx(tx, e.parked, r.id, nil)
		setInTx(tx, &p.latest, r)
		tx.AfterCommit(func() { p.resumed <- struct{}{} })
	} else {
		p = newPass(e, d, r, isFirst)
		p.group.wg.Add(1)
		tx.OnRollback(func() {
			p.abort()
			p.group.wg.Done()
		})
		tx.AfterCommit(func() { go p.execute() })
	}
	setEntryInTx(tx, e.passes, r.id, p)
	e.addSlotsInUse(tx, d, 1)

	if r.needsPermit(stageTurn) {
		// The run has left the queue for slots, so the next run of its key may enter it.
		return e.drainQueue(tx, r.queueKey(stageTurn))
	}
	return nil
}

// releaseSlot removes a pass, calls save with its run, and then frees its slot. If the
// slot were free during save, a run that save queues could take it ahead of the flow
// that is next in the rotation.
func (e *Engine) releaseSlot(tx *store.Tx, p *pass, save func(runRecord) error) error {
	setEntryInTx(tx, e.passes, p.runID, nil)
	if err := save(p.latest); err != nil {
		return err
	}
	e.addSlotsInUse(tx, p.def, -1)
	return e.fillSlots(tx)
}

func (e *Engine) addSlotsInUse(tx *store.Tx, d *definition, delta int) {
	setInTx(tx, &e.slotsInUse, e.slotsInUse+delta)
	setInTx(tx, &d.slots.inUse, d.slots.inUse+delta)
	e.slotsFull.Store(e.slotsInUse >= e.config.Max)
}
