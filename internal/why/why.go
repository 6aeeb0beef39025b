// Package why answers "pager why" and /why: what arrived about something on GitHub, what
// was decided, and what happened in the chat. It only reads the records.
package why

import (
	"fmt"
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
	// Route and Confidential say where the story may be told. See [item.Routing].
	// Confidential goes by what is known of each repository now.
	Route        int64 `json:"-"`
	Confidential bool  `json:"-"`

	kind item.Kind
}

// An Event is a line of an item's history.
type Event struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// An inquiry answers one question from one snapshot of the records.
type inquiry struct {
	records *records.Records
	tx      *store.Tx
	policy  item.Policy
	now     time.Time
}

// Explain tells what arrived about the thing at an address on GitHub, what was
// decided, and what happened in the chat. It returns at least one story, or an error.
func Explain(r *records.Records, tx *store.Tx, policy item.Policy, text string) ([]Story, error) {
	q := inquiry{records: r, tx: tx, policy: policy, now: time.Now()}
	readings := parseAddress(text)
	if len(readings) == 0 {
		return nil, ErrAddress
	}
	for _, a := range readings {
		stories, err := q.tell(a)
		if err != nil || len(stories) > 0 {
			return stories, err
		}
	}
	return []Story{remark(fmt.Sprintf("Nothing has arrived from %s. Check that github.repos names it, or that it has a webhook to pager, "+
		"and what that hook's Recent Deliveries page says.", readings[0].repo), false)}, nil
}

// remark returns a story about no one item.
func remark(verdict string, confidential bool) Story {
	return Story{Verdict: verdict, Trail: []Event{}, Confidential: confidential}
}

// tell returns no story if the address names a repository that pager has not heard of.
func (q inquiry) tell(a address) ([]Story, error) {
	switch {
	case a.page == itemPage:
		return q.storiesOr(remark("pager has no such item. Settled items are forgotten after 30 days.", false), item.ID(a.key))
	case a.repo == "":
		return q.storiesOr(remark("pager has no vulnerability report with this id. For an alert that cites it, give the alert's address.", true),
			item.AdvisoryID(a.key))
	}
	repos, err := q.reposNamed(a.repo)
	if err != nil {
		return nil, err
	}
	var all []Story
	for _, repo := range repos {
		stories, err := q.tellIn(repo, a)
		if err != nil {
			return nil, err
		}
		all = append(all, stories...)
	}
	return all, nil
}

// reposNamed also takes a name without its owner, as topics have it.
func (q inquiry) reposNamed(name string) ([]records.Repo, error) {
	if !strings.Contains(name, "/") {
		return q.records.ReposCalled(q.tx, name)
	}
	repo, err := q.records.RepoNamed(q.tx, name)
	if err != nil || repo.ID == 0 {
		return nil, err
	}
	return []records.Repo{repo}, nil
}

func (q inquiry) tellIn(repo records.Repo, a address) ([]Story, error) {
	if !repo.Watched(q.policy) {
		return []Story{remark(fmt.Sprintf("pager leaves %s alone, because github.repos does not name it.", repo.Name), repo.Private)}, nil
	}
	if a.page == repoPage {
		story, err := q.repoStory(repo)
		return []Story{story}, err
	}
	ids, err := q.find(repo.ID, a)
	if err != nil {
		return nil, err
	}
	// Even the lack of alerts is not for a public chat, or a refusal would give them away.
	security := a.page == alertsPage || a.page == advisoryPage
	nothing := remark(fmt.Sprintf("pager knows %s, but has nothing on this. %s", repo.Name, a.page.hint()), repo.Private || security)
	stories, err := q.storiesOr(nothing, ids...)
	for i, story := range stories {
		if a.page == runPage && story.kind == item.KindPull {
			stories[i].Verdict = "This is a fork's run, which counts towards its pull request's card. " + story.Verdict
		}
	}
	return stories, err
}

// hint says why pager may have nothing on a page.
func (p page) hint() string {
	const hook = "Check that the hook sends this kind of event, or wait for the next poll. "
	switch p {
	case runPage, jobPage, commitPage:
		return hook + "A run is forgotten once a newer one has taken its place. For a fork's run, ask about its pull request."
	case workflowPage:
		return "No workflow is waiting for anyone. For one that stayed quiet, give the address of its newest run."
	case deploymentsPage:
		return "No deployment is waiting for anyone. For one that has ended, give the address of its run."
	default:
		return hook + "Settled items are forgotten after 30 days."
	}
}

// repoStory says what is known of a repository. It leaves out security matters,
// so that it can be told wherever the repository's name can.
func (q inquiry) repoStory(repo records.Repo) (Story, error) {
	waiting, err := q.records.Unsettled(q.tx, repo.ID)
	var open, aside int
	for _, rec := range waiting {
		switch status := rec.Status(q.now); {
		case rec.Kind.IsSecret() || status == item.StatusSettled:
		case status == item.StatusOpen:
			open++
		default:
			aside++
		}
	}
	verdict := fmt.Sprintf("pager watches %s. Security matters apart, its items are: %d open, %d put aside.", repo.Name, open, aside)
	if repo.Delivered.IsZero() {
		verdict += " No webhook is known to be arriving from it."
	} else {
		verdict += " A webhook last arrived within an hour of " + q.clock(repo.Delivered) + "."
	}
	if repo.MutedUntil.After(q.now) {
		verdict += " It is muted until " + q.clock(repo.MutedUntil) + "."
	}
	story := remark(verdict, repo.Private)
	story.Title, story.URL = repo.Name, repo.URL
	return story, err
}

// storiesOr returns the stories of those items that exist, or else none.
func (q inquiry) storiesOr(none Story, ids ...item.ID) ([]Story, error) {
	var all []Story
	for _, id := range ids {
		stories, err := q.stories(id)
		if err != nil {
			return nil, err
		}
		all = append(all, stories...)
	}
	if len(all) == 0 {
		return []Story{none}, nil
	}
	return all, nil
}

// stories returns an item's story, and then those of the updates whose cards stand for it.
func (q inquiry) stories(id item.ID) ([]Story, error) {
	rec, err := q.records.Get(q.tx, id)
	if rec.Damaged {
		story := remark("Its record is damaged.", true) // it cannot say that it is public
		story.Item = id
		return []Story{story}, nil
	}
	if err != nil || rec.ID == "" {
		return nil, err
	}
	story, err := q.story(rec)
	if err != nil {
		return nil, err
	}
	updates, err := q.updatesOf(rec)
	if err != nil {
		return nil, err
	}
	if len(updates) > 0 {
		story.Verdict += " It belongs on the card of its dependency update."
	}
	all := []Story{story}
	for _, update := range updates {
		stories, err := q.stories(update)
		if err != nil {
			return nil, err
		}
		all = append(all, stories...)
	}
	return all, nil
}

func (q inquiry) story(rec records.Record) (Story, error) {
	repo, err := q.records.Repo(q.tx, rec.Repo.ID)
	if err != nil {
		return Story{}, err
	}
	rec.Item, err = q.present(rec.Item)
	if err != nil {
		return Story{}, err
	}
	history := []Event{}
	for _, entry := range rec.History {
		history = append(history, Event{At: entry.At, Text: card.HistoryEntry(entry)})
	}
	summary := card.Summarize(rec.Item)
	return Story{
		Item: rec.ID, Where: summary.Where(), Title: summary.Title, URL: summary.URL,
		Verdict: q.verdict(rec, repo), Trail: history,
		Route: rec.Routing.Chat, Confidential: rec.Confidential(), kind: rec.Kind,
	}, nil
}

// present returns the item with the present name and privacy of each of its repositories.
func (q inquiry) present(it item.Item) (item.Item, error) {
	seen := []item.Repo{it.Repo}
	if it.Dependency != nil {
		for _, bump := range it.Dependency.Pulls {
			seen = append(seen, bump.Repo)
		}
	}
	for _, old := range seen {
		known, err := q.records.Repo(q.tx, old.ID)
		if err != nil {
			return it, err
		}
		if known.ID != 0 {
			it = it.WithRepo(known.Repo)
		}
	}
	return it, nil
}
