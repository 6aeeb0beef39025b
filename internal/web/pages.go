package web

import (
	"fmt"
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
	History []schedule.Outcome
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
	listed, err := s.Records.Page(later, r.FormValue("after"), pageSize)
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

// runPage shows a run, and takes the presses of its buttons.
func (s *site) runPage() http.HandlerFunc {
	show := view(s, "run", s.run)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			show(w, r)
		} else if err := s.change(r.PathValue("id"), r.PostFormValue("do")); err != nil {
			s.fail(w, r, err)
		} else {
			seeOther(w, r, r.URL.EscapedPath())
		}
	}
}

func (s *site) change(run, how string) error {
	switch how {
	case "stop":
		// A second stop would end the run's clean-up, which a double click must not.
		if now, err := s.Engine.Inspect(run); err != nil || now.Status == flow.Stopping {
			return err
		}
		return s.Engine.Stop(run)
	case "retry":
		return s.Engine.Retry(run)
	default:
		return fmt.Errorf("%w: a run can only be told to stop or retry", errRequest)
	}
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
