package migrate

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/retry"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// format1ActionFlows are the flows of format 1 whose input is an item.
var format1ActionFlows = []string{
	"close", "comment", "approve", "merge", "merge-green", "allow-run", "rerun", "deploy", "reject", "dismiss", "job",
}

// runsToFormat2 converts the inputs and results of the stored flow runs.
func runsToFormat2(tx *store.Tx) error {
	rewrites := map[string]func(*flow.SavedRun) error{
		"text":     textRunToFormat2,
		"trouble":  troubleRunToFormat2,
		"proposal": failIfNotDone,
	}
	for _, name := range format1ActionFlows {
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
	if json.Unmarshal(run.Input, &old) != nil {
		// Leave the input as it is. The engine fails a run whose input it cannot read.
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

// failurePrefixes maps the start of a result that means failure in format 1 to the start of
// the failure's message in format 2.
var failurePrefixes = map[string]string{
	"not done: ":   "not done: ",
	"not shown: ":  "not done: ",
	"perhaps sent": "unknown: perhaps sent",
}

// failIfNotDone fails a run whose result says that it did not do its work.
func failIfNotDone(run *flow.SavedRun) error {
	var result string
	if run.Status != flow.Succeeded || json.Unmarshal(run.Output, &result) != nil {
		return nil
	}
	for old, prefix := range failurePrefixes {
		if rest, found := strings.CutPrefix(result, old); found {
			run.Fail(flow.Failure{Name: flow.NameNonRetriable, Code: retry.CodeReported, Message: prefix + rest})
		}
	}
	return nil
}

// textRunToFormat2 is for a run that passes a chat message to the control repository. It
// replaces the copy of a card in the input with the item's id. If the run has yet to
// dispatch, it draws the card anew when it does.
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
		old.About = old.Payload.Thing.ID
		old.ToCard = old.Payload.Reply != ""
		old.Payload.Thing = nil
		old.Payload.Reply = ""
		input, err := json.Marshal(old)
		if err != nil {
			return err
		}
		run.Input = input
	}
	return failIfNotDone(run)
}

// troubleRunToFormat2 drops the copy of the failed run's input, which nothing reads.
func troubleRunToFormat2(run *flow.SavedRun) error {
	var end flow.End
	if json.Unmarshal(run.Input, &end) != nil {
		return nil // the engine fails a run whose input it cannot read
	}
	end.Input = nil
	input, err := json.Marshal(end)
	if err != nil {
		return err
	}
	run.Input = input
	return nil
}
