package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
)

// requestTimeout leaves time for a standby to take over from a leader that has gone silent.
const requestTimeout = 15 * time.Second

var errBadRequest = errors.New("bad request")

// routes is the API. It is the same on the leader and on a standby.
func (s *shop) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("PUT /orders/{id}", serveJSON(s.place))
	mux.Handle("GET /orders/{id}", serveJSON(s.show))
	mux.Handle("POST /orders/{id}/decision", serveJSON(s.decide))
	mux.Handle("GET /leads", serveJSON(func(*http.Request) (bool, error) {
		_, leads := s.db.Leading()
		return leads, nil
	}))
	return http.TimeoutHandler(http.MaxBytesHandler(mux, 1<<20), requestTimeout, "no answer in time: send the request again")
}

// A Report is how far an order has come.
type Report struct {
	Status  flow.Status     `json:"status"`
	Outcome json.RawMessage `json:"outcome,omitempty"`
	Error   *flow.Failure   `json:"error,omitempty"`
}

// place starts an order. The request can be repeated, since one id makes one run.
func (s *shop) place(r *http.Request) (Report, error) {
	var order Order
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		return Report{}, fmt.Errorf("%w: %w", errBadRequest, err)
	}
	order.ID = r.PathValue("id")
	if err := order.check(); err != nil {
		return Report{}, fmt.Errorf("%w: %w", errBadRequest, err)
	}
	if _, err := s.orders.Start(r.Context(), order, flow.ID(order.ID)); err != nil {
		return Report{}, err
	}
	return s.show(r)
}

func (o Order) check() error {
	const mostCents = 10_000_000
	if len(o.ID) > flow.MaxKey || o.Card == "" || len(o.Items) == 0 || len(o.Items) > 100 {
		return errors.New("an order needs a short id, a card and 1 to 100 items")
	}
	for _, item := range o.Items {
		if item.Cents < 1 || item.Cents > mostCents {
			return fmt.Errorf("an item costs from 1 to %d cents", mostCents)
		}
	}
	return nil
}

func (s *shop) show(r *http.Request) (Report, error) {
	runs, err := s.engine.Runs(flow.Query{Flow: s.orders.Name(), Key: r.PathValue("id"), Limit: 1})
	if err != nil {
		return Report{}, err
	}
	if len(runs) == 0 {
		return Report{}, flow.ErrNotFound
	}
	run, err := s.engine.Inspect(runs[0].ID)
	return Report{Status: run.Status, Outcome: run.Output, Error: run.Error}, err
}

// decide approves or rejects an order. The first decision counts, even if it comes before
// the order has reached its wait.
func (s *shop) decide(r *http.Request) (Report, error) {
	var decision Decision
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields() // or a misspelt approval would reject the order
	if err := decoder.Decode(&decision); err != nil {
		return Report{}, fmt.Errorf("%w: %w", errBadRequest, err)
	}
	if _, err := s.show(r); err != nil {
		return Report{}, err
	}
	if err := decided.Emit(r.Context(), s.engine, r.PathValue("id"), decision); err != nil {
		return Report{}, err
	}
	return s.show(r)
}

func serveJSON[T any](handle func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := handle(r)
		switch {
		case errors.Is(err, errBadRequest):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case errors.Is(err, flow.ErrNotFound):
			http.Error(w, "no such order", http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer) // fails only if the client has gone
		}
	})
}
