package flow

import (
	"time"

	"github.com/pager/pager/records/store"
)

// A run that has to wait does so in one of three ways:
//
//   - It naps through a wait of a few milliseconds. It keeps its slot, and stays Working.
//   - If it has many steps to replay, it is parked: it is saved as Sleeping and gives up its
//     slot, but its pass stays in memory and goes on when the run gets a slot again.
//   - Otherwise its pass exits, and a new one replays its steps.
const (
	maxNap         = flushDelay
	maxParked      = time.Minute // a parked pass exits after this long
	minStepsToPark = 8
	// maxParkedBytes limits the memory of all parked passes. Each counts with its saved
	// steps, and with passOverheadBytes for its goroutines.
	maxParkedBytes    = 64 << 20
	passOverheadBytes = 32 << 10
)

// sleep waits until a time. Like pause, it may also return nil too early.
func (p *pass) sleep(until timestamp) exitFunc {
	switch {
	case until > now().add(maxParked):
		return p.exitSleeping(until)
	case until > now().add(maxNap), p.hasOwnDeadline, p.engine.slotIsWanted(p.def):
		return p.pause(p.exitSleeping(until))
	}
	if p.history.flushAt() < until && !p.flush() {
		return p.engine.requeue
	}
	select {
	case <-time.After(time.Until(until.time())):
		return nil
	case <-p.ctx.Done():
		return p.exitSleeping(until)
	}
}

// pause saves the run as exit says, which is asleep. It returns nil if the pass was parked and
// has a slot again. Otherwise it returns the exit with which the pass must end.
func (p *pass) pause(exit exitFunc) exitFunc {
	e := p.engine
	if p.hasOwnDeadline || len(p.history.steps)+p.children < minStepsToPark {
		return exit
	}
	size := int64(p.history.size + passOverheadBytes)
	if e.parkedBytes.Add(size) > maxParkedBytes {
		e.parkedBytes.Add(-size)
		return exit
	}
	defer e.parkedBytes.Add(-size)

	err := e.retryStore(p.ctx, func() error {
		return p.update(func(tx *store.Tx) error {
			setEntryInTx(tx, e.parked, p.runID, p)
			return e.releaseSlot(tx, p, func(r runRecord) error { return exit(tx, r) })
		})
	})
	if err != nil {
		return exit
	}
	select {
	case <-p.resumed:
		return nil
	case <-time.After(maxParked):
	case <-p.ctx.Done():
	case <-p.group.ctx.Done():
	}
	return e.requeue // used only if the run gets a slot before the pass has exited
}

// dropParked makes the parked pass of a run exit, if there is one.
func (e *Engine) dropParked(tx *store.Tx, id string) {
	if p := e.parked[id]; p != nil {
		setEntryInTx(tx, e.parked, id, nil)
		tx.AfterCommit(p.abort)
	}
}
