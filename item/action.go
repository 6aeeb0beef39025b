package item

import "time"

// An Action is a confirmed change on GitHub that is being carried out.
type Action struct {
	Button Button    `json:"button"`
	Seal   string    `json:"seal"` // of the button that led to it
	By     User      `json:"by"`
	At     time.Time `json:"at"` // also tells it from the item's other actions
	Choice string    `json:"choice,omitempty"`
	Text   string    `json:"text,omitempty"`
	Root   int64     `json:"root,omitempty"`
	// Progress is how far an action of many parts has come.
	Progress string `json:"progress,omitempty"`
	// Until is when the buttons come back even if no outcome was ever reported.
	Until time.Time `json:"until"`
}

// Lapse is how long after its press an action may still go out.
const Lapse = 10 * time.Minute

// An Outcome is how the last action ended.
type Outcome struct {
	Action
	OK     bool   `json:"ok"`
	Detail string `json:"detail,omitempty"` // the reason for a refusal, or more about a success
	Seen   Seen   `json:"seen"`
}

// Working returns the action that is under way, or nil.
func (it Item) Working(now time.Time) *Action {
	if it.Action == nil || !it.Action.Until.After(now) {
		return nil
	}
	return it.Action
}

// lapsed ends an action whose outcome was never reported.
func (it Item) lapsed(now time.Time) Item {
	if it.Action == nil || it.Working(now) != nil {
		return it
	}
	return it.Finish(Outcome{Action: *it.Action, Detail: "no answer came in time"}, now)
}

// Result returns the last action's outcome, or nil once news has outdated a
// success. A refusal stays until the next press, since it is often news itself.
func (it Item) Result(now time.Time) *Outcome {
	if it = it.lapsed(now); it.Outcome != nil && it.Outcome.OK && it.Need(now).NewsSince(it.Outcome.Seen) != NoNews {
		return nil
	}
	return it.Outcome
}

// spent reports whether the button has just done its work, which a second press
// must not repeat before GitHub's webhook tells of it. Several people may
// approve, more pull requests may turn green, and a queue may drop one untold.
func (o *Outcome) spent(offer Offer) bool {
	return o != nil && o.OK && o.Button == offer.Button && o.Seal == offer.Seal() &&
		o.Button != Approve && o.Button != MergeGreen && o.Button != Merge
}

// Advance returns the item with the action's progress noted.
func (it Item) Advance(action Action, progress string) Item {
	if it.Action != nil && it.Action.At.Equal(action.At) {
		action.Progress = progress
		it.Action = &action
	}
	return it
}

// Finish returns the item with the action ended. A comment that could not be
// posted goes back on the card, so that nobody has to type it again.
func (it Item) Finish(outcome Outcome, now time.Time) Item {
	newest := it.Action
	if newest == nil && it.Outcome != nil {
		newest = &it.Outcome.Action // it was given up on, but has ended after all
	}
	if newest == nil || !newest.At.Equal(outcome.At) {
		return it
	}
	if outcome.Button == Post && !outcome.OK && it.Prompt == nil {
		it.Prompt = &Prompt{Button: Post, By: outcome.By, Text: outcome.Text, Root: outcome.Root}
	}
	outcome.Text, outcome.Seen = "", it.Need(now).Seen()
	if outcome.Button == Merge && outcome.OK {
		it.Queued = outcome.At
	}
	it.Action, it.Outcome = nil, &outcome
	return it
}
