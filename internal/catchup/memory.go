package catchup

import (
	"errors"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// pollState is what is stored of the polling of one repository.
type pollState struct {
	github.Position
	Missing time.Time `json:"missing,omitzero"` // since when GitHub has not found it
}

var polls = store.NewTable[pollState]("polls")

// onItsWay is how long a webhook may take. Where they are arriving, a first look
// takes what is newer than this for news, as the webhook will.
const onItsWay = 10 * time.Minute

// Known implements [github.Memory]. A damaged record is as good as none.
func (w *watch) Known(id item.ID) (item.Item, error) {
	rec, err := w.Records.Load(id)
	if errors.Is(err, records.ErrDamaged) {
		err = nil
	}
	return rec.Item, err
}

// Unsettled implements [github.Memory].
func (w *watch) Unsettled() (items []item.Item, err error) {
	waiting, err := records.Read(w.Records, func(tx *store.Tx) ([]records.Record, error) { return w.Records.Unsettled(tx, w.id) })
	for _, rec := range waiting {
		items = append(items, rec.Item)
	}
	return items, err
}

// Store implements [github.Memory].
func (w *watch) Store(h github.Haul) error {
	take, source := w.Intake.Take, "polled"
	if h.First && (!w.hooked || time.Since(h.Changed) > onItsWay) {
		take, source = w.Intake.TakeOld, "first look"
	}
	return w.save(pollState{Position: h.Position, Missing: w.state.Missing}, func(tx *store.Tx) error {
		_, err := w.Records.SeeRepo(tx, h.Repo)
		return errors.Join(err, take(tx, source, h.Signals...))
	})
}

// save stores a state in the same write as its effect, which may be nil.
func (w *watch) save(state pollState, effect func(*store.Tx) error) error {
	err := w.Records.Update(func(tx *store.Tx) error {
		if err := polls.Put(tx, store.IntKey(w.id), state); err != nil || effect == nil {
			return err
		}
		return effect(tx)
	})
	if err == nil {
		w.state = state
	}
	return err
}
