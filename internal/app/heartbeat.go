package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/pager/pager/internal/config"
)

// A heartbeat tells a dead man's switch that pager is well.
type heartbeat struct {
	url    config.Secret
	client *http.Client
	runs   chan time.Time // when the last complete run ended, after each run
}

func newHeartbeat(url config.Secret, transport http.RoundTripper) *heartbeat {
	return &heartbeat{url, &http.Client{Transport: transport, Timeout: 20 * time.Second}, make(chan time.Time, 1)}
}

// ran never blocks, so a switch that hangs cannot hold up the schedule.
func (h *heartbeat) ran(completed time.Time) {
	select {
	case h.runs <- completed:
	default:
	}
}

// beat fetches the URL after each complete run while pager is healthy, until ctx ends.
func (p *Pager) beat(ctx context.Context) {
	if p.heartbeat.url == "" {
		return
	}
	for last := p.started; ; {
		select {
		case <-ctx.Done():
			return
		case completed := <-p.heartbeat.runs:
			if completed.Before(last) { // this run failed, and the time is an earlier one's
				continue
			}
			last = completed.Add(time.Nanosecond)
		}
		if !p.report().OK {
			continue
		}
		err := p.heartbeat.fetch(ctx)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // without the URL, which is a secret
		}
		if err != nil && ctx.Err() == nil {
			p.log.Warn("The heartbeat could not be sent", "error", err)
		}
	}
}

func (h *heartbeat) fetch(ctx context.Context) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, h.url.Reveal(), nil)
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
