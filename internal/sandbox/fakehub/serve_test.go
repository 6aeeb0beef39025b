package fakehub_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestTokenNeedsItsRolePermissionAndTime(t *testing.T) {
	inRig(t, fakehub.Settings{Private: true}, func(w *rig) {
		w.hub.AddToken(fakehub.Token{
			Value: "narrow", Login: "owner", Expires: time.Now().Add(time.Hour),
			Lacks: []fakehub.Permission{fakehub.RepoHooks}, ReadOnly: []fakehub.Permission{fakehub.Issues},
		})
		w.repo.OpenIssue("member", "Title", "")
		w.wantFields(w.call(401, "unknown", "GET /user", "").body, "message", "Bad credentials")
		w.call(404, "visitor", "GET "+app, "")
		w.call(404, "member", "GET "+app+"/hooks", "")
		w.call(403, "narrow", "GET "+app+"/hooks", "")
		a := w.call(403, "narrow", "POST "+app+"/issues/1/comments", `{"body":"Hello"}`)
		w.equal("accepted permissions", a.header.Get("X-Accepted-GitHub-Permissions"), "issues=write")
		a = w.call(200, "narrow", "GET "+app+"/issues/1", "")
		w.equal("expiry", a.header.Get("GitHub-Authentication-Token-Expiration"), "2000-01-01 01:00:00 UTC")
		time.Sleep(time.Hour)
		w.call(401, "narrow", "GET /user", "")
	})
}

func TestOldNameRedirectsToTheID(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		w.repo.OpenIssue("visitor", "Title", "")
		w.repo.Rename("owner", "owner/renamed")
		w.wantEvents("issues.opened repository.renamed")
		byID := fmt.Sprintf("%s/repositories/%d/issues", api, w.repo.ID())
		w.equal("location", w.call(301, "owner", "GET "+app+"/issues?state=all", "").header.Get("Location"), byID+"?state=all")
		w.call(307, "owner", "PATCH "+app+"/issues/1", `{"state":"closed"}`)
		w.get(byID + "/1")
		w.get("/repos/OWNER/Renamed")
		w.equal("calls by name", len(w.hub.Calls("GET", "/repos/owner/renamed/issues/*")), 1)
	})
}

func TestUnchangedListIsFreeAndTheLimitResets(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		w.hub.SetRateLimit(2)
		const list = "GET " + app + "/issues?state=all&sort=updated"
		tag := w.call(200, "owner", list, "").header.Get("ETag")
		w.equal("remaining", w.call(304, "owner", list, "", "If-None-Match", tag).header.Get("X-RateLimit-Remaining"), "1")
		w.repo.OpenIssue("visitor", "Title", "")
		w.call(200, "owner", list, "", "If-None-Match", tag)
		w.equal("remaining", w.call(403, "owner", list, "").header.Get("X-RateLimit-Remaining"), "0")
		w.call(200, "member", list, "")
		time.Sleep(time.Hour)
		w.call(200, "owner", list, "")
	})
}

func TestListsPageAndFilterBySince(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		first := w.repo.OpenIssue("visitor", "Title", "")
		for range 100 {
			w.repo.OpenIssue("visitor", "Title", "")
		}
		a := w.get(app + "/issues?per_page=500")
		w.wantFields(a.body, "#", "100", "0.number", "101")
		a = w.get(a.next())
		w.wantFields(a.body, "#", "1", "0.number", "1")
		w.equal("next", a.next(), "")

		first.Comment("owner", "Within the same second.")
		since := "?sort=updated&since=" + field(w.last().Payload, "issue.updated_at")
		w.wantFields(w.get(app+"/issues"+since).body, "#", "1", "0.number", "1")
		w.wantFields(w.get(app+"/issues/comments"+since).body, "#", "1", "0.author_association", "OWNER")
	})
}

func TestFaultTakesMatchingCallsUntilUsedUpOrCleared(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		w.hub.Inject(fakehub.Fault{Path: "/user", Times: 1, Reply: fakehub.BadGateway})
		w.hub.Inject(fakehub.Fault{Path: "/user", Times: 1, Reply: fakehub.PrimaryLimit(403, time.Now())})
		lift := w.hub.Inject(fakehub.Fault{Method: "GET", Path: "/us*", Reply: fakehub.SecondaryLimit(429, time.Minute)})
		w.get(app)
		w.equal("type", w.call(502, "owner", "GET /user", "").header.Get("Content-Type"), "text/html")
		w.equal("remaining", w.call(403, "owner", "GET /user", "").header.Get("X-RateLimit-Remaining"), "0")
		w.equal("wait", w.call(429, "owner", "GET /user", "").header.Get("Retry-After"), "60")
		w.call(429, "owner", "GET /user/repos", "")
		lift()
		w.get("/user")
	})
}

func TestLostAnswerStillHasItsEffect(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		issue := w.repo.OpenIssue("visitor", "Title", "")
		w.hub.Inject(fakehub.Fault{Method: "POST", Times: 1, After: true, Reply: fakehub.Disconnect})
		_, _, err := w.send("member", "POST "+app+"/issues/1/comments", `{"body":"Hello"}`)
		w.equal("broken", errors.Is(err, sandbox.ErrBroken), true)
		w.equal("comment", issue.State().Comments[0].Body, "Hello")
		w.wantEvents("issues.opened issue_comment.created")
		c := w.hub.Calls("POST", "*/comments")[0]
		w.equal("call", fmt.Sprint(c.Login, c.Body, c.Status), `member{"body":"Hello"}201`)
	})
}

func TestHungCallEndsWithItsContextAndBlocksNoOther(t *testing.T) {
	hub := fakehub.New(nil)
	server := httptest.NewServer(hub)
	defer server.Close() // waits for the handler
	ctx, cancel := context.WithCancel(t.Context())
	hub.Inject(fakehub.Fault{Reply: func(w http.ResponseWriter, r *http.Request) {
		hub.AddRepo("owner/app", fakehub.Settings{})
		cancel()
		fakehub.Hang(w, r)
	}})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/graphql", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	resp, err := server.Client().Do(req)
	if err == nil {
		resp.Body.Close()
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
