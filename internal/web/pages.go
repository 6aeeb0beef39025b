package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/schedule"
)

const pageSize = 50

type healthPage struct {
	health.Report
	Runs []schedule.Outcome
}

func (s *server) healthPage(*http.Request) (healthPage, error) {
	return healthPage{Report: s.dashboard.Report(), Runs: s.dashboard.Schedule().History}, nil
}

type itemsPage struct {
	Later  bool // the list is of snoozed items
	Items  []Item
	Hidden int    // see [API.HiddenCount]
	Next   string // the next page's URL, or ""
}

func (s *server) itemsPage(r *http.Request) (itemsPage, error) {
	later := r.FormValue("show") == "later"
	listed, err := s.dashboard.Records.ListItems(later, r.FormValue("after"), pageSize)
	if err != nil {
		return itemsPage{}, err
	}
	page := itemsPage{Later: later, Next: nextPage(r, listed.Next)}
	for _, rec := range listed.Records {
		if s.dashboard.shows(rec.Item) {
			page.Items = append(page.Items, newItem(rec, time.Now()))
		}
	}
	page.Hidden, err = s.dashboard.HiddenCount()
	return page, err
}

type runsPage struct {
	flow.Query
	Statuses []flow.Status
	Runs     []flow.Summary
	Next     string
}

func (s *server) runsPage(r *http.Request) (runsPage, error) {
	query, err := runQuery(r, pageSize+1) // one more shows whether there is a next page
	if err != nil {
		return runsPage{}, err
	}
	runs, err := s.dashboard.Engine.Runs(query)
	if err != nil {
		return runsPage{}, err
	}
	page := runsPage{Query: query, Statuses: flow.Statuses(), Runs: runs}
	if len(runs) > pageSize {
		page.Runs = runs[:pageSize]
		page.Next = nextPage(r, runs[pageSize-1].ID)
	}
	return page, nil
}

// nextPage returns the relative URL of the same list from a cursor on. Without a
// cursor it returns "".
func nextPage(r *http.Request, cursor string) string {
	if cursor == "" {
		return ""
	}
	query := r.URL.Query()
	query.Set("after", cursor)
	return (&url.URL{Path: strings.TrimPrefix(r.URL.Path, "/"), RawQuery: query.Encode()}).String()
}
