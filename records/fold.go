package records

import (
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// A Fold is an item's place in a storm summary.
//
// A chat takes only so many messages a minute. If a script opens 300 issues, most of them
// are folded: they get no cards, and one summary says how many there are of each repository
// and kind. A folded item is still open and listed. It has no pending render, and its Fold
// says how it is counted in the summary, which is an item of its own ([item.Storm]).
//
// [Records.Save] unfolds an item as soon as that count is no longer enough: when it
// settles, becomes urgent or has news, or when someone asks for its card. The count then
// goes down in the same write.
type Fold struct {
	Chat       int64     `json:"chat,omitempty"` // zero is the main chat
	Repo       string    `json:"repo"`
	Kind       item.Kind `json:"kind"`
	Addressees string    `json:"addressees,omitempty"` // the logins of those whom it waits for, with spaces between

	Addressed    bool `json:"addressed,omitempty"` // it was not anyone's turn when it was folded
	Silent       bool `json:"silent,omitempty"`
	Muted        bool `json:"muted,omitempty"` // its repository was muted when it was folded
	Confidential bool `json:"confidential,omitempty"`
	// Personal is set if only the person whose private chat is Chat may see it.
	Personal bool `json:"personal,omitempty"`

	// Title is a digest of a thread's title, which the summary may show. It is no part of the count.
	Title string `json:"title,omitempty"`
}

func (f Fold) makesNoSound() bool { return f.Silent || f.Muted }

// group returns the counts for a number of items with this fold. The number may be negative.
func (f Fold) group(count int) item.StormGroup {
	group := item.StormGroup{Repo: f.Repo, Kind: f.Kind, Count: count, Confidential: f.Confidential}
	if f.makesNoSound() {
		group.Silent = count
	} else if f.Addressed {
		group.Addressed = count
	}
	group.Addressees = map[string]int{}
	for login := range strings.FieldsSeq(f.Addressees) {
		group.Addressees[login] = count
	}
	return group
}

var byFold = store.NewIndex("fold", func(rec Record) (string, bool) {
	f := rec.Card.Fold
	if f == nil {
		return "", false
	}
	return store.IntKey(f.Chat) + f.group(0).Key() + store.TimeKey(rec.Listing.Since), true
})

// foldAt returns the fold that the item would get at now.
func (rec *Record) foldAt(muted bool, now time.Time) Fold {
	_, public := rec.Public()
	isAnyones := slices.ContainsFunc(rec.Turns(now), func(turn item.Turn) bool { return turn.Person == item.Anyone })
	return Fold{
		Chat:         rec.Routing.Chat,
		Repo:         rec.RepoName(),
		Kind:         rec.Kind,
		Addressees:   strings.Join(rec.Addressees(now), " "),
		Addressed:    !isAnyones,
		Silent:       rec.Need(now).Silent,
		Muted:        muted,
		Confidential: !public,
		Personal:     rec.IsPersonal() && rec.Routing.Chat != 0,
	}
}

// Fold moves items into their chats' summaries. It skips those that are not waiting for
// a first card that [Priority.CanFold], or for a new card in place of an old one.
func (r *Records) Fold(tx *store.Tx, ids ...item.ID) error {
	recs, err := r.getAll(tx, ids)
	if err != nil {
		return err
	}
	now := time.Now()
	counts := map[Fold]int{}
	for _, rec := range recs {
		if rec.Pending == nil || rec.Listing == nil {
			continue
		}
		returns := rec.Pending.Priority == PriorityReturn && rec.Kind.IsFoldable()
		if !rec.Pending.Priority.CanFold() && !returns {
			continue
		}
		muted, err := r.IsMuted(tx, rec.Item, now)
		if err != nil {
			return err
		}
		fold := rec.foldAt(muted, now)
		rec.Pending = nil
		counts[fold]++
		fold.Title = rec.TitleDigest()
		rec.Card.Fold = &fold
		rec.Card.Seen = rec.Need(now).Seen()
		if rec.Card.ID != 0 { // its old card is brought up to date, without a sound
			rec.Card.SeenAtSound = rec.Card.Seen
			rec.Pending = &PendingRender{Priority: PriorityEdit, Since: now}
		}
		rec.AddHistory(now, item.HistoryEntry{Event: item.HistoryFolded})
		if err := r.put(tx, rec); err != nil {
			return err
		}
	}
	for fold, count := range counts {
		if err := r.addToSummary(tx, fold, count); err != nil {
			return err
		}
	}
	return nil
}

// unfoldIfChanged takes a folded item out of its summary, unless it may stay there.
func (r *Records) unfoldIfChanged(tx *store.Tx, rec *Record, now time.Time) error {
	fold := rec.Card.Fold
	if fold == nil {
		return nil
	}
	if rec.staysFolded(now) {
		return r.redrawSummaryIfRetitled(tx, rec)
	}
	rec.Card.Fold = nil
	return r.addToSummary(tx, *fold, -1)
}

func (r *Records) redrawSummaryIfRetitled(tx *store.Tx, rec *Record) error {
	fold := *rec.Card.Fold
	if fold.Title == rec.TitleDigest() {
		return nil
	}
	fold.Title = rec.TitleDigest()
	rec.Card.Fold = &fold
	return r.Modify(tx, item.NewStorm(fold.Chat).ID, PriorityEdit, func(*Record) {})
}

// staysFolded reports whether the summary still says enough of a folded item. News that
// would sound on a card brings the item a card.
func (rec *Record) staysFolded(now time.Time) bool {
	if rec.Listing == nil || rec.Listing.Urgent || rec.Card.Requested {
		return false
	}
	fold := *rec.Card.Fold
	present := rec.foldAt(fold.Muted, now)
	present.Addressed = fold.Addressed // the end of anyone's turn is no reason for a card
	present.Title = fold.Title
	return fold == present && rec.Need(now).NewsSince(rec.Card.Seen) < item.NewsRequest
}

// refold keeps a folded item in its summary when its repository has a new name or privacy.
func (r *Records) refold(tx *store.Tx, rec *Record, now time.Time) error {
	from := rec.Card.Fold
	if from == nil {
		return nil
	}
	present := rec.foldAt(from.Muted, now)
	to := *from
	to.Repo = present.Repo
	to.Confidential = present.Confidential
	rec.Card.Fold = &to
	return r.Modify(tx, item.NewStorm(to.Chat).ID, PriorityEdit, func(summary *Record) {
		summary.Storm = summary.Storm.Move(from.group(-1), to.group(1))
	})
}

// FoldedItems returns up to limit items of one of a summary's groups, the oldest first.
//
// It must be called in a write. If the summary counts items that cannot be found, their
// records are damaged, and it removes the group.
func (r *Records) FoldedItems(tx *store.Tx, storm item.Storm, groupKey string, limit int) ([]item.ID, error) {
	ids, err := Keys[item.ID](byFold.Range(tx, store.Prefix(store.IntKey(storm.Chat)+groupKey)), limit)
	if err != nil || len(ids) > 0 {
		return ids, err
	}
	for _, group := range storm.Groups {
		if group.Key() == groupKey {
			return nil, r.addToSummary(tx, Fold{Chat: storm.Chat, Repo: group.Repo, Kind: group.Kind}, -group.Count)
		}
	}
	return nil, nil
}

// sampleSize bounds what one render of a summary reads.
const sampleSize = 500

// FoldedSample returns [item.Storm.Sample]: the oldest items of each listed group. What the
// small groups leave of their share goes to the large ones.
func (r *Records) FoldedSample(tx *store.Tx, storm item.Storm) ([]item.Item, error) {
	var ids []item.ID
	for i, group := range slices.Backward(storm.Groups[:min(len(storm.Groups), item.ListedGroups)]) {
		share := (sampleSize - len(ids)) / (i + 1)
		oldest, err := Keys[item.ID](byFold.Range(tx, store.Prefix(store.IntKey(storm.Chat)+group.Key())), share)
		if err != nil {
			return nil, err
		}
		ids = append(ids, oldest...)
	}
	recs, err := r.getAll(tx, ids)
	var sample []item.Item
	for _, rec := range recs {
		sample = append(sample, rec.Item)
	}
	return sample, err
}

// addToSummary adds to a count in a chat's summary, or with a negative count takes from it.
func (r *Records) addToSummary(tx *store.Tx, f Fold, count int) error {
	empty := item.NewStorm(f.Chat)
	summary, err := Lookup(r, tx, items, string(empty.ID))
	if err != nil {
		return err
	}
	if summary.ID == "" {
		summary.Item = empty
	}
	if f.Personal { // the summary names the item's repository
		summary.Owner = item.Owner{Telegram: f.Chat}
	}
	// Ignore covers only the items that were there. New ones bring the summary back, as a new card.
	unignored, wasIgnored := summary.Triage.Unignored()
	if wasIgnored && count > 0 && !f.makesNoSound() {
		summary.Triage = unignored
		summary.Card.Settled = true
	}
	summary.Storm = summary.Storm.Add(f.group(count), time.Now().UTC())
	return r.Save(tx, summary, PriorityEdit)
}
