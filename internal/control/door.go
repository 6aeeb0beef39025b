package control

import (
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pager/pager/records/store"
)

// A rebuff is why a request is turned away.
type rebuff struct {
	status int
	why    string
}

func (r *rebuff) Error() string { return r.why }

func refuse(status int, format string, args ...any) error {
	return &rebuff{status, fmt.Sprintf(format, args...)}
}

func badField(name, format string, args ...any) error {
	return refuse(http.StatusBadRequest, "%s %s", name, fmt.Sprintf(format, args...))
}

// checkText refuses a text that is too long, or empty if it is required.
func checkText(name, text string, limit int, required bool) error {
	if required && text == "" {
		return badField(name, "is missing")
	}
	if n := utf8.RuneCountInString(text); n > limit {
		return badField(name, "has %d characters, and may have %d", n, limit)
	}
	return nil
}

func (c *Control) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := c.serve(w, r)
	status := http.StatusOK
	if no, ok := errors.AsType[*rebuff](err); ok {
		status, answer = no.status, Receipt{Error: no.why}
	} else if err != nil {
		c.Log.Error("A control request could not be stored", "error", err)
		status, answer = http.StatusServiceUnavailable, Receipt{Error: "pager cannot store this now; try again"}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // the client has gone
}

func (c *Control) serve(w http.ResponseWriter, r *http.Request) (answer any, err error) {
	body, signature, err := c.verify(w, r)
	if err != nil {
		return nil, err
	}
	var req Request
	if err := json.Unmarshal(body, &req); err != nil {
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
			return nil, badField(mistyped.Field, "cannot be a JSON %s", mistyped.Value)
		}
		return nil, refuse(http.StatusBadRequest, "the body is not a JSON object")
	}
	req.trim()
	switch req.Type {
	case "health":
		return c.Health(), nil
	case "answer":
		answer, err := c.answer(req.ID)
		return struct {
			Receipt
			Answer
		}{Receipt{OK: true}, answer}, err
	}
	take, known := takers()[req.Type]
	if !known {
		return nil, badField("type", "must be one of draft, note, proposal, failed, ask, withdraw, answer, report, health")
	}
	receipt := Receipt{OK: true}
	return &receipt, c.Records.Update(func(tx *store.Tx) error {
		if first, err := c.Records.MarkSeen(tx, "control "+signature); err != nil || !first {
			receipt.Note = "this request has been received before, and changed nothing"
			return err
		}
		return take(taking{c, req, tx, signature})
	})
}

// verify returns a request's body, and the signature that tells it from all others.
func (c *Control) verify(w http.ResponseWriter, r *http.Request) (body []byte, signature string, err error) {
	if c.Secret == "" {
		return nil, "", refuse(http.StatusUnauthorized, "the door is shut: pager has no control.secret")
	}
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, "", refuse(http.StatusRequestEntityTooLarge, "the body is over 64 KB")
	} else if err != nil {
		return nil, "", refuse(http.StatusBadRequest, "the body was cut off")
	}
	timestamp, given := r.Header.Get(TimestampHeader), strings.ToLower(r.Header.Get(SignatureHeader))
	signature = Sign(c.Secret, timestamp, body)
	switch seconds, err := strconv.ParseInt(timestamp, 10, 64); {
	case err != nil || given == "":
		return nil, "", refuse(http.StatusUnauthorized, "the request needs %s, in Unix seconds, and %s", TimestampHeader, SignatureHeader)
	case !hmac.Equal([]byte(given), []byte(signature)):
		return nil, "", refuse(http.StatusUnauthorized, "the signature is wrong: the secret is not the one in control.secret")
	case time.Since(time.Unix(seconds, 0)).Abs() > maxSkew:
		return nil, "", refuse(http.StatusUnauthorized, "the timestamp is more than five minutes from pager's clock")
	}
	return body, signature, nil
}
