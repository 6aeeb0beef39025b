package card

import (
	"errors"
	"fmt"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// An Answer is the text that Telegram shows for a moment to whoever pressed a button.
type Answer struct {
	Text  string
	Alert bool // it stays until it is dismissed
}

// The answers to presses that change nothing.
var (
	NotAllowed = alert("This pager does not work for you here. Its owner can now add you with: pager add-person")
	OldCard    = alert("This card is out of date, so nothing was done. Use the newest one, or find it in /inbox.")
	Damaged    = alert("pager's record of this is damaged, so nothing was done. Please use GitHub for it.")
	NeedsToken = alert("This needs your own GitHub token, so that it is done in your name. Add it under [[people]].")
	OwnPull    = alert("GitHub lets nobody approve their own pull request, or request changes on it.")
	Withheld   = alert("This is private and this chat is public, so nothing was done.")
	CannotSave = alert("pager cannot save anything right now. It will try this press again for a while.")
)

func alert(text string) Answer { return Answer{Text: text, Alert: true} }

// Refused answers a press that was turned down.
func Refused(err error) Answer {
	switch {
	case errors.Is(err, item.ErrChanged):
		return alert("This has changed since the card showed it, so nothing was done. Please look again.")
	case errors.Is(err, item.ErrDoubleTap):
		return Answer{Text: "That looked like a double tap, so it did nothing. Press again if you meant it."}
	case errors.Is(err, item.ErrNotOffered):
		return Answer{Text: "That button is no longer on the card."}
	default:
		return Answer{Text: capitalize(Refusal(err)) + "."}
	}
}

// Refusal puts an [item.Refusal] into words. For any other error it returns the error's text.
func Refusal(err error) string {
	if refusal, ok := errors.AsType[item.Refusal](err); ok {
		return refusals[refusal]
	}
	return err.Error()
}

var refusals = map[item.Refusal]string{
	item.ErrNotOffered:    "the card no longer has that button",
	item.ErrChanged:       "the item has changed since the card showed it",
	item.ErrDoubleTap:     "that came too soon after the same person's last press",
	item.ErrBusy:          "an action is under way",
	item.ErrNotYours:      "only its author can post a comment",
	item.ErrOthersComment: "somebody else's comment is waiting on the card",
	item.ErrNoComments:    "this item takes no comments",
	item.ErrTooLong:       fmt.Sprintf("a comment can have %d characters at most", item.MaxComment),
	item.ErrReadOnly:      "pager is read-only",
	item.ErrNotProposable: "the item has no such button now",
	item.ErrNotWaiting:    "that is no longer waiting",
	item.ErrNoSuchItem:    "pager has no such item",
	item.ErrNoCard:        "its item has no card",
}

// Accepted answers a press that has taken effect.
func Accepted(press item.PressResult, policy item.Policy, now time.Time) Answer {
	it := press.Item
	prompt := it.ActivePrompt(policy.Options, now)
	switch {
	case press.Effect == item.EffectStopAction && press.Button == item.Cancel:
		return Answer{Text: "Cancelling…"}
	case press.Effect == item.EffectStopAction:
		return Answer{Text: "Stopping…"}
	case press.Effect == item.EffectStartAction:
		return Answer{Text: wordings[press.Button].doing + "…"}
	case prompt != nil:
		question := wordings[prompt.Button].ask(view{item: it, policy: policy, now: now}, prompt)
		return Answer{Text: question.Visible()}
	case press.Effect == item.EffectAnswer:
		return Answer{Text: "Answered"}
	case press.Effect == item.EffectSnooze && press.Button == item.Later:
		return Answer{Text: "Back on " + formatTime(item.Delay(press.Choice).From(now), policy).Visible()}
	default:
		return Answer{}
	}
}

// NotTaken tells someone why their comment is not on the card.
func NotTaken(err error) telegram.HTML {
	return "That was not taken as a comment: " + oneLine(Refusal(err), 200) + "."
}
