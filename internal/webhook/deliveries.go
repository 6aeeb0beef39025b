package webhook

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
	// attemptsKeptFor is how long GitHub keeps delivery attempts.
	attemptsKeptFor = 3 * 24 * time.Hour
	// checkOverlap is how far a check goes back into the time that the last one covered.
	// It allows for attempts that are listed late, and for clocks that differ.
	checkOverlap = 10 * time.Minute
	// forgetHookAfter is how long a hook must be "not found" before pager forgets it. If
	// it was only hidden from the credential, its next delivery brings it back.
	forgetHookAfter = 7 * 24 * time.Hour
	// retryBrokenHookEvery is how often a broken hook is asked for a redelivery.
	retryBrokenHookEvery = 4 * time.Hour
)

// checkHook goes through a hook's attempts, from the newest back to the last check, and
// starts a redeliver run for each webhook that was missed. If the schedule's calls run
// out first, its next run resumes at the stored cursor.
func (r *Receiver) checkHook(ctx context.Context, id int64) error {
	stored, err := records.Read(r.cfg.Records, func(tx *store.Tx) (records.Hook, error) { return r.cfg.Records.Hook(tx, id) })
	if err != nil || stored.ID == 0 {
		return err
	}
	hook, err := r.named(github.Hook{ID: stored.ID, Repo: stored.Repo, Org: stored.Org})
	if err != nil {
		return err
	}
	if hook.Owner() == "" {
		return nil // its repository's record is damaged, until the repository is seen again
	}
	now := time.Now().UTC()
	bounds := []time.Time{stored.Checked.Add(-checkOverlap), now.Add(-attemptsKeptFor), r.cfg.FirstStart}
	since := slices.MaxFunc(bounds, time.Time.Compare).Truncate(time.Second) // as GitHub's times are
	if stored.Cursor == "" {
		stored.Began = now
	}
	retryIsDue := stored.Broken != nil && now.Sub(stored.Tried) >= retryBrokenHookEvery
	acknowledged := map[string]bool{}  // by GUID
	for schedule.CallsLeft(ctx) >= 2 { // a broken hook or a 404 costs a second call
		attempts, next, err := r.cfg.GitHub.DeliveryAttempts(ctx, hook, stored.Cursor)
		if err != nil {
			return r.handleListError(ctx, stored, hook, err)
		}
		if retryIsDue && len(attempts) > 0 {
			return r.retryBrokenHook(ctx, hook, attempts[0])
		}
		firstOld := slices.IndexFunc(attempts, func(a github.DeliveryAttempt) bool { return a.At.Before(since) })
		if firstOld >= 0 {
			attempts = attempts[:firstOld]
			next = ""
		}
		stored.Cursor = next
		isLastPage := next == ""
		if isLastPage {
			stored.Checked = stored.Began
		}
		if err := r.savePage(stored, missedAmong(hook.Hook, attempts, acknowledged)); err != nil {
			return err
		}
		if isLastPage {
			break
		}
	}
	return nil
}

// missedAmong returns the webhooks on a page that pager uses and that no attempt has
// delivered, oldest first. acknowledged carries the successes over from newer pages.
func missedAmong(hook github.Hook, page []github.DeliveryAttempt, acknowledged map[string]bool) []missedWebhook {
	for _, attempt := range page {
		if attempt.OK() {
			acknowledged[attempt.GUID] = true
		}
	}
	var missed []missedWebhook
	for _, attempt := range slices.Backward(page) {
		if attempt.IsUsed() && !acknowledged[attempt.GUID] {
			missed = append(missed, missedWebhook{Hook: hook, Attempt: attempt})
		}
	}
	return missed
}

// savePage starts the runs for a page's missed webhooks, in the write that stores the
// check's progress.
func (r *Receiver) savePage(progress records.Hook, missed []missedWebhook) error {
	return r.cfg.Records.Update(func(tx *store.Tx) error {
		for _, m := range missed {
			if err := r.startRedelivery(tx, m); err != nil {
				return err
			}
		}
		return r.cfg.Records.ChangeHook(tx, progress.ID, func(h *records.Hook) {
			h.Checked = progress.Checked
			h.Began = progress.Began
			h.Cursor = progress.Cursor
			h.Refusal = item.CallFailure{}
		})
	})
}

// startRedelivery starts a run for a webhook, unless it has arrived, has had a run
// before, or is about a repository that is not watched.
func (r *Receiver) startRedelivery(tx *store.Tx, m missedWebhook) error {
	repo, err := r.cfg.Records.Repo(tx, m.Attempt.Repo)
	if err != nil {
		return err
	}
	if repo.ID != 0 && !repo.Watched(r.cfg.Policy()) {
		return nil
	}
	hasArrived, err := r.cfg.Records.WasSeen(tx, arrivedKey(m.Attempt.GUID))
	if err != nil || hasArrived {
		return err
	}
	// The run's own failed redeliveries will be listed too. This mark outlives the run,
	// so that they start no other.
	isFirstRun, err := r.cfg.Records.MarkSeen(tx, "sought "+m.Attempt.GUID)
	if err != nil || !isFirstRun {
		return err
	}
	_, err = r.redeliver.StartIn(tx, m)
	return err
}

// retryBrokenHook has a broken hook deliver something again. In a quiet repository
// nothing else would show that the hook has been fixed.
func (r *Receiver) retryBrokenHook(ctx context.Context, hook github.NamedHook, attempt github.DeliveryAttempt) error {
	if err := r.changeHook(hook.ID, func(h *records.Hook) { h.Tried = time.Now().UTC() }); err != nil {
		return err
	}
	return r.cfg.GitHub.Redeliver(ctx, hook, attempt.ID)
}

// handleListError deals with a failure to list a hook's attempts. A 403 or a 404 is
// recorded for health, and is no error.
func (r *Receiver) handleListError(ctx context.Context, stored records.Hook, hook github.NamedHook, err error) error {
	cursorExpired := stored.Cursor != "" && github.HasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity)
	switch {
	case github.HasStatus(err, http.StatusForbidden):
		return r.changeHook(hook.ID, func(h *records.Hook) { h.Refusal = github.FailureOf(err) })
	case github.HasStatus(err, http.StatusNotFound):
		unseenFor := min(time.Since(stored.Known), time.Since(stored.Checked))
		if unseenFor > forgetHookAfter || r.isDeleted(ctx, hook) {
			return r.changeHook(hook.ID, func(h *records.Hook) { *h = records.Hook{} })
		}
		return r.changeHook(hook.ID, func(h *records.Hook) {
			h.Refusal = github.FailureOf(err)
			h.Broken = nil // it may be deleted, and then no delivery would ever clear this
		})
	case cursorExpired:
		return r.changeHook(hook.ID, func(h *records.Hook) { h.Cursor = "" })
	default:
		return err
	}
}

// isDeleted reports whether a hook is missing from its repository's list of hooks.
func (r *Receiver) isDeleted(ctx context.Context, hook github.NamedHook) bool {
	if hook.RepoName == "" {
		return false
	}
	all, err := r.cfg.GitHub.Hooks(ctx, item.Repo{ID: hook.Repo, Name: hook.RepoName})
	if err != nil {
		return false
	}
	return !slices.ContainsFunc(all, func(h github.HookSettings) bool { return h.ID == hook.ID })
}
