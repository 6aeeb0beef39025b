package catchup

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/records"
	"github.com/pager/pager/schedule"
)

// pollsAtOnce is how many repositories are read side by side. A few, so that one
// that hangs or has much to tell does not hold up the rest.
const pollsAtOnce = 4

// Poll finds the repositories and polls them until ctx ends. It returns at once
// if polling is off.
func (c *Catchup) Poll(ctx context.Context) {
	if !c.polls() {
		return
	}
	var watches sync.WaitGroup
	defer watches.Wait()
	turns, watched := make(chan struct{}, pollsAtOnce), map[int64]bool{}
	for ctx.Err() == nil {
		c.runSearches(ctx)
		repos, err := c.Records.Repos(records.All)
		if err != nil {
			c.Log.Error("The repositories to poll could not be read", "error", err)
		}
		policy := c.Policy()
		for _, r := range repos {
			if r.Watched(policy) && !watched[r.ID] {
				watched[r.ID] = true
				watches.Go(func() { c.watch(ctx, r.ID, turns) })
			}
		}
		select {
		case <-ctx.Done():
		case <-c.found:
		case <-time.After(min(c.Every, time.Minute)):
		}
	}
}

// runSearches runs those that are due.
func (c *Catchup) runSearches(ctx context.Context) {
	for _, id := range c.dueSearches(time.Now()) {
		err := c.do(ctx, id)
		if ctx.Err() != nil || errors.Is(err, schedule.ErrNotNow) || github.HasStatus(err, http.StatusUnauthorized) {
			return // the others would fare no better
		}
		if err != nil {
			c.Log.Warn("A search for repositories failed", "search", id, "error", err)
		}
	}
}

// nudge has Poll look at the known repositories now. It never blocks.
func (c *Catchup) nudge() {
	select {
	case c.found <- struct{}{}:
	default:
	}
}
