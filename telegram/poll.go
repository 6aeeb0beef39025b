package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

const (
	longPoll   = 30 * time.Second
	pollBatch  = 50
	minPause   = 250 * time.Millisecond
	maxBackoff = 5 * time.Second
)

// Poll hands updates to handle, one at a time and in order, until ctx ends.
// It outlasts every failure: it pauses for up to five seconds, or as long as
// a 429 asks, and shows the failure in [Client.Status].
//
// Telegram serves no polls while a webhook is set; Poll does not delete it.
func (c *Client) Poll(ctx context.Context, handle Handler) {
	var offset int64
	wait, backoff := longPoll, minPause
	for {
		start := time.Now()
		next, err := c.pollOnce(ctx, offset, wait, handle)
		if ctx.Err() != nil {
			return
		}
		if c.monitor.notePoll(err) {
			c.log.Warn("Cannot take updates from Telegram; will keep trying", "error", err)
		}

		var pause time.Duration
		if err != nil {
			pause, backoff = backoff, min(2*backoff, maxBackoff)
		} else if backoff = minPause; next == offset {
			pause = minPause - time.Since(start) // in case the server does not hold polls
		}
		if limit, ok := errors.AsType[*LimitError](err); ok {
			pause = max(pause, time.Until(limit.Until))
		}
		offset, wait = next, waitAfter(err)
		if sleep(ctx, pause) != nil {
			return
		}
	}
}

// waitAfter returns how long Telegram may hold the poll that follows err. After
// a failure it is not held, so that recovery shows at once. After a conflict it
// is, since a short poll succeeds even while the other poller is still there.
func waitAfter(err error) time.Duration {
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
// even downwards, and is dropped once it has done its confirming.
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
