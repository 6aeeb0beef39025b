package catchup

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

const (
	// keptDeliveries is how long GitHub keeps them.
	keptDeliveries = 3 * 24 * time.Hour
	// overlap covers attempts that are listed late, and clocks that differ.
	overlap = 10 * time.Minute
	// A hook that has been "not found" for this long is taken to be deleted. If
	// it is only hidden from the credential, its next delivery brings it back.
	lostHook = 7 * 24 * time.Hour
	// brokenWait is how long a broken hook rests between two tries.
	brokenWait = 4 * time.Hour
)

// checkHook looks through a hook's attempts, from the newest back to where the
// last look began. If its calls run out first, the next run goes on from there.
func (c *Catchup) checkHook(ctx context.Context, id int64) error {
	h, err := records.Read(c.Records, func(tx *store.Tx) (records.Hook, error) { return c.Records.Hook(tx, id) })
	if err != nil || h.ID == 0 {
		return err
	}
	hook, err := c.locate(github.Hook{ID: h.ID, Repo: h.Repo, Org: h.Org})
	if err != nil || hook.Owner() == "" { // its repository's record is damaged, until it is seen again
		return err
	}
	now := time.Now().UTC()
	since := slices.MaxFunc([]time.Time{h.Checked.Add(-overlap), now.Add(-keptDeliveries), c.FirstStart}, time.Time.Compare)
	if h.Cursor == "" {
		h.Began = now
	}
	delivered := map[string]bool{}
	for schedule.CallsLeft(ctx) >= 2 { // a broken hook costs a second call
		attempts, next, err := c.GitHub.DeliveryAttempts(ctx, hook, h.Cursor)
		if err != nil {
			return c.refused(ctx, h, hook, err)
		}
		if h.Broken != "" && now.Sub(h.Tried) >= brokenWait && len(attempts) > 0 {
			return c.tryBroken(ctx, hook, attempts[0])
		}
		if old := slices.IndexFunc(attempts, func(a github.DeliveryAttempt) bool { return a.At.Before(since.Truncate(time.Second)) }); old >= 0 {
			attempts, next = attempts[:old], ""
		}
		if h.Cursor = next; next == "" {
			h.Checked = h.Began
		}
		if err := c.takePage(h, hook.Hook, attempts, delivered); err != nil || next == "" {
			return err
		}
	}
	return nil
}

// tryBroken has a broken hook deliver something again. In a quiet repository
// nothing else would show that it has been mended.
func (c *Catchup) tryBroken(ctx context.Context, hook github.NamedHook, a github.DeliveryAttempt) error {
	if err := c.changeHook(hook.ID, func(h *records.Hook) { h.Tried = time.Now().UTC() }); err != nil {
		return err
	}
	return c.GitHub.Redeliver(ctx, hook, a.ID)
}

// takePage starts a run for each missed webhook, in the write that moves the cursor.
func (c *Catchup) takePage(at records.Hook, hook github.Hook, attempts []github.DeliveryAttempt, delivered map[string]bool) error {
	for _, a := range attempts {
		delivered[a.GUID] = delivered[a.GUID] || a.OK()
	}
	return c.Records.Update(func(tx *store.Tx) error {
		for _, a := range slices.Backward(attempts) {
			if !delivered[a.GUID] && a.IsUsed() {
				if err := c.seek(tx, missed{hook, a}); err != nil {
					return err
				}
			}
		}
		return c.Records.ChangeHook(tx, at.ID, func(h *records.Hook) {
			h.Checked, h.Began, h.Cursor, h.Refusal = at.Checked, at.Began, at.Cursor, ""
		})
	})
}

// seek starts a webhook's one run, unless it is here or is not wanted. The
// receipt outlives the run, whose own failed attempts are listed in their turn.
func (c *Catchup) seek(tx *store.Tx, m missed) error {
	repo, err := c.Records.Repo(tx, m.Attempt.Repo)
	if err != nil || repo.ID != 0 && !repo.Watched(c.Policy()) {
		return err
	}
	if here, err := c.Records.WasSeen(tx, webhookKey(m.Attempt.GUID)); here || err != nil {
		return err
	}
	if first, err := c.Records.MarkSeen(tx, "sought "+m.Attempt.GUID); !first || err != nil {
		return err
	}
	_, err = c.redeliver.StartIn(tx, m)
	return err
}

// refused deals with a listing that failed. A missing permission is noted for
// health, and is no failure of the run.
func (c *Catchup) refused(ctx context.Context, at records.Hook, hook github.NamedHook, err error) error {
	switch {
	case github.HasStatus(err, http.StatusForbidden):
		return c.changeHook(at.ID, func(h *records.Hook) { h.Refusal = err.Error() })
	case github.HasStatus(err, http.StatusNotFound):
		lost := min(time.Since(at.Known), time.Since(at.Checked)) > lostHook || c.isDeleted(ctx, hook)
		return c.changeHook(at.ID, func(h *records.Hook) {
			if h.Refusal, h.Broken = err.Error(), ""; lost { // a deleted hook sends no delivery to say that it is mended
				h.ID = 0
			}
		})
	case at.Cursor != "" && github.HasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity):
		return c.changeHook(at.ID, func(h *records.Hook) { h.Cursor = "" }) // it has expired: begin again
	default:
		return err
	}
}

// isDeleted reports whether a repository's list of hooks shows that one is no more.
func (c *Catchup) isDeleted(ctx context.Context, hook github.NamedHook) bool {
	if hook.RepoName == "" {
		return false
	}
	all, err := c.GitHub.Hooks(ctx, item.Repo{ID: hook.Repo, Name: hook.RepoName})
	return err == nil && !slices.ContainsFunc(all, func(h github.HookSettings) bool { return h.ID == hook.ID })
}

func (c *Catchup) changeHook(id int64, change func(*records.Hook)) error {
	return c.Records.Update(func(tx *store.Tx) error { return c.Records.ChangeHook(tx, id, change) })
}
