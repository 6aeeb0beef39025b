package item

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// An Action is a confirmed change on GitHub that is being carried out.
type Action struct {
	Button Button    `json:"button"`
	Seal   string    `json:"seal"` // of the button that led to it
	By     User      `json:"by"`
	At     time.Time `json:"at"` // when it was confirmed; this also identifies it among the item's actions
	Choice string    `json:"choice,omitempty"`
	// Shown is what was waiting at the press.
	Shown Seen `json:"shown,omitzero"`
	// Warning is what a merge's Confirm said of the checks.
	Warning CheckWarning `json:"warning,omitzero"`
	// Until is when the buttons come back even if no outcome was ever reported.
	Until time.Time `json:"until"`

	// Others are the further threads that Spam covers.
	Others []ThreadRef `json:"others,omitempty"`

	Text string `json:"text,omitempty"` // of a comment or a review
	Root int64  `json:"root,omitempty"` // where that comment goes; see [Activity.Root]
	// Key is sent to GitHub with a comment or a decision. If no answer comes, pager looks
	// for the key there to learn whether the action went through.
	Key string `json:"key,omitempty"`
	// First is when the same comment was first confirmed, if this is a later press.
	First time.Time `json:"first,omitzero"`

	// Sent is set once a write has gone out that GitHub has not refused. From then
	// on, only GitHub can say that the action was not done.
	Sent bool `json:"sent,omitempty"`
	// Unanswered is when the last write went out that got no clear answer.
	Unanswered time.Time `json:"unanswered,omitzero"`
	// Waiting is why the last try failed, if another will follow.
	Waiting Reason `json:"waiting,omitzero"`
	// Failure is why the last step failed for good.
	Failure Reason `json:"failure,omitzero"`
	// Progress is how far an action on several threads has come.
	Progress Tally `json:"progress,omitzero"`
	// Refused says why each of an update's pull requests was not merged, by [UpdatePull.Key].
	Refused map[string]Reason `json:"refused,omitempty"`
}

// A Tally counts the threads that an action covers: a dependency update's pull requests, or spam.
type Tally struct {
	Merged int `json:"merged,omitempty"`
	Queued int `json:"queued,omitempty"` // in a merge queue
	Closed int `json:"closed,omitempty"` // as spam
	Total  int `json:"total"`
}

// ActionTimeout is how long after its press an action may still go out.
const ActionTimeout = 10 * time.Minute

// Deadline returns the time after which no write may go out for the action.
func (a Action) Deadline() time.Time {
	if a.Button == MergeWhenGreen {
		return a.At.Add(autoMergeTimeout)
	}
	return a.At.Add(ActionTimeout)
}

// withAction returns the item with an action under way.
func (it Item) withAction(a Action, by User, now time.Time) Item {
	a.By = by
	a.At = now
	a.Shown = it.Need(now).Seen()
	a.Key = digest(fmt.Sprint(it.ID, now.UnixNano()))
	a.Until = a.Deadline().Add(time.Minute)
	if a.Button.IsJob() {
		a.Until = now.Add(JobTimeout)
	}
	if earlier := it.Dialogue.Unposted; a.Button.postsText() && earlier.hasText(a.Button, a.Text) {
		// The earlier try may have arrived. With its key, this one looks for it first.
		a.Key = earlier.Key
		a.First = earlier.First
		a.Sent = true
	}
	it.Dialogue = it.Dialogue.withUnderWay(a.Button, &a)
	it.Dialogue.Outcome = nil
	return it
}

// withUnderWay stores a button's action, or clears it if that is nil.
func (d Dialogue) withUnderWay(b Button, action *Action) Dialogue {
	if b == MergeWhenGreen {
		d.AutoMerge = action
	} else {
		d.Action = action
	}
	return d
}

// underWay returns the actions that have no outcome yet.
func (d Dialogue) underWay() []*Action {
	return slices.DeleteFunc([]*Action{d.Action, d.AutoMerge}, func(a *Action) bool { return a == nil })
}

// UnderWayAt returns the action that was confirmed at a time, if it has no outcome yet, or nil.
func (it Item) UnderWayAt(at time.Time) *Action {
	for _, action := range it.Dialogue.underWay() {
		if action.At.Equal(at) {
			return action
		}
	}
	return nil
}

// digest returns 32 hex digits that stand for a text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Began returns when the action was first confirmed.
func (a Action) Began() time.Time { return cmp.Or(a.First, a.At) }

// attentionSpan is how long someone is assumed to watch a card after pressing on it.
const attentionSpan = 20 * time.Second

// WasDelayed reports whether the action has had to wait, or has taken so long that
// whoever confirmed it may have looked away.
func (a Action) WasDelayed(now time.Time) bool {
	return !a.Waiting.IsZero() || now.Sub(a.At) >= attentionSpan
}

// ActiveAction returns the action that has taken the place of the card's buttons, or nil.
func (it Item) ActiveAction(now time.Time) *Action {
	if it.Dialogue.Action == nil || !it.Dialogue.Action.Until.After(now) {
		return nil
	}
	return it.Dialogue.Action
}

// ActionAt returns the action that was confirmed at a time, whether it is under way or
// has its outcome. It returns nil if the item no longer holds that action.
func (it Item) ActionAt(at time.Time) *Action {
	if outcome := it.Dialogue.Outcome; outcome != nil && outcome.Action.At.Equal(at) {
		return &outcome.Action
	}
	return it.UnderWayAt(at)
}

// lastAction returns the action that has no outcome yet, or else the outcome's, or nil.
func (it Item) lastAction() *Action {
	if it.Dialogue.Action == nil && it.Dialogue.Outcome != nil {
		return &it.Dialogue.Outcome.Action
	}
	return it.Dialogue.Action
}

// ChangeAction returns the item with a change to the action that was confirmed
// at a time, if that is still under way.
func (it Item) ChangeAction(at time.Time, change func(*Action)) Item {
	if stored := it.UnderWayAt(at); stored != nil {
		action := *stored
		change(&action)
		it.Dialogue = it.Dialogue.withUnderWay(action.Button, &action)
	}
	return it
}

// ForRun returns the item as the input of its action's flow run. A run is kept for a
// week, so it holds no text that could be withdrawn on GitHub meanwhile.
func (it Item) ForRun() Item {
	it.Dialogue.Prompt = nil
	it.Dialogue.Outcome = nil
	it.Dialogue.AutoMerge = nil
	if it.Dialogue.Action != nil {
		action := *it.Dialogue.Action
		action.Text = ""
		it.Dialogue.Action = &action
	}
	return it.WithoutText()
}
