package fakehub_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestWebhooksAreSignedAsSentAndShareTheirGUID(t *testing.T) {
	inRig(t, fakehub.Settings{Org: true}, func(w *rig) {
		w.hub.AddOrgHook("owner", fakehub.HookConfig{URL: receiverURL, Secret: "secret", Form: true})
		var headers []http.Header
		var bodies []string
		w.receiver(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			mac := hmac.New(sha256.New, []byte("secret"))
			mac.Write(body)
			w.equal("signature", r.Header.Get("X-Hub-Signature-256"), fmt.Sprintf("sha256=%x", mac.Sum(nil)))
			w.equal("issues that the receiver can read", field(w.get(app+"/issues").body, "#"), "1")
			headers = append(headers, r.Header)
			bodies = append(bodies, string(body))
		})
		w.repo.OpenIssue("renovate[bot]", "A & B", "")
		w.equal("GUID", headers[0].Get("X-GitHub-Delivery"), headers[1].Get("X-GitHub-Delivery"))
		w.equal("target", headers[1].Get("X-GitHub-Hook-Installation-Target-Type"), "organization")
		w.equal("form", bodies[1], "payload="+url.QueryEscape(bodies[0]))
		w.wantFields([]byte(bodies[0]), "issue.user.type", "Bot", "issue.body", "<nil>", "organization.login", "owner")
	})
}

func TestHeldWebhooksCanBeAlteredAndReordered(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		w.hook.SetMode(fakehub.Hold)
		issue := w.repo.OpenIssue("visitor", "Title", "")
		opened := w.hook.TakeHeld()[0]
		issue.Close("owner")
		w.wantEvents("")
		w.hook.Release()
		w.hook.Send(opened.With("issue.user", nil))
		w.wantEvents("issues.closed issues.opened")
		w.wantFields(w.last().Payload, "issue.user", "<nil>", "issue.title", "Title")
	})
}

func TestFailedDeliveryCanBeRedeliveredForThreeDays(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		list := fmt.Sprintf("%s/hooks/%d/deliveries", app, w.hook.ID())
		w.hook.SetMode(fakehub.Drop)
		w.repo.OpenIssue("visitor", "Title", "")
		w.hook.SetMode(fakehub.Deliver)
		newest := w.get(list + "?per_page=1")
		w.wantFields(newest.body, "0.status", "failed to connect", "0.status_code", "502", "0.action", "opened")
		id := field(newest.body, "0.id")
		w.equal("digits", len(id), 19)
		w.wantFields(w.get(list+"/"+id).body, "request.payload.issue.title", "Title")

		w.call(202, "owner", "POST "+list+"/"+id+"/attempts", "")
		w.wantFields(w.get(list).body, "#", "3", "0.status", "OK", "0.redelivery", "true", "0.guid", field(newest.body, "0.guid"))
		w.wantFields(w.get(newest.next()).body, "0.event", "ping")

		time.Sleep(72*time.Hour + time.Second)
		w.wantFields(w.get(list).body, "#", "0")
		w.call(404, "owner", "POST "+list+"/"+id+"/attempts", "")
	})
}

func TestSlowOrRefusingReceiverIsAFailedDelivery(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		w.receiver(fakehub.Status(503, ""))
		issue := w.repo.OpenIssue("visitor", "Title", "")
		w.equal("status", w.last().Status, "Invalid HTTP Response: 503")
		w.receiver(fakehub.Hang)
		start := time.Now()
		issue.Close("owner")
		w.equal("status", w.last().Status, "timed out")
		w.equal("wait", time.Since(start), 10*time.Second)
	})
}
