package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/pager/pager/internal/why"
)

type whyPage struct {
	About   string // what was asked about
	Mistake string // why that is no address, if it is none
	Stories []why.Story
	List    string // the URL of the list that the reader came from
}

// serveWhy serves the form that asks for an address, and below it the answer.
func (s *server) serveWhy(w http.ResponseWriter, r *http.Request) {
	listQuery, _ := url.ParseQuery(r.FormValue("list")) // what does not parse is left out
	page := whyPage{About: strings.TrimSpace(r.FormValue("about")), List: itemsURL(listQuery)}
	var err error
	if page.About != "" {
		page.Stories, err = s.dashboard.why(r)
	}
	switch {
	case errors.Is(err, why.ErrAddress):
		page.Mistake = err.Error()
		s.render(w, r, http.StatusBadRequest, "why", page)
	case err != nil:
		s.renderError(w, r, err)
	default:
		s.render(w, r, http.StatusOK, "why", page)
	}
}
