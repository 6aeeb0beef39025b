package github

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/internal/httperr"
)

const (
	// MaxPayload is the largest webhook that GitHub sends.
	MaxPayload = 25 << 20
	// A body is verified only once it is in memory, so those over smallPayload
	// take turns: however many come, they cannot fill memory or delay the rest.
	smallPayload = 128 << 10
	largeAtOnce  = 2
	// readTimeout is as long as GitHub waits for an answer.
	readTimeout = 10 * time.Second
)

// A WebhookHandler is the endpoint for GitHub's webhooks.
type WebhookHandler struct {
	secret []byte
	store  func(Delivery) error
	log    *slog.Logger
	large  chan struct{}
}

// NewWebhookHandler returns a door that acknowledges a delivery only once store has
// returned nil. With no secret it is shut.
func NewWebhookHandler(secret string, store func(Delivery) error, log *slog.Logger) *WebhookHandler {
	return &WebhookHandler{secret: []byte(secret), store: store, log: log, large: make(chan struct{}, largeAtOnce)}
}

func tooLarge() *httperr.Error {
	return httperr.New(http.StatusRequestEntityTooLarge, "the body is over 25 MB")
}

func cutOff() *httperr.Error {
	return httperr.New(http.StatusBadRequest, "the body was cut off, or came too slowly")
}

func (d *WebhookHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout)) // a server in memory has none
	if refusal := d.admit(r); refusal != nil {
		d.log.Warn("A webhook was refused", "delivery", guid(r), "status", refusal.Status, "why", refusal.Message)
		http.Error(w, refusal.Message, refusal.Status)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}

// admit reads and verifies a request, and has it stored.
func (d *WebhookHandler) admit(r *http.Request) *httperr.Error {
	signature := r.Header.Get(gogithub.SHA256SignatureHeader)
	switch {
	case len(d.secret) == 0:
		return httperr.New(http.StatusUnauthorized, "webhooks are off: pager has no github.webhook_secret")
	case r.ContentLength > MaxPayload:
		return tooLarge()
	case !strings.HasPrefix(signature, "sha256="):
		return httperr.New(http.StatusUnauthorized, "the request has no signature: give the hook the secret in github.webhook_secret")
	}

	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), smallPayload)+bytes.MinRead))
	_, err := body.ReadFrom(io.LimitReader(r.Body, smallPayload))
	if err == nil && body.Len() == smallPayload {
		select {
		case d.large <- struct{}{}:
			defer func() { <-d.large }()
		case <-r.Context().Done(): // the connection was dropped, so its memory must go too
			return cutOff()
		case <-time.After(readTimeout / 2):
			return httperr.New(http.StatusServiceUnavailable, "too many large bodies at once")
		}
		err = readRest(body, r.Body)
	}
	switch {
	case err != nil:
		return cutOff()
	case body.Len() > MaxPayload:
		return tooLarge()
	case gogithub.ValidateSignature(signature, body.Bytes(), d.secret) != nil:
		return httperr.New(http.StatusUnauthorized, "the signature is wrong: the hook's secret is not the one in github.webhook_secret")
	}

	delivery, err := unpack(r, body.Bytes())
	if err != nil {
		return httperr.New(http.StatusBadRequest, err.Error())
	}
	if err := d.store(delivery); err != nil {
		d.log.Error("A webhook could not be stored", "delivery", delivery.GUID, "error", err)
		return httperr.New(http.StatusServiceUnavailable, "pager cannot store this now; it will ask for it again")
	}
	return nil
}

// readRest reads on, to one byte past [MaxPayload] at most. The buffer grows with
// what has come and not with what was announced, which costs a sender nothing.
func readRest(body *bytes.Buffer, rest io.Reader) error {
	for body.Len() <= MaxPayload {
		room := min(3*body.Len(), MaxPayload+1-body.Len())
		body.Grow(room + bytes.MinRead)
		n, err := body.ReadFrom(io.LimitReader(rest, int64(room)))
		if err != nil || n < int64(room) {
			return err
		}
	}
	return nil
}

func unpack(r *http.Request, body []byte) (Delivery, error) {
	event := gogithub.WebHookType(r)
	if event == "" {
		return Delivery{}, errors.New("the X-GitHub-Event header is missing")
	}
	if field, isForm := bytes.CutPrefix(body, []byte("payload=")); isForm {
		field, _, _ = bytes.Cut(field, []byte("&"))
		text, err := url.QueryUnescape(string(field))
		if err != nil {
			return Delivery{}, errors.New("the form's payload field is not URL-encoded")
		}
		body = []byte(text)
	}
	delivery, err := Parse(event, body)
	delivery.GUID = guid(r)
	delivery.Hook.ID, _ = strconv.ParseInt(r.Header.Get("X-GitHub-Hook-ID"), 10, 64) // zero: no hook to learn
	switch strings.ToLower(r.Header.Get("X-GitHub-Hook-Installation-Target-Type")) {
	case "repository":
		delivery.Hook.Org = ""
	case "organization":
		delivery.Hook.Repo = 0
	case "integration":
		delivery.Hook = Hook{ID: AppHook}
	default:
		delivery.Hook = Hook{}
	}
	return delivery, err
}

func guid(r *http.Request) string { return cut(gogithub.DeliveryID(r), 100) }
