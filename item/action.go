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
	// Waiting is why the last try failed, if that may pass.
	Waiting string `json:"waiting,omitempty"`
	// Progress is how far an action of many parts has come.
	Progress string `json:"progress,omitempty"`
	// Refused says why each of an update's pull requests was not merged, by [UpdatePull.Key].
	Refused map[string]string `json:"refused,omitempty"`
}

// ActionTimeout is how long after its press an action may still go out.
const ActionTimeout = 10 * time.Minute

// An Outcome is how the last action ended: done, not done, or unknown.
type Outcome struct {
	Action
	OK      bool   `json:"ok"`
	Unknown bool   `json:"unknown,omitempty"` // GitHub may have carried it out
	Detail  string `json:"detail,omitempty"`  // the reason for a failure, or more about a success
	Seen    Seen   `json:"seen"`              // what was waiting at the end
}

// withAction returns the item with an action under way.
func (it Item) withAction(a Action, by User, now time.Time) Item {
	a.By, a.At, a.Shown = by, now, it.Need(now).Seen()
	a.Key = digest(fmt.Sprint(it.ID, now.UnixNano()))
	a.Until = now.Add(ActionTimeout + time.Minute)
	if a.Button.IsJob() {
		a.Until = now.Add(JobTimeout)
	}
	if earlier := it.Unposted; a.Button == Post && earlier.holds(a.Text) {
		a.Key, a.First, a.Sent = earlier.Key, earlier.First, true
	}
	it.Action, it.Outcome = &a, nil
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
func (a Action) WasDelayed(now time.Time) bool { return a.Waiting != "" || now.Sub(a.At) >= watched }

// ActiveAction returns the action that is under way, or nil.
func (it Item) ActiveAction(now time.Time) *Action {
	if it.Action == nil || !it.Action.Until.After(now) {
		return nil
	}
	return it.Action
}

// ActionAt returns the action that was confirmed at a time, as it stands, or nil
// if the item has forgotten it.
func (it Item) ActionAt(at time.Time) *Action {
	switch {
	case it.Action != nil && it.Action.At.Equal(at):
		return it.Action
	case it.Action == nil && it.Outcome != nil && it.Outcome.At.Equal(at):
		return &it.Outcome.Action
	default:
		return nil
	}
}

// ChangeAction returns the item with a change to the action that was confirmed
// at a time, if that is still under way.
func (it Item) ChangeAction(at time.Time, change func(*Action)) Item {
	if it.Action != nil && it.Action.At.Equal(at) {
		action := *it.Action
		change(&action)
		it.Action = &action
	}
	return it
}

// ForRun returns the item as the input of its action's run. A run is kept for a
// week, so it holds no text that could be withdrawn on GitHub meanwhile.
func (it Item) ForRun() Item {
	it.Prompt, it.Outcome = nil, nil
	if it.Action != nil {
		it = it.ChangeAction(it.Action.At, func(a *Action) { a.Text = "" })
	}
	return it.WithoutText()
}

// withTimedOutAction ends an action whose outcome was never reported.
func (it Item) withTimedOutAction(now time.Time) Item {
	if it.Action == nil || it.ActiveAction(now) != nil {
		return it
	}
	return it.WithOutcome(Outcome{Action: *it.Action, Unknown: it.Action.Sent, Detail: "no answer came in time"}, now)
}

// VisibleOutcome returns the last action's outcome, or nil once news has outdated a
// success. A refusal stays until the next press, since it is often news itself.
func (it Item) VisibleOutcome(now time.Time) *Outcome {
	it = it.withTimedOutAction(now)
	if it.Outcome != nil && it.Outcome.OK && it.Need(now).NewsSince(it.Outcome.Seen) != NewsNone {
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

// WithOutcome returns the item with an action ended, or with its unknown outcome corrected.
func (it Item) WithOutcome(outcome Outcome, now time.Time) Item {
	if outcome.Button == Post && outcome.OK {
		it = it.posted(outcome.Key)
	}
	action := it.ActionAt(outcome.At)
	if action == nil {
		return it
	}
	if action == it.Action && action.Button == Post && !outcome.OK {
		it = it.notPosted(*action)
	}
	if outcome.Button == Merge && outcome.OK {
		it.MergePressed = outcome.At
	}
	need := it.Need(now)
	outcome.Action, outcome.Seen = *action, need.Seen()
	outcome.Text = ""
	it.Action, it.Outcome = nil, &outcome
	if need.NewsSince(action.Shown) == NewsAlarm { // the card has moved on, as to a later red streak
		it.Outcome = nil
	}
	return it
}
