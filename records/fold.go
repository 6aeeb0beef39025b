package records

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Fold is an item's place in a storm's summary.
type Fold struct {
	Chat       int64     `json:"chat,omitempty"`
	Repo       string    `json:"repo"`
	Kind       item.Kind `json:"kind"`
	Addressees string    `json:"addressees,omitempty"` // the logins of those whom it waits for, with spaces between

	Silent       bool `json:"silent,omitempty"`
	Muted        bool `json:"muted,omitempty"` // its repository was, when it came
	Confidential bool `json:"confidential,omitempty"`
}

func (f Fold) group(count int) item.StormGroup {
	p := item.StormGroup{Repo: f.Repo, Kind: f.Kind, Count: count, Confidential: f.Confidential, Addressees: map[string]int{}}
	if f.Silent || f.Muted {
		p.Silent = count
	}
	for login := range strings.FieldsSeq(f.Addressees) {
		p.Addressees[login] = count
	}
	return p
}

// fold returns the place that the item would have in a summary at now.
func (rec *Record) fold(muted bool, now time.Time) Fold {
	_, public := rec.Public()
	f := Fold{Chat: rec.Routing.Chat, Repo: rec.RepoName(), Kind: rec.Kind, Silent: rec.Need(now).Silent, Muted: muted, Confidential: !public}
	if rec.Thread != nil {
		f.Addressees = strings.Join(rec.Thread.Addressees(), " ")
	}
	return f
}

// staysFolded reports whether a folded item is still as its summary has it. News
// that would sound on a card brings it a card.
func (rec *Record) staysFolded(now time.Time) bool {
	return rec.Listing != nil && !rec.Listing.Urgent && !rec.Card.Requested && *rec.Card.Fold == rec.fold(rec.Card.Fold.Muted, now) &&
		rec.Need(now).NewsSince(rec.Card.Seen) < item.NewsRequest
}

var byFold = store.NewIndex("fold", func(rec Record) (string, bool) {
	f := rec.Card.Fold
	if f == nil {
		return "", false
	}
	return store.IntKey(f.Chat) + f.group(0).Key() + store.TimeKey(rec.Listing.Since), true
})

// Fold moves the items that wait for their first card into their chats' summaries.
func (r *Records) Fold(tx *store.Tx, ids ...item.ID) error {
	recs, err := r.readable(tx, ids)
	now, counts := time.Now(), map[Fold]int{}
	for _, rec := range recs {
		if rec.Pending == nil || !rec.Pending.Priority.CanFold() || rec.Listing == nil {
			continue
		}
		repo, repoErr := r.Repo(tx, rec.Repo.ID)
		f := rec.fold(repo.MutedUntil.After(now), now)
		rec.Pending, rec.Card.Fold, rec.Card.Seen = nil, &f, rec.Need(now).Seen()
		rec.AddHistory(now, item.HistoryEntry{Event: item.HistoryFolded})
		err = errors.Join(err, repoErr, r.put(tx, rec))
		counts[f]++
	}
	for f, count := range counts {
		err = errors.Join(err, r.addToSummary(tx, f, count))
	}
	return err
}

// refold keeps a folded item in its summary when its repository has a new name or privacy.
func (r *Records) refold(tx *store.Tx, rec *Record, now time.Time) error {
	from := rec.Card.Fold
	if from == nil {
		return nil
	}
	to, present := *from, rec.fold(from.Muted, now)
	to.Repo, to.Confidential = present.Repo, present.Confidential
	rec.Card.Fold = &to
	return r.Modify(tx, item.NewStorm(to.Chat).ID, PriorityEdit, func(summary *Record) {
		summary.Storm = summary.Storm.Move(from.group(-1), to.group(1))
	})
}

// FoldedItems returns the oldest few items in one of a storm's piles.
func (r *Records) FoldedItems(tx *store.Tx, storm item.Storm, pile string, few int) ([]item.ID, error) {
	ids, err := Keys[item.ID](byFold.Range(tx, store.Prefix(store.IntKey(storm.Chat)+pile)), few)
	if i := slices.IndexFunc(storm.Groups, func(p item.StormGroup) bool { return p.Key() == pile }); len(ids) == 0 && i >= 0 {
		p := storm.Groups[i] // all that is left of it is the count of damaged records
		err = errors.Join(err, r.addToSummary(tx, Fold{Chat: storm.Chat, Repo: p.Repo, Kind: p.Kind}, -p.Count))
	}
	return ids, err
}

// addToSummary changes a count in a chat's summary.
func (r *Records) addToSummary(tx *store.Tx, f Fold, change int) error {
	fresh := item.NewStorm(f.Chat)
	summary, err := Lookup(r, tx, items, string(fresh.ID))
	if err != nil {
		return err
	}
	if summary.ID == "" {
		summary.Item = fresh
	}
	if change > 0 && !f.Silent && !f.Muted && summary.Triage.Snooze != nil && summary.Triage.Snooze.Button == item.Ignore {
		summary.Triage.Snooze, summary.Card.Settled = nil, true // Ignore covered only what was there
	}
	summary.Storm = summary.Storm.Add(f.group(change), time.Now().UTC())
	return r.Save(tx, summary, PriorityEdit)
}
