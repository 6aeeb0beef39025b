package item

import (
	"fmt"
	"time"
)

// A Practice is a card for trying pager out. It is about nothing on GitHub, so its buttons
// change only pager's own records. It settles by itself after two days.
type Practice struct {
	At     time.Time `json:"at"`               // when it was asked for; this tells it from the others
	By     string    `json:"by,omitempty"`     // the name of whoever asked in the chat
	Urgent bool      `json:"urgent,omitempty"` // it escalates, if there is a rotation
}

const practiceLifetime = 2 * day

// Signal returns the signal that makes the practice card.
func (p Practice) Signal() Signal { return Signal{Kind: KindPractice, Facts: Facts{Practice: &p}} }

// key is hashed into the item's id, so its spelling must never change.
func (p Practice) key(Repo) string         { return fmt.Sprint(p.At.UnixNano()) }
func (p Practice) merge(Practice) Practice { return p }
func (Practice) url(Repo) string           { return "" }
func (Practice) buttons(Item) []Offer      { return nil }

func (p Practice) need(_ Item, now time.Time) Need {
	end := p.At.Add(practiceLifetime)
	if !end.After(now) {
		return Need{Ended: true, Reason: Because(ReasonPracticeOver)}
	}
	return Need{Open: true, Urgent: p.Urgent, Reason: Because(ReasonPractice), Next: Wake{At: end, Step: StepLater}}
}
