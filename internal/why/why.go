// Package why answers "pager why" and /why: what arrived about something on GitHub, what
// was decided, and what happened in the chat. It only reads the records.
//
// [Explain] reads the question as an address (address.go), finds the items that it may
// mean (find.go), and gathers the facts about each (item.go). Package card has the sentences.
//
// The package promises no stable API.
package why

import (
	"strings"
	"time"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// A Story says why something did or did not page.
type Story struct {
	Item    item.ID `json:"item,omitempty"`  // empty if it is about no one item
	Where   string  `json:"where,omitempty"` // as in "acme/shop#12"
	Title   string  `json:"title,omitempty"`
	URL     string  `json:"url,omitempty"`
	Verdict string  `json:"verdict"` // what was decided, and what came of it
	Trail   []Event `json:"trail"`
	Dropped int     `json:"dropped,omitempty"` // how many older lines the trail lacks

	// These two say in which chats the story may be told.
	Route        int64 `json:"-"` // the item's chat, as in [item.Routing]
	Confidential bool  `json:"-"` // judged by the privacy that each repository has now

	kind item.Kind
}

// A query answers one question from one snapshot of the records.
type query struct {
	records *records.Records
	tx      *store.Tx
	policy  item.Policy
	sees    func(item.Item) bool // see [Explain]
	now     time.Time
}

// Explain tells what arrived about the thing at an address on GitHub, what was
// decided, and what happened in the chat. It returns at least one story, or an error.
// It answers as if there were no item for which sees is false, such as another person's own.
func Explain(r *records.Records, tx *store.Tx, policy item.Policy, text string, sees func(item.Item) bool) ([]Story, error) {
	q := query{records: r, tx: tx, policy: policy, sees: sees, now: time.Now()}
	addresses := parseAddress(text)
	if len(addresses) == 0 {
		return nil, ErrAddress
	}
	for _, a := range addresses {
		stories, err := q.storiesAt(a)
		if err != nil || len(stories) > 0 {
			return stories, err
		}
	}
	return []Story{storyWithoutItem(card.WhyUnknownRepo(addresses[0].repo), false)}, nil
}

func storyWithoutItem(text string, confidential bool) Story {
	return Story{Verdict: text, Trail: []Event{}, Confidential: confidential}
}

// storiesAt returns the stories about an address. It returns none only if the address
// names a repository that pager has not heard of.
func (q query) storiesAt(a address) ([]Story, error) {
	if a.kind == itemPage {
		return q.storiesOr(storyWithoutItem(card.WhyNoItem, false), item.ID(a.key))
	}
	if a.repo == "" {
		return q.storiesOr(storyWithoutItem(card.WhyNoAdvisory, true), item.AdvisoryID(a.key))
	}
	owned, err := q.findOwned(a)
	if err != nil {
		return nil, err
	}
	if len(owned) > 0 {
		return q.storiesOf(owned...)
	}
	repos, err := q.reposNamed(a.repo)
	if err != nil {
		return nil, err
	}
	var all []Story
	for _, repo := range repos {
		stories, err := q.storiesIn(repo, a)
		if err != nil {
			return nil, err
		}
		all = append(all, stories...)
	}
	return all, nil
}

// reposNamed returns the repository called "owner/name". A topic's name leaves out the
// owner, so it also takes a bare name, which several repositories may have.
func (q query) reposNamed(name string) ([]records.Repo, error) {
	if !strings.Contains(name, "/") {
		return q.records.ReposCalled(q.tx, name)
	}
	repo, err := q.records.RepoNamed(q.tx, name)
	if err != nil || repo.ID == 0 {
		return nil, err
	}
	return []records.Repo{repo}, nil
}

// storiesIn returns at least one story about an address in a repository.
func (q query) storiesIn(repo records.Repo, a address) ([]Story, error) {
	if repo.IsForeign(q.policy) {
		return []Story{storyWithoutItem(card.WhyNoRole(repo.Name), repo.Private)}, nil
	}
	if !repo.Watched(q.policy) {
		return []Story{storyWithoutItem(card.WhyUnwatchedRepo(repo.Name), repo.Private)}, nil
	}
	unreadable, err := q.records.Unreadable(q.tx, repo.ID, repo.Name)
	if err != nil {
		return nil, err
	}
	lostParts := unreadable.Parts(func(records.Loss) bool { return true })
	if a.kind == repoPage {
		story, err := q.repoStory(repo)
		story.Verdict = card.WhyUnreadable(story.Verdict, lostParts)
		return []Story{story}, err
	}
	ids, err := q.find(repo.ID, a)
	if err != nil {
		return nil, err
	}
	// "There are no alerts" is confidential too. Otherwise a public chat could tell from
	// a refused answer that there are some.
	aboutSecurity := a.kind == alertsPage || a.kind == advisoryPage
	nothingFound := storyWithoutItem(card.WhyNothingFound(repo.Name, a.kind.hint()), repo.Private || aboutSecurity)
	nothingFound.Verdict = card.WhyUnreadable(nothingFound.Verdict, lostParts)
	stories, err := q.storiesOr(nothingFound, ids...)
	for i, story := range stories {
		if a.kind == runPage && story.kind == item.KindPull {
			stories[i].Verdict = card.WhyForkRun(story.Verdict)
		}
	}
	return stories, err
}

func (k pageKind) hint() card.Hint {
	switch k {
	case runPage, jobPage, commitPage:
		return card.RunHint
	case workflowPage:
		return card.WorkflowHint
	case deploymentsPage:
		return card.DeploymentHint
	default:
		return card.GeneralHint
	}
}

// repoStory says what is known of a repository. It leaves out security matters,
// so that it can be told wherever the repository's name can.
func (q query) repoStory(repo records.Repo) (Story, error) {
	unsettled, err := q.records.Unsettled(q.tx, repo.ID)
	if err != nil {
		return Story{}, err
	}
	mutedUntil, err := q.records.MutedUntil(q.tx, repo.Repo, item.Owner{}, q.now)
	if err != nil {
		return Story{}, err
	}
	facts := card.RepoFacts{Name: repo.Name, LastWebhook: repo.Delivered, MutedUntil: mutedUntil}
	for _, rec := range unsettled {
		status := rec.Status(q.now)
		if rec.Kind.IsSecret() || status == item.StatusSettled {
			continue
		}
		if status == item.StatusOpen {
			facts.Open++
		} else {
			facts.Snoozed++
		}
	}
	story := storyWithoutItem(card.WhyRepo(facts, q.policy), repo.Private)
	story.Title = repo.Name
	story.URL = repo.URL
	return story, nil
}

// storiesOr returns the stories of those items that exist, or fallback if none does.
func (q query) storiesOr(fallback Story, ids ...item.ID) ([]Story, error) {
	stories, err := q.storiesOf(ids...)
	if err == nil && len(stories) == 0 {
		return []Story{fallback}, nil
	}
	return stories, err
}

// storiesOf returns the stories of those items that exist.
func (q query) storiesOf(ids ...item.ID) ([]Story, error) {
	var all []Story
	for _, id := range ids {
		stories, err := q.itemStories(id)
		if err != nil {
			return nil, err
		}
		all = append(all, stories...)
	}
	return all, nil
}
