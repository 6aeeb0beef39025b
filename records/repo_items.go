package records

import (
	"iter"
	"slices"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// Each item holds a copy of its repository's name and privacy, so that nobody has to look
// the repository up to know who may see the item. This file keeps those copies right.

// anyRepo is the sort key in [byRepo] of the dependency updates, which can span repositories.
const anyRepo = "*"

var byRepo = store.NewIndex("repo", func(rec Record) (string, bool) {
	if rec.Dependency != nil {
		return anyRepo, true
	}
	return store.IntKey(rec.Repo.ID), rec.Repo.ID != 0
})

// bySpamPrompt has the items whose prompt names other threads, which can be in any repository.
var bySpamPrompt = store.NewIndex("spam", func(rec Record) (string, bool) { return anyRepo, len(rec.OtherSpamRepos()) > 0 })

// UpdateItemsOf gives every item in a repository its present name and privacy.
func (r *Records) UpdateItemsOf(tx *store.Tx, repo item.Repo) error {
	for _, entries := range []iter.Seq2[store.Entry, error]{
		byRepo.Range(tx, store.Prefix(store.IntKey(repo.ID))),
		byRepo.Range(tx, store.Prefix(anyRepo)),
		bySpamPrompt.Range(tx, store.Span{}),
	} {
		ids, err := Keys[item.ID](entries, All)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := r.ifFound(tx, id, func(rec Record) error { return r.updateRepoOf(tx, rec, repo) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Records) updateRepoOf(tx *store.Tx, rec Record, repo item.Repo) error {
	renamed, privacyChanged := false, false
	for _, known := range slices.Concat(rec.Repos(), rec.OtherSpamRepos()) {
		if known.ID == repo.ID {
			renamed = renamed || known.Name != repo.Name
			privacyChanged = privacyChanged || known.Private != repo.Private
		}
	}
	if !renamed && !privacyChanged {
		return nil
	}
	now := time.Now()
	rec.Item = rec.WithRepo(repo)
	if err := r.refold(tx, &rec, now); err != nil {
		return err
	}
	if !privacyChanged && rec.Status(now) == item.StatusSettled {
		// A new name is not worth an edit of every old card and a rename of its topic.
		return r.put(tx, rec)
	}
	return r.redrawWithTopic(tx, rec)
}
