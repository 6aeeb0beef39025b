package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/search"
	"github.com/pager/pager/item"
)

// indexWait is how long the list waits for the index to catch up.
const indexWait = time.Second

// anyonesTurn is the value of the person filter for anyone's turn. No login can be that.
const anyonesTurn = "*"

// An itemFilter is the form above the list of items.
type itemFilter struct {
	Later                    bool
	Text, Person, Repo, Kind string
}

func readItemFilter(form url.Values) itemFilter {
	field := func(name string) string { return config.Trim(form.Get(name)) }
	filter := itemFilter{
		Later:  field("show") == "later",
		Text:   field("q"),
		Person: strings.ToLower(strings.TrimPrefix(field("person"), "@")),
		Repo:   field("repo"),
		Kind:   strings.ToLower(field("kind")),
	}
	if repo, err := config.ParseRepoOrOwner(filter.Repo); err == nil { // it may be a pasted URL
		filter.Repo = repo
	}
	return filter
}

// IsSet reports whether the filter may leave out an item.
func (f itemFilter) IsSet() bool { return f != itemFilter{Later: f.Later} }

// URL returns the relative URL of the filter's list, with one parameter changed.
func (f itemFilter) URL(name, value string) string {
	query := url.Values{"q": {f.Text}, "person": {f.Person}, "repo": {f.Repo}, "kind": {f.Kind}}
	if f.Later {
		query.Set("show", "later")
	}
	query.Set(name, value)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return itemsURL(query)
}

func itemsURL(query url.Values) string {
	return (&url.URL{Path: "items", RawQuery: query.Encode()}).String()
}

func (f itemFilter) query() (search.Query, error) {
	q := search.Query{Later: f.Later, Text: f.Text, Repo: f.Repo, Kind: item.Kind(f.Kind), Limit: pageSize}
	if q.Kind != "" && !slices.Contains(listedKinds(), q.Kind) {
		return q, fmt.Errorf("%w: the kind must be one of %s", errBadRequest, listedKinds())
	}
	if f.Person == anyonesTurn {
		q.People = []string{item.Anyone}
	} else if f.Person != "" {
		q.People = []string{f.Person}
	}
	return q, nil
}

func listedKinds() []item.Kind {
	return slices.DeleteFunc(item.Kinds(), func(kind item.Kind) bool { return kind == item.KindStorm })
}

type itemsPage struct {
	Filter itemFilter
	People []string // the choices of the person filter
	Kinds  []item.Kind

	Found  search.Page
	Items  []Item
	Hidden int    // how many are left out because they are one person's own
	Behind bool   // the index lacks some changes
	Query  string // of this page's URL, for the way back from an item's history
}

func (s *server) itemsPage(r *http.Request) (itemsPage, error) {
	form := r.URL.Query()
	page := itemsPage{Filter: readItemFilter(form), Kinds: listedKinds(), Query: form.Encode()}
	page.People = peopleToChoose(s.dashboard.Policy().Team, page.Filter.Person)
	query, err := page.Filter.query()
	if err != nil {
		return page, err
	}
	shown, hidden := s.dashboard.owners()
	query.Owners = shown
	query.After = form.Get("after")
	query.Before = form.Get("before")

	// The list is served even if the index cannot be written, as on a full disk.
	ctx, cancel := context.WithTimeout(r.Context(), indexWait)
	defer cancel()
	page.Behind = s.dashboard.Search.CatchUp(ctx) != nil

	page.Found, err = s.dashboard.Search.Find(query)
	if err != nil {
		return page, err
	}
	for _, rec := range page.Found.Records {
		page.Items = append(page.Items, newItem(rec, time.Now()))
	}
	page.Hidden, err = s.dashboard.Search.Count(hidden)
	return page, err
}

// peopleToChoose returns the team's logins, and the chosen one even if it has left the team.
func peopleToChoose(team item.Team, chosen string) []string {
	logins := []string{chosen}
	for _, person := range team {
		logins = append(logins, strings.ToLower(person.GitHub))
	}
	slices.Sort(logins)
	return slices.DeleteFunc(slices.Compact(logins), func(login string) bool { return login == "" || login == anyonesTurn })
}
