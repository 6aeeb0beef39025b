package control

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// The headers of a request.
const (
	TimestampHeader = "X-Pager-Timestamp"
	SignatureHeader = "X-Pager-Signature"
)

// MaxBody is the size of the largest request.
const MaxBody = 64 << 10

// maxSkew is how far a request's timestamp may be from pager's clock.
const maxSkew = 5 * time.Minute

// Sign returns the signature of a request.
func Sign(secret, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

// A Request is the body of any type of request. Unknown fields are ignored.
type Request struct {
	Type    string  `json:"type"`
	Text    string  `json:"text,omitempty"`
	Title   string  `json:"title,omitempty"`
	Item    item.ID `json:"item,omitempty"`
	Message int64   `json:"message,omitempty"` // a free text's
	Action  string  `json:"action,omitempty"`
	Target  Target  `json:"target,omitzero"`

	ID       string   `json:"id,omitempty"` // a question's
	Question string   `json:"question,omitempty"`
	Options  []string `json:"options,omitempty"`
	Reason   string   `json:"reason,omitempty"`

	// Nonce tells apart two requests that say the same in the same second.
	Nonce string `json:"nonce,omitempty"`
}

// trim takes off the space that files and shells leave around a value.
func (r *Request) trim() {
	for _, field := range []*string{&r.Text, &r.Title, (*string)(&r.Item), &r.Action, &r.Target.Kind, &r.Target.Repo, &r.ID, &r.Question, &r.Reason} {
		*field = strings.TrimSpace(*field)
	}
	for i, option := range r.Options {
		r.Options[i] = strings.TrimSpace(option)
	}
}

// A Target is what a proposal is about.
type Target struct {
	Kind   string `json:"kind"`
	Repo   string `json:"repo"`
	Number int64  `json:"number"` // of an issue or pull request, or a run's id
}

// A Receipt answers every request but "health". That of "answer" also has the
// fields of an [Answer].
type Receipt struct {
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
	Note  string `json:"note,omitempty"`
}

// An Answer is how a question stands. It is also the file that is saved.
type Answer struct {
	ID        string    `json:"id"`
	Question  string    `json:"question"`
	Options   []string  `json:"options"`
	Choice    *int      `json:"choice"` // counted from zero; null until someone has chosen
	Answer    string    `json:"answer,omitempty"`
	By        item.User `json:"by,omitzero"`
	Answered  time.Time `json:"answered,omitzero"`
	Withdrawn bool      `json:"withdrawn,omitempty"`
}

func answerTo(q item.Question) Answer {
	a := Answer{ID: q.Name, Question: q.Text, Options: q.Options, Withdrawn: q.Withdrawn}
	if c := q.Answer; c != nil {
		a.Choice, a.Answer, a.By, a.Answered = &c.Option, q.Options[c.Option], c.By, c.At
	}
	return a
}
