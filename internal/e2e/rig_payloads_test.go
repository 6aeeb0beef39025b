package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// GitHub's published example payloads are not part of this project. These tests
// look for them as EVENT/NAME.json in the folder that PAGER_TEST_PAYLOADS names,
// or else beside the checkout.
func payloadFolder() string {
	return cmp.Or(os.Getenv("PAGER_TEST_PAYLOADS"), "../../../shared/data/github-webhooks")
}

// payloadDir skips the test if they are not there.
func payloadDir(t testing.TB) string {
	dir := payloadFolder()
	if _, err := os.Stat(dir); err != nil {
		t.Skip("this needs the example payloads of github.com/octokit/webhooks; name their folder in PAGER_TEST_PAYLOADS")
	}
	return dir
}

// realPayload returns an example with some fields, given as pairs of a path and a value, changed.
func realPayload(t testing.TB, name string, changes ...any) fakehub.Webhook {
	t.Helper()
	payload, err := os.ReadFile(filepath.Join(payloadDir(t), name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	w := fakehub.Webhook{Event: filepath.Dir(name), Payload: payload}
	for change := range slices.Chunk(changes, 2) {
		w = w.With(change[0].(string), change[1])
	}
	return w
}

// A realEvent is an example's name, and changes to it.
type realEvent []any

func (e realEvent) webhook(t testing.TB) fakehub.Webhook {
	t.Helper()
	return realPayload(t, e[0].(string), e[1:]...)
}

// serveRepo has GitHub's stand-in answer for an example's repository, and returns its path.
func (s *fixture) serveRepo(t testing.TB, w fakehub.Webhook) string {
	t.Helper()
	var example struct{ Repository json.RawMessage }
	var repo struct{ ID int64 }
	if err := json.Unmarshal(w.Payload, &example); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(example.Repository, &repo); err != nil {
		t.Fatal(err)
	}
	path := fmt.Sprint("/repositories/", repo.ID)
	s.github.Inject(fakehub.Fault{Path: path, Reply: fakehub.Status(http.StatusOK, string(example.Repository))})
	return path
}
