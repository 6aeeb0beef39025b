package migrate

import (
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// toFormat2 puts codes in the place of English, removes the text that format 1 kept after
// it was withdrawn on GitHub, gives each item the present name and privacy of its
// repository, and fails the runs that succeeded without doing their action.
func toFormat2(tx *store.Tx, r *records.Records) error {
	if err := failuresToFormat2(tx); err != nil { // first, since the next step reads the repositories
		return err
	}
	if err := recordsToFormat2(tx, r); err != nil {
		return err
	}
	if err := rewriteObjects(tx, "audit", auditEntryToFormat2); err != nil {
		return err
	}
	return runsToFormat2(tx)
}

// rewriteObjects changes the JSON of each row of a table. The rows lose their index
// entries, until they are next written with their own type.
func rewriteObjects(tx *store.Tx, table string, change func(object)) error {
	return store.NewTable[object](table).Rewrite(tx, func(_ string, row *object) error {
		change(*row)
		return nil
	})
}

func recordsToFormat2(tx *store.Tx, r *records.Records) error {
	var edited []item.ID // their cards may quote withdrawn text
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
		// Any merge drops the deleted comments, and the texts that no card can quote.
		rec.Item = rec.Apply(item.Signal{Repo: rec.Repo, Facts: item.Facts{Thread: &item.Thread{}}, FromAPI: true}, nil)
	}
	// Format 1 dropped the sound of talk that came soon after another. It is not owed now.
	rec.Card.SeenAtSound.Newest = rec.Card.Seen.Newest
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
