package web

import (
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A subject is the item that a run or a failure is about. It is zero if there is none.
type subject struct {
	ID item.ID
	card.Summary
	Hidden bool // it is one person's own, and all else is empty
}

// subjectOf names an item. The key of a run, or of the schedule's work, may also be something else.
func (api API) subjectOf(key string) (subject, error) {
	if key == "" {
		return subject{}, nil
	}
	rec, err := records.Read(api.Records, func(tx *store.Tx) (records.Record, error) { return api.Records.Get(tx, item.ID(key)) })
	switch {
	case err != nil || rec.ID == "":
		return subject{}, err
	case !api.shows(rec.Item):
		return subject{Hidden: true}, nil
	default:
		return subject{ID: rec.ID, Summary: card.Summarize(rec.Item)}, nil
	}
}
