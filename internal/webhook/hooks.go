package webhook

import (
	"cmp"
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// findHooksEvery is how often pager asks GitHub for hooks, besides at each start. A hook
// that delivers is learned at once.
const findHooksEvery = 6 * time.Hour

// retryRefusedLookupAfter is shorter, so that someone who has fixed the App's access
// does not wait for hours.
const retryRefusedLookupAfter = 15 * time.Minute

// learnHook records a hook that has been found in GitHub's settings.
func (r *Receiver) learnHook(tx *store.Tx, hook github.Hook) error {
	return r.cfg.Records.ChangeHook(tx, hook.ID, func(h *records.Hook) { identify(h, hook) })
}

// identify fills in which hook a record is of.
func identify(h *records.Hook, hook github.Hook) {
	h.ID = hook.ID
	h.Repo = hook.Repo
	h.Org = hook.Org
	h.Known = cmp.Or(h.Known, time.Now().UTC())
}

// canList reports whether a delivery has told enough about its hook to list the hook's attempts.
func (r *Receiver) canList(hook github.Hook) bool {
	if hook.ID == github.AppHook {
		return r.cfg.GitHub.IsApp()
	}
	hasOwner := hook.Repo != 0 || hook.Org != ""
	return hook.ID != 0 && hasOwner
}

// noteHookDelivered records a hook that has just delivered, and so is not broken.
func (r *Receiver) noteHookDelivered(tx *store.Tx, hook github.Hook) error {
	if !r.canList(hook) {
		return nil
	}
	return r.cfg.Records.ChangeHook(tx, hook.ID, func(h *records.Hook) {
		identify(h, hook)
		h.Broken = nil
	})
}

// changeHook changes a hook's record in a write of its own.
func (r *Receiver) changeHook(id int64, change func(*records.Hook)) error {
	return r.cfg.Records.Update(func(tx *store.Tx) error { return r.cfg.Records.ChangeHook(tx, id, change) })
}

// named adds the present name of a hook's repository.
func (r *Receiver) named(hook github.Hook) (github.NamedHook, error) {
	repo, err := r.cfg.Records.CurrentRepo(item.Repo{ID: hook.Repo})
	return github.NamedHook{Hook: hook, RepoName: repo.Name}, err
}

// findRepoHooks learns a repository's hooks to this pager, even if they have never delivered.
// A refusal is recorded for health, and is no error.
func (r *Receiver) findRepoHooks(ctx context.Context, repoID int64) error {
	repo, err := r.cfg.Records.CurrentRepo(item.Repo{ID: repoID})
	if err != nil {
		return err
	}
	hooks, listErr := r.cfg.GitHub.RepoHooks(ctx, repo, r.cfg.RepoHookURL)
	if listErr != nil && !github.IsHidden(listErr) {
		return listErr
	}
	return r.cfg.Records.Update(func(tx *store.Tx) error {
		for _, hook := range hooks {
			if err := r.learnHook(tx, hook); err != nil {
				return err
			}
		}
		return r.cfg.Records.ChangeRepo(tx, repoID, func(repo *records.Repo) {
			repo.HooksListed = time.Now().UTC()
			repo.HooksRefusal = github.FailureOf(listErr)
		})
	})
}

// An appHookLookup is the result of asking GitHub for the App's hook.
type appHookLookup struct {
	at      time.Time
	refusal error
}

func (l appHookLookup) isDue(now time.Time) bool {
	if l.refusal != nil {
		return now.Sub(l.at) >= retryRefusedLookupAfter
	}
	return now.Sub(l.at) >= findHooksEvery
}

func (r *Receiver) lastAppHookLookup() appHookLookup {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.appHookLookup
}

// findAppHook learns the App's hook, even if it has never delivered. A refusal is kept
// for health, and is no error.
func (r *Receiver) findAppHook(ctx context.Context) error {
	url, lookupErr := r.cfg.GitHub.AppHookURL(ctx)
	if lookupErr != nil && !github.IsHidden(lookupErr) {
		return lookupErr
	}
	if url != "" {
		err := r.cfg.Records.Update(func(tx *store.Tx) error { return r.learnHook(tx, github.Hook{ID: github.AppHook}) })
		if err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.appHookLookup = appHookLookup{at: time.Now(), refusal: lookupErr}
	return nil
}
