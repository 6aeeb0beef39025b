package fakehub_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

const (
	api         = "http://github.test"
	app         = "/repos/owner/app"
	receiverURL = "http://receiver.test/github"
)

// rig is a hub with one repository and a hook whose receiver accepts
// everything. Each user's token is their login.
type rig struct {
	*testing.T
	net  *sandbox.Network
	hub  *fakehub.Hub
	repo *fakehub.Repo
	hook *fakehub.Hook
	seen int // deliveries that wantEvents has passed
}

// inRig runs a test in a bubble.
func inRig(t *testing.T, s fakehub.Settings, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		w := &rig{T: t, net: &sandbox.Network{}, seen: 1}
		w.hub = fakehub.New(w.net.Client())
		w.net.Handle("github.test", w.hub)
		w.receiver(func(http.ResponseWriter, *http.Request) {})
		for _, login := range []string{"owner", "member", "visitor"} {
			w.hub.AddToken(fakehub.Token{Value: login, Login: login})
		}
		w.repo = w.hub.AddRepo("owner/app", s)
		w.repo.SetRole("member", fakehub.Collaborator)
		w.hook = w.repo.AddHook(fakehub.HookConfig{URL: receiverURL, Secret: "secret"})
		test(w)
	})
}

func (w *rig) receiver(h http.HandlerFunc) { w.net.Handle("receiver.test", h) }

type answer struct {
	header http.Header
	body   []byte
}

// send makes a request, written as "GET /path", and follows no redirect.
func (w *rig) send(token, request, body string, headers ...string) (int, answer, error) {
	method, target, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(w.Context(), method, api+strings.TrimPrefix(target, api), strings.NewReader(body))
	if err != nil {
		return 0, answer{}, err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := w.net.RoundTrip(req)
	if err != nil {
		return 0, answer{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, answer{resp.Header, data}, err
}

// call is send for a request that must get the given status.
func (w *rig) call(want int, token, request, body string, headers ...string) answer {
	w.Helper()
	status, a, err := w.send(token, request, body, headers...)
	if err != nil || status != want {
		w.Fatalf("%s by %s: status %d, want %d: %v %s", request, token, status, want, err, a.body)
	}
	return a
}

func (w *rig) get(path string) answer {
	w.Helper()
	return w.call(http.StatusOK, "owner", "GET "+path, "")
}

// next returns the address of the next page, or "".
func (a answer) next() string {
	before, _, found := strings.Cut(a.header.Get("Link"), `>; rel="next"`)
	if !found {
		return ""
	}
	return before[strings.LastIndex(before, "<")+1:]
}

func parse(data []byte) (v any) {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	if err := d.Decode(&v); err != nil {
		return err
	}
	return v
}

// field prints the value at a dotted path; "#" is a list's length.
func field(data []byte, path string) string {
	v := parse(data)
	for key := range strings.SplitSeq(path, ".") {
		switch at := v.(type) {
		case map[string]any:
			v = at[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(at) {
				v = at[i]
			} else {
				v = len(at)
			}
		}
	}
	return fmt.Sprint(v)
}

// wantFields takes pairs of a path and its printed value.
func (w *rig) wantFields(data []byte, pairs ...string) {
	w.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := field(data, pair[0]); got != pair[1] {
			w.Errorf("%s = %s, want %s", pair[0], got, pair[1])
		}
	}
}

func (w *rig) last() fakehub.Delivery {
	all := w.hook.Deliveries()
	return all[len(all)-1]
}

// skipEvents makes wantEvents start from here.
func (w *rig) skipEvents() { w.seen = len(w.hook.Deliveries()) }

// wantEvents checks the webhooks since the last check, as "event.action ...".
func (w *rig) wantEvents(want string) {
	w.Helper()
	var got []string
	for _, d := range w.hook.Deliveries()[w.seen:] {
		got = append(got, d.Event+"."+d.Action())
	}
	w.skipEvents()
	if !slices.Equal(got, strings.Fields(want)) {
		w.Errorf("webhooks = %v, want [%s]", got, want)
	}
}

func (w *rig) equal(what string, got, want any) {
	w.Helper()
	if got != want {
		w.Errorf("%s = %v, want %v", what, got, want)
	}
}
