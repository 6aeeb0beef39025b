package health

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"
)

// A Heartbeat tells a dead man's switch that pager is well: it fetches a URL after each
// complete run of the schedule, while pager is healthy.
type Heartbeat struct {
	url     string
	client  *http.Client
	log     *slog.Logger
	created time.Time
	runs    chan time.Time
}

// NewHeartbeat returns a heartbeat to a URL, which it never logs. With an empty URL it does nothing.
func NewHeartbeat(url string, transport http.RoundTripper, log *slog.Logger) *Heartbeat {
	return &Heartbeat{
		url:     url,
		client:  &http.Client{Transport: transport, Timeout: 20 * time.Second},
		log:     log,
		created: time.Now(),
		runs:    make(chan time.Time, 1),
	}
}

// RunEnded is called after each run, complete or not, with the end of the last complete
// one. It never blocks, so a switch that hangs cannot hold up the schedule.
func (h *Heartbeat) RunEnded(lastComplete time.Time) {
	select {
	case h.runs <- lastComplete:
	default:
	}
}

// Run sends heartbeats until ctx ends.
func (h *Heartbeat) Run(ctx context.Context, report func() Report) {
	if h.url == "" {
		return
	}
	var previous time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case lastComplete := <-h.runs:
			isNew := lastComplete.After(previous) && !lastComplete.Before(h.created)
			if !isNew {
				continue // the run failed, so the time is an earlier run's
			}
			previous = lastComplete
		}
		if !report().OK {
			continue
		}
		if err := h.send(ctx); err != nil && ctx.Err() == nil {
			h.log.Warn("The heartbeat could not be sent", "error", withoutURL(err))
		}
	}
}

func (h *Heartbeat) send(ctx context.Context) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, h.url, nil)
	if err != nil {
		return err
	}
	res, err := h.client.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("it was answered with %d", res.StatusCode)
	}
	return nil
}

func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
