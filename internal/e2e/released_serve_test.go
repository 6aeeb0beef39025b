package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

// deliver posts a webhook, and waits for the one card that contains a text and
// is about none of the release's repositories.
func (r *processRig) deliver(w fakehub.Webhook, text string) fakegram.Message {
	r.t.Helper()
	if status := r.post(w, false); status != http.StatusAccepted {
		r.t.Fatalf("a webhook of %s was answered with %d", w.Event, status)
	}
	var cards []fakegram.Message
	r.waitUntil("one new card holds "+text, func() bool {
		cards = slices.DeleteFunc(r.cards(text), func(m fakegram.Message) bool { return strings.Contains(m.Text, "acme/") })
		return len(cards) == 1
	})
	return cards[0]
}

func TestOnTheReleasedStoreServeDoesItsJobWithRealPayloads(t *testing.T) {
	payloadDir(t)
	r, _ := newReleasedProcessRig(t, pollingOff)
	r.serve()

	for kind, lifecycle := range realLifecycles() {
		first := r.deliver(lifecycle.pages.webhook(t), lifecycle.wantText[0])
		r.deliver(lifecycle.changes.webhook(t), lifecycle.wantText[1])
		last := r.deliver(lifecycle.settles.webhook(t), lifecycle.wantText[2])
		if labels := last.Labels(); len(labels) != 1 || last.Topic != first.Topic {
			t.Errorf("the settled %s has the buttons %q in topic %d, want only Open in topic %d",
				kind, labels, last.Topic, first.Topic)
		}
	}

	// One more issue is closed from its card, and GitHub answers with the real issue.
	opened := realPayload(t, "issues/opened", "issue.author_association", "NONE", "issue.number", 9, "issue.title", "To be closed")
	var closed struct{ Issue json.RawMessage }
	now := time.Now().UTC().Format(time.RFC3339)
	r.must(json.Unmarshal(opened.With("issue.state", "closed").With("issue.closed_at", now).With("issue.updated_at", now).Payload,
		&closed))
	path := r.serveRepo(t, opened) + "/issues/9"
	r.github.Inject(fakehub.Fault{Method: "PATCH", Path: path, Reply: fakehub.Status(http.StatusOK, string(closed.Issue))})
	r.deliver(opened, "To be closed")
	r.pressOn("To be closed", "Close")
	r.waitUntil("the card asks why", func() bool { return label(r.cards("To be closed")[0], "Completed") != "Completed" })
	time.Sleep(item.DoubleTap)
	r.pressOn("To be closed", "Completed")
	r.waitUntil("the card has settled", func() bool { return len(r.cards("To be closed", "Closed")) == 1 })
	if calls := len(r.github.Calls("PATCH", path)); calls != 1 {
		t.Errorf("GitHub got %d calls to close the issue, want 1", calls)
	}
}
