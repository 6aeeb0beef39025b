package item

import (
	"fmt"
	"time"
)

// A Token is one of pager's credentials, as GitHub last answered for it.
type Token struct {
	Stamp
	Name    string    `json:"name"` // of its setting
	Expires time.Time `json:"expires,omitzero"`
	Refused bool      `json:"refused,omitempty"`
}

// tokenWarning is how long before its expiry a token first pages.
const tokenWarning = 21 * day

// Signal returns the signal that reports the token's state.
func (t Token) Signal() Signal { return Signal{Kind: KindToken, Facts: Facts{Token: &t}} }

// LastDay reports whether the token has less than a day left at now.
func (t Token) LastDay(now time.Time) bool { return !t.Expires.IsZero() && t.Expires.Sub(now) <= day }

// key is hashed into the item's id, so its spelling must never change.
func (t Token) key(Repo) string     { return t.Name }
func (t Token) merge(o Token) Token { return latest(t, o) }
func (Token) url(Repo) string       { return "" }
func (Token) buttons(Item) []Offer  { return nil }

// need builds the keys of parts, whose spelling must never change: see [part].
func (t Token) need(_ Item, now time.Time) Need {
	// Each stage has a key of its own, and so brings a new card.
	alarm := func(reason ReasonCode, stage string) Need {
		need := Need{Open: true, Reason: Because(reason)}
		need.addPart(fmt.Sprint(stage, " ", t.Expires.Unix()), NewsAlarm)
		return need
	}
	firstWarning := t.Expires.Add(-tokenWarning)
	switch {
	case t.Refused:
		return alarm(ReasonTokenRefused, fmt.Sprint("refused ", t.version()))
	case t.Expires.IsZero():
		return Need{Ended: true, Reason: Because(ReasonTokenReplaced)}
	case t.LastDay(now):
		return alarm(ReasonTokenLastDay, "today")
	case !firstWarning.After(now):
		need := alarm(ReasonTokenExpiresSoon, "soon")
		need.Next = Wake{At: t.Expires.Add(-day), Step: StepTokens}
		return need
	default:
		return Need{Ended: true, Reason: Because(ReasonTokenReplaced), Next: Wake{At: firstWarning, Step: StepTokens}}
	}
}
