package item

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

// An Action is a confirmed change on GitHub that is being carried out.
type Action struct {
	Button Button    `json:"button"`
	Seal   string    `json:"seal"` // of the button that led to it
	By     User      `json:"by"`
	At     time.Time `json:"at"` // also tells it from the item's other actions
	Choice string    `json:"choice,omitempty"`
	// Shown is what was waiting at the press.
	Shown Seen `json:"shown,omitzero"`
	// Warning is what a merge's Confirm said of the checks.
	Warning CheckWarning `json:"warning,omitzero"`
	// Until is when the buttons come back even if no outcome was ever reported.
	Until time.Time `json:"until"`

	Text string `json:"text,omitempty"` // of a comment
	Root int64  `json:"root,omitempty"` // where that goes; see [Activity.Root]
	// Key is left with a comment or a decision on GitHub, so that it can be found again.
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
	// Progress is how far the merging of a dependency update has come.
	Progress Tally `json:"progress,omitzero"`
	// Refused says why each of an update's pull requests was not merged, by [UpdatePull.Key].
	Refused map[string]Reason `json:"refused,omitempty"`
}

// A Tally counts the pull requests of a dependency update that an action covers.
type Tally struct {
	Merged int `json:"merged,omitempty"`
	Queued int `json:"queued,omitempty"` // in a merge queue
	Total  int `json:"total"`
}

// ActionTimeout is how long after its press an action may still go out.
const ActionTimeout = 10 * time.Minute

// withAction returns the item with an action under way.
func (it Item) withAction(a Action, by User, now time.Time) Item {
	a.By, a.At, a.Shown = by, now, it.Need(now).Seen()
	a.Key = digest(fmt.Sprint(it.ID, now.UnixNano()))
	a.Until = now.Add(ActionTimeout + time.Minute)
	if a.Button.IsJob() {
		a.Until = now.Add(JobTimeout)
	}
	if earlier := it.Dialogue.Unposted; a.Button == Post && earlier.holds(a.Text) {
		a.Key, a.First, a.Sent = earlier.Key, earlier.First, true
	}
	it.Dialogue.Action, it.Dialogue.Outcome = &a, nil
	return it
}

// digest returns 32 hex digits that stand for a text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Began returns when the action was first confirmed.
func (a Action) Began() time.Time { return cmp.Or(a.First, a.At) }

// watched is how long someone may be taken to watch a card after pressing on it.
const watched = 20 * time.Second

// WasDelayed reports whether the action has had to wait, or has taken so long that
// whoever confirmed it may have looked away.
func (a Action) WasDelayed(now time.Time) bool {
	return !a.Waiting.IsZero() || now.Sub(a.At) >= watched
}

// ActiveAction returns the action that is under way, or nil.
func (it Item) ActiveAction(now time.Time) *Action {
	if it.Dialogue.Action == nil || !it.Dialogue.Action.Until.After(now) {
		return nil
	}
	return it.Dialogue.Action
}

// ActionAt returns the action that was confirmed at a time, as it stands, or nil
// if the item has forgotten it.
func (it Item) ActionAt(at time.Time) *Action {
	switch {
	case it.Dialogue.Action != nil && it.Dialogue.Action.At.Equal(at):
		return it.Dialogue.Action
	case it.Dialogue.Action == nil && it.Dialogue.Outcome != nil && it.Dialogue.Outcome.Action.At.Equal(at):
		return &it.Dialogue.Outcome.Action
	default:
		return nil
	}
}

// ChangeAction returns the item with a change to the action that was confirmed
// at a time, if that is still under way.
func (it Item) ChangeAction(at time.Time, change func(*Action)) Item {
	if it.Dialogue.Action != nil && it.Dialogue.Action.At.Equal(at) {
		action := *it.Dialogue.Action
		change(&action)
		it.Dialogue.Action = &action
	}
	return it
}

// ForRun returns the item as the input of its action's run. A run is kept for a
// week, so it holds no text that could be withdrawn on GitHub meanwhile.
func (it Item) ForRun() Item {
	it.Dialogue.Prompt, it.Dialogue.Outcome = nil, nil
	if it.Dialogue.Action != nil {
		it = it.ChangeAction(it.Dialogue.Action.At, func(a *Action) { a.Text = "" })
	}
	return it.WithoutText()
}
