// Package web serves the API that the command line calls.
package web

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/intake"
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
	mux.Handle("GET /api/items", answer(func(*http.Request) ([]Item, error) { return api.Items() }))
	mux.Handle("GET /api/why", answer(api.why))
	mux.Handle("GET /api/audit", answer(api.audit))
	mux.Handle("GET /api/runs", answer(api.runs))
	mux.Handle("GET /api/runs/{id}", answer(api.run))
	mux.Handle("POST /api/runs/{id}/stop", answer(api.after(api.Engine.Stop)))
	mux.Handle("POST /api/runs/{id}/retry", answer(api.after(api.Engine.Retry)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if token == "" || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the admin token is missing or wrong", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// answer serves what fn returns as JSON, or its error as text.
func answer[T any](fn func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, err := fn(r)
		if err != nil {
			http.Error(w, err.Error(), statusOf(err, r))
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(v) // the client has gone
	}
}

func statusOf(err error, r *http.Request) int {
	switch {
	case errors.Is(err, flow.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, intake.ErrAddress):
		return http.StatusBadRequest
	case r.Method == http.MethodPost:
		return http.StatusConflict
	default:
		return http.StatusInternalServerError
	}
}

func (api API) why(r *http.Request) ([]intake.Story, error) {
	return records.Read(api.Records, func(tx *store.Tx) ([]intake.Story, error) {
		return intake.Why(api.Records, tx, api.Policy(), r.FormValue("about"))
	})
}

func (api API) audit(r *http.Request) ([]records.Entry, error) {
	entries, err := api.Records.AuditLog(limit(r))
	return append([]records.Entry{}, entries...), err
}

func (api API) runs(r *http.Request) ([]flow.Summary, error) {
	runs, err := api.Engine.Runs(flow.Query{
		Flow: r.FormValue("flow"), Key: r.FormValue("key"), Status: flow.Status(r.FormValue("status")),
		After: r.FormValue("after"), Limit: limit(r),
	})
	return append([]flow.Summary{}, runs...), err
}

func (api API) run(r *http.Request) (flow.Detail, error) {
	return api.Engine.Inspect(r.PathValue("id"))
}

// after answers with a run as it is once something has been done to it.
func (api API) after(do func(id string) error) func(*http.Request) (flow.Detail, error) {
	return func(r *http.Request) (flow.Detail, error) {
		if err := do(r.PathValue("id")); err != nil {
			return flow.Detail{}, err
		}
		return api.run(r)
	}
}

func limit(r *http.Request) int {
	if n, _ := strconv.Atoi(r.FormValue("limit")); n > 0 {
		return n
	}
	return 100
}
