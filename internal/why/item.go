package why

import (
	"slices"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// itemStories returns an item's story, followed by those of the dependency updates that
// list it. It returns none if there is no such item.
func (q query) itemStories(id item.ID) ([]Story, error) {
	rec, err := q.records.Get(q.tx, id)
	if rec.Damaged {
		// Nothing says that the item is public, so the story is confidential.
		return []Story{{Item: id, Verdict: card.WhyDamaged, Trail: []Event{}, Confidential: true}}, nil
	}
	if err != nil || rec.ID == "" || !q.sees(rec.Item) {
		return nil, err
	}
	updates, err := q.updatesOf(rec)
	if err != nil {
		return nil, err
	}
	story, err := q.itemStory(rec, len(updates) > 0)
	if err != nil {
		return nil, err
	}
	updateStories, err := q.storiesOf(updates...)
	if err != nil {
		return nil, err
	}
	return append([]Story{story}, updateStories...), nil
}

func (q query) itemStory(rec records.Record, inUpdate bool) (Story, error) {
	mutedUntil, err := q.records.MutedUntil(q.tx, rec.Repo, rec.Owner, q.now)
	if err != nil {
		return Story{}, err
	}
	rec.Item, err = q.withPresentRepos(rec.Item)
	if err != nil {
		return Story{}, err
	}
	facts := itemFacts(rec, mutedUntil, q.now)
	facts.InUpdate = inUpdate

	trail, dropped, err := q.trail(rec)
	if err != nil {
		return Story{}, err
	}
	summary := card.Summarize(rec.Item)
	return Story{
		Item:         rec.ID,
		Where:        summary.Where(),
		Title:        summary.Title,
		URL:          summary.URL,
		Verdict:      card.WhyItem(facts, q.policy),
		Trail:        trail,
		Dropped:      dropped,
		Route:        rec.Routing.Chat,
		Confidential: rec.Confidential(),
		kind:         rec.Kind,
	}, nil
}

// withPresentRepos returns the item with the present name and privacy of each of its repositories.
func (q query) withPresentRepos(it item.Item) (item.Item, error) {
	repos := []item.Repo{it.Repo}
	if it.Dependency != nil {
		for _, pull := range it.Dependency.Pulls {
			repos = append(repos, pull.Repo)
		}
	}
	for _, old := range repos {
		present, err := q.records.Repo(q.tx, old.ID)
		if err != nil {
			return it, err
		}
		if present.ID != 0 {
			it = it.WithRepo(present.Repo)
		}
	}
	return it, nil
}

// itemFacts gathers what was decided about an item, and what came of that in the chat.
func itemFacts(rec records.Record, mutedUntil, now time.Time) card.ItemFacts {
	need := rec.Need(now)
	state := CardStateOf(rec, now)
	pending := pendingRender(rec)
	facts := card.ItemFacts{
		Status:       rec.Status(now),
		Decision:     rec.Decide(now),
		Turns:        rec.Turns(now),
		Silent:       need.Silent,
		Urgent:       need.Urgent,
		HasCard:      rec.Card.ID != 0,
		NeedsCard:    rec.NeedsCard(now),
		IsShown:      state == CardShown,
		LastCard:     lastCardSent(rec.History),
		Obstacle:     obstacleOf(state, pending),
		PendingSince: pending.Since,
		PendingError: pending.Error,
		NoticeDue:    ifAfter(rec.Card.NoticeDue, now),
	}
	// A sound from before the newest card belongs to an older one.
	if facts.LastCard == nil || !rec.Card.Sounded.Before(facts.LastCard.At) {
		facts.LastSound = rec.Card.Sounded
	}
	if facts.Status == item.StatusLater {
		facts.ReturnsAt = rec.Snoozed(now).Until
	}
	if facts.Status == item.StatusOpen {
		facts.MutedUntil = mutedUntil
	}
	return facts
}

// lastCardSent returns the entry of the newest card, or nil if the history no longer has it.
func lastCardSent(history []item.HistoryEntry) *item.HistoryEntry {
	for _, entry := range slices.Backward(history) {
		if entry.Event == item.HistoryCard || entry.Event == item.HistorySilentCard {
			return &entry
		}
	}
	return nil
}

// ifAfter returns t if it is after now, and otherwise the zero time.
func ifAfter(t, now time.Time) time.Time {
	if t.After(now) {
		return t
	}
	return time.Time{}
}
