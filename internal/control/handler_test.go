package control_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/act/acttest"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/item"
)

// signedRequest returns a request to /control that was signed at the given time.
func signedRequest(secret string, at time.Time, body string) *http.Request {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	req := httptest.NewRequest(http.MethodPost, "/control", strings.NewReader(body))
	req.Header.Set(control.TimestampHeader, timestamp)
	req.Header.Set(control.SignatureHeader, control.Sign(secret, timestamp, []byte(body)))
	return req
}

// wantResponse fails the test unless a request gets a status, and a body that holds a text.
func wantResponse(t *testing.T, handler http.Handler, req *http.Request, status int, text string) {
	t.Helper()
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, req)
	if response.Code != status || !strings.Contains(response.Body.String(), text) {
		t.Errorf("got %d %s, want %d with %q", response.Code, response.Body, status, text)
	}
}

func wantEmptyChat(t *testing.T, r *acttest.Rig) {
	t.Helper()
	if messages := r.Messages(""); len(messages) > 0 {
		t.Errorf("the chat has %d messages, want none", len(messages))
	}
}

const noteBody = `{"type":"note","text":"Backup finished"}`

func TestARequestMustBeSignedWithTheSecretInTheLastFiveMinutes(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		now := time.Now()
		unsigned := signedRequest(acttest.ControlSecret, now, noteBody)
		unsigned.Header.Del(control.SignatureHeader)
		wantResponse(t, r.Control, unsigned, http.StatusUnauthorized, "the request needs")

		otherBody := signedRequest(acttest.ControlSecret, now, `{"type":"note","text":"Something else"}`)
		otherBody.Header = signedRequest(acttest.ControlSecret, now, noteBody).Header
		wantResponse(t, r.Control, otherBody, http.StatusUnauthorized, "signature is wrong")
		wantResponse(t, r.Control, signedRequest("another secret", now, noteBody), http.StatusUnauthorized, "signature is wrong")

		for _, skew := range []time.Duration{-6 * time.Minute, 6 * time.Minute} {
			req := signedRequest(acttest.ControlSecret, now.Add(skew), noteBody)
			wantResponse(t, r.Control, req, http.StatusUnauthorized, "five minutes")
		}
		wantEmptyChat(t, r)

		wantResponse(t, r.Control, signedRequest(acttest.ControlSecret, now.Add(-4*time.Minute), noteBody), http.StatusOK, `"ok":true`)
		r.Message("Backup finished")
	})
}

func TestWithoutASecretEveryRequestIsRefused(t *testing.T) {
	wantResponse(t, &control.Control{}, signedRequest("", time.Now(), noteBody), http.StatusUnauthorized, "no control.secret")
}

func TestAReplayChangesNothingEvenAfterACrash(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		signedAt := time.Now()
		wantResponse(t, r.Control, signedRequest(acttest.ControlSecret, signedAt, noteBody), http.StatusOK, `"ok":true`)
		r.Settle()
		r.Crash()

		replay := signedRequest(acttest.ControlSecret, signedAt, noteBody)
		replay.Header.Set(control.SignatureHeader, strings.ToUpper(replay.Header.Get(control.SignatureHeader)))
		wantResponse(t, r.Control, replay, http.StatusOK, "received before")
		r.Message("Backup finished")
	})
}

func TestABadRequestIsToldWhatIsWrongAndChangesNothing(t *testing.T) {
	tooLong := func(limit int) string { return strings.Repeat("x", limit+1) }
	proposal := func(action, kind string, number int) string {
		const format = `{"type":"proposal","text":"x","action":%q,"target":{"repo":"acme/other","kind":%q,"number":%d}}`
		return fmt.Sprintf(format, action, kind, number)
	}
	refusals := map[int]map[string]string{
		http.StatusBadRequest: {
			`[]`:                          "not a JSON object",
			`{"type":"dance"}`:            "type must be one of",
			`{"type":"note","text":7}`:    "text cannot be a JSON number",
			`{"type":"note","text":" "}`:  "text is missing",
			`{"type":"draft","text":"x"}`: "item is missing",
			`{"type":"report"}`:           "text is missing",

			`{"type":"draft","item":"i1","text":"` + tooLong(item.MaxComment) + `"}`: "text has",
			`{"type":"report","text":"x","title":"` + tooLong(200) + `"}`:            "title has 201 characters",
			`{"type":"failed","text":"x","action":"rerun"}`:                          "action needs an item",

			`{"type":"ask","id":"a/b","question":"x","options":["a","b"]}`: "id must be",
			`{"type":"ask","id":"q","options":["a","b"]}`:                  "question is missing",
			`{"type":"ask","id":"q","question":"x","options":["a"]}`:       "two to four different",
			`{"type":"ask","id":"q","question":"x","options":["a","a "]}`:  "two to four different",
			`{"type":"ask","id":"q","question":"x","options":["a",""]}`:    "1 to 64 characters",

			proposal("post", "issue", 1):  "action must be one of",
			proposal("close", "wiki", 1):  "target.kind must be one of",
			proposal("close", "issue", 0): "target.number must be",
			proposal("close", "issue", 1): "target.repo is not a repository that pager watches",
		},
		http.StatusNotFound: {
			`{"type":"note","text":"x","item":"i1"}`: "item names nothing",
			`{"type":"answer","id":"q"}`:             "id names no question",
			`{"type":"withdraw","id":"q"}`:           "id names no question",
		},
		http.StatusRequestEntityTooLarge: {
			tooLong(control.MaxBody): "over 64 KB",
		},
	}
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		for status, messages := range refusals {
			for body, message := range messages {
				wantResponse(t, r.Control, signedRequest(acttest.ControlSecret, time.Now(), body), status, message)
			}
		}
		wantEmptyChat(t, r)
	})
}

func TestSendTriesAgainAfterALostResponseAndTheRequestCountsOnce(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		tries := 0
		r.Network.Handle(acttest.PagerHost, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			r.Control.ServeHTTP(w, req)
			tries++
			if tries == 1 {
				panic(http.ErrAbortHandler)
			}
		}))
		_, err := r.Send(control.Request{Type: "note", Text: "Backup finished"})
		r.Must(err)
		r.Message("Backup finished")

		_, err = r.Send(control.Request{Type: "note"})
		if !errors.Is(err, control.ErrRefused) || tries != 3 {
			t.Errorf("a bad request gave %v after %d tries in all, want ErrRefused after 3", err, tries)
		}
	})
}

func TestSendGivesUpAfterSevenSeconds(t *testing.T) {
	acttest.Run(t, func(t *testing.T, r *acttest.Rig) {
		r.Network.Down(acttest.PagerHost)
		start := time.Now()
		_, err := r.Send(control.Request{Type: "note", Text: "Backup finished"})
		if took := time.Since(start); !errors.Is(err, sandbox.ErrRefused) || took != 7*time.Second {
			t.Errorf("got %v after %v", err, took)
		}
	})
}
