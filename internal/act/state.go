package act

import (
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A storedState is what the records say now about a run's item and its action.
type storedState struct {
	item       item.Item // zero if the record is lost
	action     item.Action
	isUnderWay bool // the card is still waiting for this action
	isDone     bool // a write has gone out, and the records show its effect
}

// readState reads the run's item and action from the records.
func (r actionRun) readState(tx *store.Tx) (storedState, error) {
	rec, err := r.actor.Records.Get(tx, r.item.ID)
	if err != nil {
		return storedState{}, err
	}
	state := storedState{item: rec.Item}
	if stored := rec.ActionAt(r.action.At); stored != nil {
		state.action = *stored
		state.isUnderWay = rec.UnderWayAt(r.action.At) != nil
	} else {
		// The item has forgotten the action, so nothing shows that no write went out.
		state.action = r.action
		state.action.Sent = true
	}
	if rec.ID == "" || !state.action.Sent {
		return state, nil
	}
	state.isDone, err = r.spec.isDoneInRecords(r.withAction(state.action), tx, rec.Item)
	return state, err
}

// loadState is [actionRun.readState] in a transaction of its own.
func (r actionRun) loadState() (storedState, error) {
	return records.Read(r.actor.Records, r.readState)
}

// withAction returns a copy of the run that has the given state of its action.
func (r actionRun) withAction(action item.Action) actionRun {
	r.action = action
	return r
}

// updateAction changes the stored action. It is for fields that the card does not show,
// and so causes no render.
func (r actionRun) updateAction(change func(*item.Action)) error {
	return r.actor.Records.Update(func(tx *store.Tx) error {
		return r.actor.Records.Modify(tx, r.item.ID, records.NoRender, func(rec *records.Record) {
			rec.Item = rec.ChangeAction(r.action.At, change)
		})
	})
}

// applySignals stores what GitHub has answered, so the card need not wait for a webhook.
func (r actionRun) applySignals(signals ...item.Signal) error {
	return r.actor.Records.Update(func(tx *store.Tx) error {
		return r.actor.Intake.ApplyAbout(tx, item.SourcePress, r.item, signals...)
	})
}
