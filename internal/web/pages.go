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

func (s *site) health(*http.Request) (healthPage, error) {
	return healthPage{s.Report(), s.Schedule().History}, nil
}

type itemsPage struct {
	Later bool
	Items []Item
	Next  string
}

func (s *site) items(r *http.Request) (itemsPage, error) {
	later := r.FormValue("show") == "later"
	listed, err := s.Records.ListItems(later, r.FormValue("after"), pageSize)
	page := itemsPage{Later: later, Next: nextPage(r, listed.Next)}
	for _, rec := range listed.Records {
		page.Items = append(page.Items, describe(rec, time.Now()))
	}
	return page, err
}

type runsPage struct {
	flow.Query
	Statuses []flow.Status
	Runs     []flow.Summary
	Next     string
}

func (s *site) runList(r *http.Request) (page runsPage, err error) {
	page.Statuses = flow.Statuses()
	if page.Query, err = runQuery(r, pageSize+1); err != nil {
		return page, err
	}
	if page.Runs, err = s.Engine.Runs(page.Query); len(page.Runs) > pageSize {
		page.Runs, page.Next = page.Runs[:pageSize], nextPage(r, page.Runs[pageSize-1].ID)
	}
	return page, err
}

// nextPage returns the address of the same list from a cursor on, or "" for none.
func nextPage(r *http.Request, cursor string) string {
	if cursor == "" {
		return ""
	}
	query := r.URL.Query()
	query.Set("after", cursor)
	return (&url.URL{Path: strings.TrimPrefix(r.URL.Path, "/"), RawQuery: query.Encode()}).String()
}
