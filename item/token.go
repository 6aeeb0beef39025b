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

// tokenNotice is how long before its expiry a token first pages.
const tokenNotice = 21 * day

// Signal returns the signal that says this of a token.
func (t Token) Signal() Signal { return Signal{Kind: KindToken, Facts: Facts{Token: &t}} }

// LastDay reports whether the token has less than a day left at now.
func (t Token) LastDay(now time.Time) bool { return !t.Expires.IsZero() && t.Expires.Sub(now) <= day }

func (t Token) key(Repo) string     { return t.Name }
func (t Token) merge(o Token) Token { return latest(t, o) }
func (Token) url(Repo) string       { return "" }
func (Token) buttons(Item) []Offer  { return nil }

func (t Token) need(_ Item, now time.Time) Need {
	reminder := func(reason Reason, which string, next time.Time) Need {
		need := Need{Open: true, Reason: reason, parts: []part{{key: fmt.Sprint(which, " ", t.Expires.Unix()), news: NewsAlarm}}}
		if !next.IsZero() {
			need.Next = Wake{next, StepTokens}
		}
		return need
	}
	switch notice := t.Expires.Add(-tokenNotice); {
	case t.Refused:
		return reminder(Because(ReasonTokenRefused), fmt.Sprint("refused ", t.version()), time.Time{})
	case t.Expires.IsZero():
		return Need{Ended: true, Reason: Because(ReasonTokenReplaced)}
	case t.LastDay(now):
		return reminder(Because(ReasonTokenLastDay), "today", time.Time{})
	case !notice.After(now):
		return reminder(Because(ReasonTokenExpiresSoon), "soon", t.Expires.Add(-day))
	default:
		return Need{Ended: true, Reason: Because(ReasonTokenReplaced), Next: Wake{notice, StepTokens}}
	}
}
