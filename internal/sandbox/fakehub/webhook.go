package fakehub

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"net/http"
	"net/url"
	"strings"
)

// Webhook is one event as GitHub sends it.
type Webhook struct {
	Event   string // X-GitHub-Event
	GUID    string // X-GitHub-Delivery; "" gets a fresh one when it is sent
	Payload []byte // JSON, or anything at all for a test of bad input
}

// Action returns the payload's action, or "".
func (w Webhook) Action() string {
	var payload struct{ Action string }
	_ = json.Unmarshal(w.Payload, &payload) // an unreadable payload has no action
	return payload.Action
}

// With returns a copy in which the field at a dotted path, such as
// "issue.user.login", has a new value. The GUID stays, so clear it to make a new
// event. With panics if the path leads through something that is not an object.
func (w Webhook) With(path string, value any) Webhook {
	w.Payload = replaceField(w.Payload, strings.Split(path, "."), value)
	return w
}

func replaceField(data []byte, path []string, value any) []byte {
	if len(path) == 0 {
		return encode(value)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil || fields == nil {
		panic(fmt.Sprintf("fakehub: no object to hold the field %q", path[0]))
	}
	fields[path[0]] = replaceField(fields[path[0]], path[1:], value)
	return encode(fields)
}

// HookConfig says where and how webhooks are sent.
type HookConfig struct {
	URL    string
	Secret string   // "" sends them unsigned
	Form   bool     // send payload=<urlencoded JSON>, which is GitHub's default
	Events []string // none is all of them
}

// Request returns the signed request that would deliver w, without the headers
// that name a hook. It needs no hub; [Hook.Send] also posts and records it.
func (c HookConfig) Request(ctx context.Context, w Webhook) (*http.Request, error) {
	body := w.Payload
	contentType := "application/json"
	if c.Form {
		body = []byte("payload=" + url.QueryEscape(string(body)))
		contentType = "application/x-www-form-urlencoded"
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("build the %s webhook: %w", w.Event, err)
	}
	req.Header.Set("Content-Type", contentType)
	req.Header.Set("User-Agent", "GitHub-Hookshot/0000000")
	req.Header.Set("X-GitHub-Event", w.Event)
	req.Header.Set("X-GitHub-Delivery", cmp.Or(w.GUID, newGUID()))
	if c.Secret != "" {
		req.Header.Set("X-Hub-Signature", "sha1="+c.sign(sha1.New, body))
		req.Header.Set("X-Hub-Signature-256", "sha256="+c.sign(sha256.New, body))
	}
	return req, nil
}

func (c HookConfig) sign(digest func() hash.Hash, body []byte) string {
	mac := hmac.New(digest, []byte(c.Secret))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

// emit completes a payload and queues it for every hook that wants it. They all
// get the same GUID.
func (r *Repo) emit(event, action, sender string, payload object) {
	payload.with(object{"repository": r.jsonWithProperties(), "sender": r.hub.user(cmp.Or(sender, "ghost"))})
	if action != "" {
		payload["action"] = action
	}
	if r.inOrg() {
		payload["organization"] = r.hub.organization(r.owner)
	}
	r.notifyOf(action, sender, payload)
	guid := newGUID()
	for _, k := range r.hub.hooks {
		if !k.wants(r, event) {
			continue
		}
		delete(payload, "installation")
		if k.app != nil {
			payload["installation"] = identity("II", k.app.installedOn(r).id)
		} else if k.targetType == appTarget {
			payload["installation"] = identity("II", r.hub.idOf("installation", r.owner))
		}
		k.queue(Webhook{Event: event, GUID: guid, Payload: encode(payload)})
	}
}
