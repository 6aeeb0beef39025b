package catchup

import (
	"errors"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

var polls = store.NewTable[github.PollState]("polls")

// lately is how old a change may be for a first look to take it as news. It covers
// the time until a new repository is found and has its turn.
const lately = 2 * listAgain

// NewsSince implements [github.PollStore]. GitHub's times are in whole seconds.
func (w *watch) NewsSince() time.Time {
	return slices.MaxFunc([]time.Time{w.FirstStart.Truncate(time.Second), time.Now().Add(-lately)}, time.Time.Compare)
}

// Known implements [github.PollStore]. A damaged record is as good as none.
func (w *watch) Item(id item.ID) (item.Item, error) {
	rec, err := w.Records.Load(id)
	return rec.Item, err
}

// Unsettled implements [github.PollStore].
func (w *watch) Unsettled() (items []item.Item, err error) {
	waiting, err := records.Read(w.Records, func(tx *store.Tx) ([]records.Record, error) { return w.Records.Unsettled(tx, w.id) })
	for _, rec := range waiting {
		items = append(items, rec.Item)
	}
	return items, err
}

// Store implements [github.PollStore].
func (w *watch) Save(h github.PollResult) error {
	err := w.Records.Update(func(tx *store.Tx) error {
		if err := polls.Put(tx, store.IntKey(w.id), h.State); err != nil {
			return err
		}
		_, err := w.Records.MergeRepo(tx, h.Repo)
		return errors.Join(err, w.Intake.ApplyBacklog(tx, item.SourceFirstPoll, h.Backlog...), w.Intake.Apply(tx, item.SourcePoll, h.New...))
	})
	if err == nil {
		w.position = h.State
	}
	return err
}
