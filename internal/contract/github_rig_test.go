package contract

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A scratchRepo is a repository that the tests may fill with anything.
type scratchRepo struct {
	*service
	api, token string
	name       string
	login      string // of the token's user
	info       struct {
		ID            int64
		Node          string `json:"node_id"`
		DefaultBranch string `json:"default_branch"`
	}
	standIn *fakehub.Repo // nil if it is the real one
}

func withScratchRepo(t *testing.T, test func(*scratchRepo)) {
	withService(t, func(s *service) {
		r := &scratchRepo{service: s}
		if s.standIns == nil {
			r.api = cmp.Or(os.Getenv("PAGER_TEST_GITHUB_API_URL"), "https://api.github.com")
			r.token = s.setting("PAGER_TEST_GITHUB_TOKEN")
			r.name = s.setting("PAGER_TEST_GITHUB_REPO")
		} else {
			r.serveStandIn()
		}
		if !isScratch(r.name) {
			s.Fatalf(`the tests write to %s, so its name must have "scratch" in it`, r.name)
		}
		r.login = decode[struct{ Login string }](s, r.atRoot("GET", "/user", nil)).Login
		res := r.atRoot("GET", "/repos/"+r.name, nil)
		r.wantSuccess(res)
		r.must(json.Unmarshal(res.body, &r.info))
		test(r)
	})
}

func isScratch(fullName string) bool {
	_, name, _ := strings.Cut(fullName, "/")
	return strings.Contains(strings.ToLower(name), "scratch")
}

func TestOnlyARepositoryThatIsCalledScratchIsWrittenTo(t *testing.T) {
	for name, want := range map[string]bool{"ann/pager-Scratch": true, "ann/shop": false, "scratch/shop": false} {
		if isScratch(name) != want {
			t.Errorf("%s: got %v", name, !want)
		}
	}
}

func (r *scratchRepo) serveStandIn() {
	r.api = "http://github.test"
	r.token = "token"
	r.name = "owner/scratch"
	hub := fakehub.New(nil)
	hub.AddToken(fakehub.Token{Value: r.token, Login: "owner", Scopes: []string{"repo", "workflow"}})
	off := []fakehub.Permission{fakehub.DependabotAlerts, fakehub.CodeAlerts, fakehub.SecretAlerts}
	r.standIn = hub.AddRepo(r.name, fakehub.Settings{Private: true, Off: off})
	r.standIns.Handle("github.test", hub)
}

func (r *scratchRepo) authorized() http.Header {
	return http.Header{"Authorization": {"Bearer " + r.token}, "X-Github-Api-Version": {"2022-11-28"}}
}

// atRoot makes a call. It leaves a second after a write, as GitHub asks. The next change
// then also gets a later time, since GitHub counts whole seconds.
func (r *scratchRepo) atRoot(method, path string, body fields) response {
	r.Helper()
	res := r.send(method, r.api+path, r.authorized(), body)
	if method != "GET" {
		time.Sleep(1100 * time.Millisecond)
	}
	return res
}

// call makes a call below the repository's name.
func (r *scratchRepo) call(method string, body fields, format string, args ...any) response {
	r.Helper()
	return r.atRoot(method, "/repos/"+r.name+fmt.Sprintf(format, args...), body)
}

func get[T any](r *scratchRepo, format string, args ...any) T {
	r.Helper()
	return decode[T](r.service, r.call("GET", nil, format, args...))
}

func (r *scratchRepo) post(body fields, format string, args ...any) {
	r.Helper()
	r.wantSuccess(r.call("POST", body, format, args...))
}

// A thread is an issue or a pull request.
type thread struct {
	Number  int
	Updated time.Time `json:"updated_at"`
	Head    struct{ Ref, SHA string }
}

func (r *scratchRepo) openIssue() thread {
	r.Helper()
	return decode[thread](r.service, r.call("POST", fields{"title": r.Name()}, "/issues"))
}

func (r *scratchRepo) openPull() thread {
	r.Helper()
	branch := r.newBranch()
	r.commit(branch, uniqueName(), "A change\n")
	return r.openPullFrom(branch)
}

func (r *scratchRepo) openPullFrom(branch string) thread {
	r.Helper()
	body := fields{"title": r.Name(), "head": branch, "base": r.info.DefaultBranch}
	pull := decode[thread](r.service, r.call("POST", body, "/pulls"))
	time.Sleep(5 * time.Second) // GitHub does more to a new pull request in the background
	return pull
}

func (r *scratchRepo) comment(on thread) {
	r.Helper()
	r.post(fields{"body": "A comment"}, "/issues/%d/comments", on.Number)
}

func uniqueName() string { return "contract-" + strings.ToLower(rand.Text()[:10]) }

func (r *scratchRepo) headOf(branch string) string {
	r.Helper()
	return get[struct{ Object struct{ SHA string } }](r, "/git/ref/heads/%s", branch).Object.SHA
}

func (r *scratchRepo) newBranch() string {
	r.Helper()
	branch := uniqueName()
	r.post(fields{"ref": "refs/heads/" + branch, "sha": r.headOf(r.info.DefaultBranch)}, "/git/refs")
	return branch
}

// commit adds a file to a branch.
func (r *scratchRepo) commit(branch, path, text string) {
	r.Helper()
	file := fields{"message": "Add " + path, "branch": branch, "content": base64.StdEncoding.EncodeToString([]byte(text))}
	r.wantSuccess(r.call("PUT", file, "/contents/%s", path))
}
