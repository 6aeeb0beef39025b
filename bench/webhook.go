package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A sender makes webhooks, each of a different issue opened by an outsider.
type sender struct {
	standIns      *standIns
	before, after []byte       // the payload, on each side of the issue's number
	last          atomic.Int64 // the last number used
}

// newSender starts from the issues.opened payload in a file, or else from the
// stand-in's. It pads that to size with the kind of field that fills GitHub's.
func newSender(env *standIns, file string, size int) (*sender, error) {
	repo := fakehub.New(new(sandbox.Network).Client()).AddRepo("acme/shop", fakehub.Settings{})
	hook := holdWebhooks(repo)
	repo.OpenIssue("visitor", "Checkout fails with an empty cart", "Pressing **Pay** with no items throws `index out of range`.")
	webhook := hook.TakeHeld()[0]
	if file != "" {
		payload, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		webhook.Payload = payload
	}
	const placeholder = 987654321
	webhook = webhook.With("issue.number", placeholder).With("issue.author_association", "NONE")
	for i := 0; len(webhook.Payload) < size; i++ {
		webhook = webhook.With(fmt.Sprintf("repository.field%d_url", i), "https://api.github.com/repos/acme/shop/things{/id}")
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, webhook.Payload); err != nil {
		return nil, err
	}
	s := &sender{standIns: env}
	s.before, s.after, _ = bytes.Cut(compact.Bytes(), fmt.Append(nil, placeholder))
	return s, nil
}

// holdWebhooks adds a hook that sends nothing, and keeps its webhooks to be taken.
func holdWebhooks(repo *fakehub.Repo) *fakehub.Hook {
	hook := repo.AddHook(fakehub.HookConfig{URL: "http://nowhere.test"})
	hook.SetMode(fakehub.Hold)
	return hook
}

func sign(body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

func (s *sender) send(url string) error {
	body := make([]byte, 0, len(s.before)+10+len(s.after))
	body = append(body, s.before...)
	body = fmt.Append(body, s.last.Add(1))
	body = append(body, s.after...)
	return s.standIns.deliver(url, "issues", body)
}

func (env *standIns) deliver(url, event string, body []byte) error {
	_, err := env.do(http.MethodPost, url+"/github", body,
		"X-GitHub-Event", event, "X-GitHub-Delivery", rand.Text(), "X-Hub-Signature-256", sign(body))
	return err
}
