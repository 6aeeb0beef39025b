package card

import (
	"errors"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// An Answer is the passing note that a press gets at once.
type Answer struct {
	Text  string
	Alert bool // it stays until it is dismissed
}

// The answers to presses that change nothing.
var (
	NotAllowed = Answer{"This pager does not work for you here. Its owner can add you to telegram.users.", true}
	OldCard    = Answer{"This card is out of date, so nothing was done. Use the newest one, or find it in /inbox.", true}
	Damaged    = Answer{"pager's record of this is damaged, so nothing was done. Please use GitHub for it.", true}
	NeedsToken = Answer{"This needs your own GitHub token, so that it is done in your name. Add it under [[people]].", true}
	OwnPull    = Answer{"GitHub lets nobody approve their own pull request.", true}
	Withheld   = Answer{"This is private and this chat is public, so nothing was done.", true}
	CannotSave = Answer{"pager cannot save anything right now. It will try this press again for a while.", true}
)

// Refused answers a press that an item turned down.
func Refused(err error) Answer {
	switch {
	case errors.Is(err, item.ErrChanged):
		return Answer{"This has changed since the card showed it, so nothing was done. Please look again.", true}
	case errors.Is(err, item.ErrDoubleTap):
		return Answer{Text: "That looked like a double tap, so it did nothing. Press again if you meant it."}
	case errors.Is(err, item.ErrNotOffered):
		return Answer{Text: "That button is no longer on the card."}
	default:
		return Answer{Text: sentence(err.Error()) + "."}
	}
}

// Accepted answers a press, given the item after it.
func Accepted(it item.Item, pressed item.Button, policy item.Policy, now time.Time) Answer {
	switch action, prompt := it.ActiveAction(now), it.ActivePrompt(policy.Options, now); {
	case pressed == item.Stop:
		return Answer{Text: "Stopping…"}
	case pressed == item.Cancel && action != nil:
		return Answer{Text: "Cancelling…"}
	case action != nil:
		return Answer{Text: wordings[action.Button].doing + "…"}
	case prompt != nil:
		return Answer{Text: wordings[prompt.Button].ask(view{it, policy, now}, prompt).Visible()}
	case pressed == item.Answer:
		return Answer{Text: "Answered"}
	case pressed == item.Later:
		return Answer{Text: "Back on " + when(it.Snooze.Until, policy).Visible()}
	default:
		return Answer{}
	}
}

// NotTaken tells someone why their comment is not on the card.
func NotTaken(err error) telegram.HTML {
	return "That was not taken as a comment: " + text(err.Error(), 200) + "."
}
