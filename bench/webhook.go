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
	*world
	before, after []byte // the issue's number
	last          atomic.Int64
}

// newSender starts from the issues.opened payload in a file, or else from the
// stand-in's. It pads that to size with the kind of field that fills GitHub's.
func newSender(w *world, file string, size int) (*sender, error) {
	repo := fakehub.New(new(sandbox.Network).Client()).AddRepo("acme/shop", fakehub.Settings{})
	hook := holdWebhooks(repo)
	repo.OpenIssue("visitor", "Checkout fails with an empty cart", "Pressing **Pay** with no items throws `index out of range`.")
	webhook := hook.TakeHeld()[0]
	if file != "" {
		var err error
		if webhook.Payload, err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	const mark = 987654321
	webhook = webhook.With("issue.number", mark).With("issue.author_association", "NONE")
	for i := 0; len(webhook.Payload) < size; i++ {
		webhook = webhook.With(fmt.Sprintf("repository.field%d_url", i), "https://api.github.com/repos/acme/shop/things{/id}")
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, webhook.Payload)
	s := &sender{world: w}
	s.before, s.after, _ = bytes.Cut(compact.Bytes(), fmt.Append(nil, mark))
	return s, err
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
	body = append(fmt.Append(append(body, s.before...), s.last.Add(1)), s.after...)
	return s.deliver(url, "issues", body)
}

func (w *world) deliver(url, event string, body []byte) error {
	_, err := w.do(http.MethodPost, url+"/github", body,
		"X-GitHub-Event", event, "X-GitHub-Delivery", rand.Text(), "X-Hub-Signature-256", sign(body))
	return err
}
