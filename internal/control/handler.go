package control

import (
	"crypto/hmac"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pager/pager/internal/httperr"
)

// ServeHTTP handles a request to /control. It answers 200 only once the request's
// effect is stored.
func (c *Control) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := c.serve(w, r)
	if err == nil {
		writeJSON(w, http.StatusOK, response)
		return
	}
	refusal, ok := errors.AsType[*httperr.Error](err)
	if !ok {
		c.Log.Error("A control request could not be stored", "error", err)
		refusal = httperr.New(http.StatusServiceUnavailable, "pager cannot store this now; try again")
	}
	writeJSON(w, refusal.Status, Receipt{Error: refusal.Message})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // an error means that the client has gone
}

// serve returns what to encode as the response, or why the request is refused.
func (c *Control) serve(w http.ResponseWriter, r *http.Request) (response any, err error) {
	if c.Secret == "" {
		return nil, httperr.New(http.StatusUnauthorized, "control requests are off: pager has no control.secret")
	}
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
	signature, err := c.verifySignature(r.Header, body)
	if err != nil {
		return nil, err
	}
	req, err := parseRequest(body)
	if err != nil {
		return nil, err
	}
	switch req.Type {
	case "health":
		return c.Health(), nil
	case "answer":
		return c.readAnswer(req.ID)
	default:
		return c.storeRequest(req, signature)
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, httperr.New(http.StatusRequestEntityTooLarge, "the body is over 64 KB")
	}
	if err != nil {
		return nil, httperr.New(http.StatusBadRequest, "the body was cut off")
	}
	return body, nil
}

// verifySignature checks that a request was signed with the secret in the last few
// minutes. It returns the signature, which also serves as the request's id.
func (c *Control) verifySignature(header http.Header, body []byte) (string, error) {
	timestamp := header.Get(TimestampHeader)
	given := strings.ToLower(header.Get(SignatureHeader))
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || given == "" {
		return "", httperr.Newf(http.StatusUnauthorized,
			"the request needs %s, in Unix seconds, and %s", TimestampHeader, SignatureHeader)
	}
	signature := Sign(c.Secret, timestamp, body)
	if !hmac.Equal([]byte(given), []byte(signature)) {
		return "", httperr.New(http.StatusUnauthorized, "the signature is wrong: the secret is not the one in control.secret")
	}
	if time.Since(time.Unix(seconds, 0)).Abs() > maxSkew {
		return "", httperr.New(http.StatusUnauthorized, "the timestamp is more than five minutes from pager's clock")
	}
	return signature, nil
}

func parseRequest(body []byte) (Request, error) {
	var req Request
	err := json.Unmarshal(body, &req)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return Request{}, badField(mistyped.Field, "cannot be a JSON "+mistyped.Value)
	}
	if err != nil {
		return Request{}, httperr.New(http.StatusBadRequest, "the body is not a JSON object")
	}
	req.trimSpace()
	return req, nil
}
