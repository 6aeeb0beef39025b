package item

import (
	"cmp"
	"slices"
	"time"
)

// A Question comes from the control repository, and waits for a person to choose an
// option. It is asked once: a later signal can withdraw it, and change nothing else.
type Question struct {
	Name      string          `json:"name"` // the id that its asker gave it
	Text      string          `json:"text"`
	Options   []string        `json:"options"`
	Answer    *QuestionAnswer `json:"answer,omitempty"`
	Withdrawn bool            `json:"withdrawn,omitempty"`
	Reason    string          `json:"reason,omitempty"` // for withdrawing it
}

// A QuestionAnswer is the answer to a question.
type QuestionAnswer struct {
	Option int       `json:"option"` // counted from zero
	By     User      `json:"by"`
	At     time.Time `json:"at"`
}

// Signal returns the signal that asks the question, or withdraws it.
func (q Question) Signal() Signal { return Signal{Kind: KindQuestion, Facts: Facts{Question: &q}} }

// key is hashed into the item's id, so its spelling must never change.
func (q Question) key(Repo) string { return q.Name }
func (Question) url(Repo) string   { return "" }

func (q Question) merge(o Question) Question {
	q.Withdrawn = q.Withdrawn || o.Withdrawn
	q.Reason = cmp.Or(q.Reason, o.Reason)
	return q
}

func (q Question) answered(option string, by User, now time.Time) *Question {
	q.Answer = &QuestionAnswer{Option: slices.Index(q.Options, option), By: by, At: now.UTC()}
	return &q
}

func (q Question) need(Item, time.Time) Need {
	switch {
	case q.Answer != nil:
		return Need{Ended: true, Reason: Reason{Code: ReasonEnded, Verb: Answered}}
	case q.Withdrawn:
		return Need{Ended: true, Reason: Because(ReasonQuestionWithdrawn)}
	default:
		return Need{Open: true, Reason: Because(ReasonOpenQuestion)}
	}
}

// buttons builds what goes into seals, whose spelling must never change: see [Offer].
func (q Question) buttons(Item) []Offer {
	var offers []Offer
	for _, option := range q.Options {
		offers = append(offers, Offer{Button: Answer, Choice: option, pin: q.Text})
	}
	return offers
}
