package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/pager/pager/internal/backoff"
)

const (
	longPoll  = 30 * time.Second
	pollBatch = 50
	minPause  = 250 * time.Millisecond
	maxPause  = 5 * time.Second
)

// Poll hands updates to handle, one at a time and in order, until ctx ends.
// No failure ends it: it pauses for up to five seconds, or as long as
// a 429 asks, and shows the failure in [Client.Diagnostics].
//
// Telegram serves no polls while a webhook is set. Poll deletes one whose URL
// is among ownWebhooks, and leaves another program's alone.
func (c *Client) Poll(ctx context.Context, handle Handler, ownWebhooks ...string) {
	var offset int64
	timeout := longPoll
	failures := 0
	for {
		start := time.Now()
		nextOffset, err := c.pollOnce(ctx, offset, timeout, handle)
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, ErrConflict) && c.deleteOwnWebhook(ctx, ownWebhooks) {
			c.log.Info("Removed pager's old Telegram webhook, to poll instead")
			err = nil
		}
		if firstFailure := c.monitor.notePoll(err); firstFailure {
			c.log.Warn("Cannot take updates from Telegram; will keep trying", "error", err)
		}

		var pause time.Duration
		if err != nil {
			failures++
			pause = atLeastRetryAfter(err, backoff.Delay(minPause, maxPause, failures))
		} else {
			failures = 0
			if nextOffset == offset { // nothing new came; do not spin if the server answers at once
				pause = minPause - time.Since(start)
			}
		}
		offset = nextOffset
		timeout = pollTimeoutAfter(err)
		if backoff.Sleep(ctx, pause) != nil {
			return
		}
	}
}

// Drain hands handle the updates that are waiting, or else the first that come
// within wait, and confirms them. Unlike [Client.Poll] it ends at a failure.
func (c *Client) Drain(ctx context.Context, wait time.Duration, handle Handler) error {
	offset, err := c.pollOnce(ctx, 0, wait, handle)
	for err == nil && offset != 0 {
		offset, err = c.pollOnce(ctx, offset, 0, handle)
	}
	return err
}

// HasOtherPoller reports whether another program is polling for this bot. It holds a poll
// open for wait, and sees whether Telegram ends it with a conflict. That makes one of the
// other program's polls fail, but confirms no update, so none is lost. If updates are
// waiting, it returns false at once.
func (c *Client) HasOtherPoller(ctx context.Context, wait time.Duration) (bool, error) {
	err := c.callWithin(ctx, wait+callTimeout, "getUpdates", params{"limit": 1, "timeout": int(wait.Seconds())}, nil)
	if errors.Is(err, ErrConflict) {
		return true, nil
	}
	return false, err
}

// atLeastRetryAfter lengthens a pause to what a 429 asks.
func atLeastRetryAfter(err error, pause time.Duration) time.Duration {
	if limit, ok := errors.AsType[*LimitError](err); ok {
		return max(pause, time.Until(limit.Until))
	}
	return pause
}

// pollTimeoutAfter returns how long Telegram may hold the poll that follows err.
// After a failure that is zero, so that recovery shows at once. A conflict is the exception,
// since a short poll succeeds even while the other poller is still there.
func pollTimeoutAfter(err error) time.Duration {
	if err == nil || errors.Is(err, ErrConflict) {
		return longPoll
	}
	return 0
}

// pollOnce confirms the updates below offset, handles the next batch and
// returns the offset to go on with.
//
// Update ids restart at random after a quiet week, and an offset kept from
// before could confirm updates unseen. So the offset follows the last batch
// even downwards, and goes back to zero after an empty batch.
func (c *Client) pollOnce(ctx context.Context, offset int64, wait time.Duration, handle Handler) (int64, error) {
	var batch []json.RawMessage
	p := params{"offset": offset, "limit": pollBatch, "timeout": int(wait.Seconds()), "allowed_updates": updateKinds}
	if err := c.callWithin(ctx, wait+callTimeout, "getUpdates", p, &batch); err != nil {
		return offset, err
	}
	if len(batch) == 0 {
		return 0, nil
	}
	for _, raw := range batch {
		id, err := c.deliver(ctx, raw, handle)
		if err != nil {
			return id, err
		}
		if id > 0 {
			offset = id + 1
		}
		if ctx.Err() != nil {
			break
		}
	}
	return offset, nil
}
