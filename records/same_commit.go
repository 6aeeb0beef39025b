package records

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// byBreak has the red items whose cards have sounded, by the commit that broke them.
var byBreak = store.NewIndex("break", func(rec Record) (string, bool) {
	key := rec.breakKey()
	return key, key != "" && rec.Listing != nil && !rec.Card.Sounded.IsZero()
})

// breakKey stands for the commit that turned the item red. It is "" if there is none.
func (rec *Record) breakKey() string {
	if rec.Workflow == nil || rec.Workflow.FirstBreak().Commit == "" {
		return ""
	}
	return item.CommitLookupKey(rec.Repo.ID, rec.Workflow.FirstBreak().Commit)
}

// SoundedForCommit returns the item that [Circumstances.CommitHasSounded] is about, in the
// given chat, or the zero record.
func (r *Records) SoundedForCommit(tx *store.Tx, rec Record, chat int64, now time.Time) (Record, error) {
	if rec.breakKey() == "" {
		return Record{}, nil
	}
	ids, err := Keys[item.ID](byBreak.Range(tx, store.Prefix(rec.breakKey())), All)
	if err != nil {
		return Record{}, err
	}
	others, err := r.getAll(tx, ids)
	if err != nil {
		return Record{}, err
	}
	for _, other := range others {
		inView := other.ID != rec.ID && other.Card.Chat == chat && other.Status(now) == item.StatusOpen
		asUrgent := other.Need(now).Urgent || !rec.Need(now).Urgent
		if inView && asUrgent && other.soundedForBreak() {
			return other, nil
		}
	}
	return Record{}, nil
}

// soundedForBreak reports whether the item's live card is about its present streak, and has sounded.
func (rec *Record) soundedForBreak() bool {
	return !rec.Card.Settled && !rec.Card.Sounded.Before(rec.Listing.Since)
}
