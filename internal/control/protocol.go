package control

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// The headers of a request. The timestamp is in Unix seconds, and [Sign] gives the signature.
const (
	TimestampHeader = "X-Pager-Timestamp"
	SignatureHeader = "X-Pager-Signature"
)

// MaxBody is the size limit of a request's body, in bytes.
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
	Message int64   `json:"message,omitempty"` // the id of the free text that this answers
	Action  string  `json:"action,omitempty"`
	Target  Target  `json:"target,omitzero"`

	ID       string   `json:"id,omitempty"` // of a question
	Question string   `json:"question,omitempty"`
	Options  []string `json:"options,omitempty"`
	Reason   string   `json:"reason,omitempty"`

	// Nonce makes the signature unique. Without it, the second of two equal requests
	// in the same second would be taken for a replay.
	Nonce string `json:"nonce,omitempty"`
}

// trimSpace removes the white space that files and shells leave around a value.
func (r *Request) trimSpace() {
	fields := []*string{
		&r.Text, &r.Title, (*string)(&r.Item), &r.Action, &r.Target.Kind, &r.Target.Repo, &r.ID, &r.Question, &r.Reason,
	}
	for _, field := range fields {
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

// A Receipt is the response to every type of request but "health". The response to
// "answer" also has the fields of an [Answer].
type Receipt struct {
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
	Note  string `json:"note,omitempty"`
}

// An Answer is the state of a question. Its JSON is also the file that is saved in the
// control repository, and the stored input of the flow "save-answer".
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

func answerTo(question item.Question) Answer {
	answer := Answer{ID: question.Name, Question: question.Text, Options: question.Options, Withdrawn: question.Withdrawn}
	if chosen := question.Answer; chosen != nil {
		answer.Choice = &chosen.Option
		answer.Answer = question.Options[chosen.Option]
		answer.By = chosen.By
		answer.Answered = chosen.At
	}
	return answer
}
