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
	"github.com/pager/pager/internal/truncate"
)

const (
	// MaxPayload is the largest webhook that GitHub sends.
	MaxPayload = 25 << 20
	// A signature can be checked only once the whole body is in memory. So only
	// largeAtOnce bodies over smallPayload are read at a time. However many come, they
	// cannot fill memory or delay the small ones.
	smallPayload = 128 << 10
	largeAtOnce  = 2
	// readTimeout is as long as GitHub waits for an answer.
	readTimeout = 10 * time.Second
)

// A WebhookHandler is the endpoint for GitHub's webhooks.
type WebhookHandler struct {
	secret []byte
	save   func(Delivery) error
	log    *slog.Logger
	large  chan struct{} // a semaphore for reading large bodies
}

// NewWebhookHandler returns a handler that acknowledges a delivery only once save has
// returned nil. With an empty secret it refuses every request.
func NewWebhookHandler(secret string, save func(Delivery) error, log *slog.Logger) *WebhookHandler {
	return &WebhookHandler{secret: []byte(secret), save: save, log: log, large: make(chan struct{}, largeAtOnce)}
}

func tooLarge() *httperr.Error {
	return httperr.New(http.StatusRequestEntityTooLarge, "the body is over 25 MB")
}

func cutOff() *httperr.Error {
	return httperr.New(http.StatusBadRequest, "the body was cut off, or came too slowly")
}

func (h *WebhookHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// This fails only for a ResponseWriter that has no connection, as in tests.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	if refusal := h.receive(r); refusal != nil {
		h.log.Warn("A webhook was refused", "delivery", guid(r), "status", refusal.Status, "why", refusal.Message)
		http.Error(w, refusal.Message, refusal.Status)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}

// receive reads a request, verifies its signature, parses it and saves it.
func (h *WebhookHandler) receive(r *http.Request) *httperr.Error {
	signature := r.Header.Get(gogithub.SHA256SignatureHeader)
	switch {
	case len(h.secret) == 0:
		return httperr.New(http.StatusUnauthorized, "webhooks are off: pager has no github.webhook_secret")
	case r.ContentLength > MaxPayload:
		return tooLarge()
	case !strings.HasPrefix(signature, "sha256="):
		return httperr.New(http.StatusUnauthorized,
			"the request has no signature: give the hook the secret in github.webhook_secret")
	}

	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), smallPayload)+bytes.MinRead))
	_, err := body.ReadFrom(io.LimitReader(r.Body, smallPayload))
	if err == nil && body.Len() == smallPayload { // a large body, which must wait for its turn
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }() // the body stays in memory until it has been saved
		case <-r.Context().Done(): // the connection was dropped, so free its buffer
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
	case gogithub.ValidateSignature(signature, body.Bytes(), h.secret) != nil:
		return httperr.New(http.StatusUnauthorized,
			"the signature is wrong: the hook's secret is not the one in github.webhook_secret")
	}

	delivery, err := parseRequest(r, body.Bytes())
	if err != nil {
		return httperr.New(http.StatusBadRequest, err.Error())
	}
	if err := h.save(delivery); err != nil {
		h.log.Error("A webhook could not be stored", "delivery", delivery.GUID, "error", err)
		return httperr.New(http.StatusServiceUnavailable, "pager cannot store this now; it will ask for it again")
	}
	return nil
}

// readRest reads the rest of a body, up to one byte past [MaxPayload]. The buffer grows with
// what has arrived and not with Content-Length, which a sender can set to anything.
func readRest(body *bytes.Buffer, rest io.Reader) error {
	for body.Len() <= MaxPayload {
		chunk := min(3*body.Len(), MaxPayload+1-body.Len())
		body.Grow(chunk + bytes.MinRead)
		n, err := body.ReadFrom(io.LimitReader(rest, int64(chunk)))
		if err != nil || n < int64(chunk) {
			return err
		}
	}
	return nil
}

func parseRequest(r *http.Request, body []byte) (Delivery, error) {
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
	if err != nil {
		return Delivery{}, err
	}
	delivery.GUID = guid(r)
	delivery.Hook = sendingHook(r.Header, delivery.Hook)
	return delivery, nil
}

// sendingHook returns the hook that sent a request, or the zero Hook if the headers do
// not say. The payload has given both a repository and an organisation, and the headers
// tell which of them has the hook.
func sendingHook(header http.Header, fromPayload Hook) Hook {
	id, _ := strconv.ParseInt(header.Get("X-GitHub-Hook-ID"), 10, 64) // 0 if it is missing
	switch strings.ToLower(header.Get("X-GitHub-Hook-Installation-Target-Type")) {
	case "repository":
		return Hook{ID: id, Repo: fromPayload.Repo}
	case "organization":
		return Hook{ID: id, Org: fromPayload.Org}
	case "integration":
		return Hook{ID: AppHook}
	default:
		return Hook{}
	}
}

func guid(r *http.Request) string { return truncate.Runes(gogithub.DeliveryID(r), 100) }
