package migrate

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// toFormat2 does four things:
//
//   - It renames fields, and puts codes in the place of English.
//   - It removes text that format 1 kept after it was edited or deleted on GitHub.
//   - It gives each item the present name and privacy of its repository.
//   - It marks as failed the flow runs that succeeded without doing their action.
func toFormat2(tx *store.Tx, r *records.Records) error {
	if err := failuresToFormat2(tx); err != nil { // first, since the next step reads the repositories
		return err
	}
	if err := recordsToFormat2(tx, r); err != nil {
		return err
	}
	if err := r.MarkListedAsChanged(tx); err != nil { // so that the dashboard's index takes them in
		return err
	}
	if err := rewriteObjects(tx, "audit", auditEntryToFormat2); err != nil {
		return err
	}
	if err := r.ReindexAudit(tx); err != nil {
		return err
	}
	return runsToFormat2(tx)
}

// recordsToFormat2 goes through the items twice. The first pass converts their JSON. The
// second reads them as records, which also puts them back in the indexes.
func recordsToFormat2(tx *store.Tx, r *records.Records) error {
	var edited []item.ID // their cards may quote text that has since been edited or deleted
	err := rewriteObjects(tx, "items", func(rec object) {
		thread := rec.child("thread")
		if len(thread.child("edits")) > 0 || thread.child("page").text("ended") == "deleted" {
			edited = append(edited, item.ID(rec.text("id")))
		}
		recordToFormat2(rec)
	})
	if err != nil {
		return err
	}
	repos := map[int64]bool{}
	err = r.RewriteItems(tx, func(rec *records.Record) error {
		completeRecord(rec)
		for _, repo := range rec.Repos() {
			repos[repo.ID] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, id := range edited {
		if err := r.Redraw(tx, id); err != nil {
			return err
		}
	}
	for id := range repos {
		if err := updateItemsOfRepo(tx, r, id); err != nil {
			return err
		}
	}
	return nil
}

// completeRecord works out what format 1 did not store.
func completeRecord(rec *records.Record) {
	if rec.Thread != nil {
		// Merging an empty thread marks the deleted comments, and drops the texts that no card can quote.
		rec.Item = rec.Apply(item.Signal{Repo: rec.Repo, Facts: item.Facts{Thread: &item.Thread{}}, FromAPI: true}, nil)
	}
	// Format 1 never sounded for a comment that came soon after another sound. Count what the
	// card shows as sounded, so that the upgrade does not page for those.
	rec.Card.SeenAtSound.Newest = rec.Card.Seen.Newest
	if rec.Listing != nil {
		rec.Listing.People = rec.WhoseTurn(time.Now())
	}
	if action := rec.Dialogue.Action; action != nil {
		action.Sent = !action.Button.IsJob() // format 1 did not note whether a write had gone out
		action.Shown = rec.Need(time.Now()).Seen()
	}
}

func updateItemsOfRepo(tx *store.Tx, r *records.Records, id int64) error {
	repo, err := r.Repo(tx, id)
	if err != nil || repo.ID == 0 {
		return err
	}
	return r.UpdateItemsOf(tx, repo.Repo)
}
