package migrate

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

func runsToFormat2(tx *store.Tx) error {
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

// actionRunToFormat2 converts the item that is the run's input, and takes its text out.
func actionRunToFormat2(run *flow.SavedRun) error {
	var old object
	if json.Unmarshal(run.Input, &old) != nil { // the engine fails a run whose input does not fit
		return failIfNotDone(run)
	}
	itemToFormat2(old)
	converted, err := json.Marshal(old)
	if err != nil {
		return err
	}
	var it item.Item
	if err := json.Unmarshal(converted, &it); err != nil {
		return err
	}
	run.Input, err = json.Marshal(it.ForRun())
	if err != nil {
		return err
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
