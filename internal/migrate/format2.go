package migrate

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// toFormat2 removes the text that format 1 kept after it was withdrawn on GitHub,
// gives each item the present name and privacy of its repository, and fails the
// runs that succeeded without doing their action.
func toFormat2(tx *store.Tx, r *records.Records) error {
	if err := itemsToFormat2(tx, r); err != nil {
		return err
	}
	rewrites := map[string]func(*flow.SavedRun) error{
		"text": textRunToFormat2, "trouble": troubleRunToFormat2, "proposal": failIfNotDone,
	}
	for _, name := range []string{"close", "comment", "approve", "merge", "merge-green", "allow-run", "rerun", "deploy", "reject", "dismiss", "job"} {
		rewrites[name] = actionRunToFormat2
	}
	for name, rewrite := range rewrites {
		if err := flow.Rewrite(tx, name, rewrite); err != nil {
			return err
		}
	}
	return nil
}

func itemsToFormat2(tx *store.Tx, r *records.Records) error {
	var edited []item.ID // their cards may quote withdrawn text
	repos := map[int64]bool{}
	err := r.RewriteItems(tx, func(rec *records.Record) error {
		if rec.Thread != nil {
			if len(rec.Thread.Edits) > 0 || rec.Thread.Header.Ended == item.Deleted {
				edited = append(edited, rec.ID)
			}
			rec.Thread = new(rec.Thread.Upgraded())
		}
		// Format 1 dropped the sound of talk that came soon after another. It is not owed now.
		rec.Card.SeenAtSound.Newest = rec.Card.Seen.Newest
		actionToFormat2(rec)
		for _, repo := range rec.Repos() {
			repos[repo.ID] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, id := range edited {
		if err := r.Modify(tx, id, records.PriorityEdit, func(*records.Record) {}); err != nil {
			return err
		}
	}
	for id := range repos {
		repo, err := r.Repo(tx, id)
		if err == nil && repo.ID != 0 {
			err = r.UpdateItemsOf(tx, repo.Repo)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func actionToFormat2(rec *records.Record) {
	if action := rec.Action; action != nil {
		action.Sent = !action.Button.IsJob() // format 1 did not note whether a write had gone out
		action.Shown = rec.Need(time.Now()).Seen()
	}
	// The outcome of an update named repositories in its text, where no privacy gate finds them.
	if outcome := rec.Outcome; outcome != nil && outcome.Button == item.MergeGreen {
		outcome.Detail, _, _ = strings.Cut(outcome.Detail, " (not ")
		if strings.Contains(outcome.Detail, "#") {
			outcome.Detail = "each was refused"
		}
	}
}

func actionRunToFormat2(run *flow.SavedRun) error {
	var it item.Item
	if json.Unmarshal(run.Input, &it) == nil { // the engine fails a run whose input does not fit
		input, err := json.Marshal(it.ForRun())
		if err != nil {
			return err
		}
		run.Input = input
	}
	return failIfNotDone(run)
}

// failIfNotDone fails a run whose result says that it did not do its work.
func failIfNotDone(run *flow.SavedRun) error {
	var result string
	if run.Status != flow.Succeeded || json.Unmarshal(run.Output, &result) != nil {
		return nil
	}
	for old, prefix := range map[string]string{"not done: ": "not done: ", "not shown: ": "not done: ", "perhaps sent": "unknown: perhaps sent"} {
		if rest, found := strings.CutPrefix(result, old); found {
			run.Fail(flow.Failure{Name: flow.NameNonRetriable, Message: prefix + rest})
		}
	}
	return nil
}

// textRunToFormat2 takes the copy of a card out of a free text's run. One that is
// still to be dispatched draws the card again then.
func textRunToFormat2(run *flow.SavedRun) error {
	var old struct {
		Payload struct {
			Text     string `json:"text"`
			Message  int64  `json:"message"`
			Reply    string `json:"reply,omitempty"`
			Language string `json:"language"`
			Thing    *struct {
				ID item.ID `json:"id"`
			} `json:"thing,omitempty"`
		} `json:"payload"`
		Lapse  time.Time `json:"lapse"`
		About  item.ID   `json:"about,omitempty"`
		ToCard bool      `json:"to_card,omitempty"`
	}
	if json.Unmarshal(run.Input, &old) == nil && old.Payload.Thing != nil {
		old.About, old.ToCard = old.Payload.Thing.ID, old.Payload.Reply != ""
		old.Payload.Thing, old.Payload.Reply = nil, ""
		input, err := json.Marshal(old)
		if err != nil {
			return err
		}
		run.Input = input
	}
	return failIfNotDone(run)
}

// troubleRunToFormat2 drops the copy of the failed run's input, which nothing reads.
func troubleRunToFormat2(run *flow.SavedRun) (err error) {
	var end flow.End
	if json.Unmarshal(run.Input, &end) == nil {
		end.Input = nil
		run.Input, err = json.Marshal(end)
	}
	return err
}
