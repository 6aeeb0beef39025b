// Package web serves pager's owner: the [Dashboard] for a browser, and the [API]
// that the command line calls. Both need the admin token. The dashboard's
// templates are in assets/.
//
// The package promises no stable API.
package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/bearer"
	"github.com/pager/pager/internal/oncall"
	"github.com/pager/pager/internal/search"
	"github.com/pager/pager/internal/why"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// An API answers from the records and the engine. It makes no outside call.
type API struct {
	Records *records.Records
	Engine  *flow.Engine
	Policy  func() item.Policy
}

// Handler serves /api/ to requests that have the bearer token.
func (api API) Handler(token string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/items", serveJSON(func(*http.Request) ([]Item, error) { return api.Items() }))
	mux.Handle("GET /api/items/hidden", serveJSON(func(*http.Request) (int, error) { return api.HiddenCount() }))
	mux.Handle("GET /api/repos", serveJSON(func(*http.Request) ([]records.Repo, error) {
		return api.Records.ExistingWatchedRepos(api.Policy())
	}))
	mux.Handle("GET /api/why", serveJSON(api.why))
	mux.Handle("GET /api/audit", serveJSON(func(r *http.Request) ([]AuditLine, error) { return api.Audit(limitParam(r)) }))
	mux.Handle("GET /api/oncall", serveJSON(func(*http.Request) (oncall.Status, error) { return api.OnCall() }))
	mux.Handle("GET /api/runs", serveJSON(api.runs))
	mux.Handle("GET /api/runs/{id}", serveJSON(api.run))
	mux.Handle("POST /api/runs/{id}/stop", serveJSON(api.changeRun(api.Engine.Stop)))
	mux.Handle("POST /api/runs/{id}/retry", serveJSON(api.changeRun(api.retry)))
	return bearer.Require("admin", token, mux)
}

// serveJSON serves what fn returns as JSON, or its error as text.
func serveJSON[T any](fn func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, err := fn(r)
		if err != nil {
			http.Error(w, err.Error(), statusOf(err))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(v) // it fails only if the client has gone
	}
}

// errBadRequest marks a mistake in a request's parameters.
var errBadRequest = errors.New("bad request")

func statusOf(err error) int {
	switch {
	case errors.Is(err, flow.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, why.ErrAddress), errors.Is(err, search.ErrCursor), errors.Is(err, errBadRequest):
		return http.StatusBadRequest
	case errors.Is(err, flow.ErrEnded), errors.Is(err, flow.ErrCannotRetry):
		return http.StatusConflict
	default:
		return http.StatusInternalServerError
	}
}

func (api API) why(r *http.Request) ([]why.Story, error) {
	return records.Read(api.Records, func(tx *store.Tx) ([]why.Story, error) {
		return why.Explain(api.Records, tx, api.Policy(), r.FormValue("about"), api.shows)
	})
}

func (api API) runs(r *http.Request) ([]flow.Summary, error) {
	q, err := runQuery(r, limitParam(r))
	if err != nil {
		return nil, err
	}
	return api.listRuns(q)
}

// runQuery reads the filters for a list of runs from a request.
func runQuery(r *http.Request, limit int) (flow.Query, error) {
	field := func(name string) string { return strings.TrimSpace(r.FormValue(name)) }
	q := flow.Query{Flow: field("flow"), Key: field("key"), Status: flow.Status(field("status")), After: field("after"), Limit: limit}
	if q.Status != "" && !slices.Contains(flow.Statuses(), q.Status) {
		return q, fmt.Errorf("%w: the status must be one of %s", errBadRequest, flow.Statuses())
	}
	return q, nil
}

func (api API) run(r *http.Request) (flow.Detail, error) {
	run, err := api.Engine.Inspect(r.PathValue("id"))
	return api.withoutPersonalData(run), err
}

// changeRun returns a handler that changes a run, and answers with the run
// as it is after the change.
func (api API) changeRun(change func(id string) error) func(*http.Request) (flow.Detail, error) {
	return func(r *http.Request) (flow.Detail, error) {
		if err := change(r.PathValue("id")); err != nil {
			return flow.Detail{}, err
		}
		return api.run(r)
	}
}

// limitParam returns how many entries a request asks for: 100 unless it says.
func limitParam(r *http.Request) int {
	if n, _ := strconv.Atoi(r.FormValue("limit")); n > 0 {
		return n
	}
	return 100
}
