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

// deliver posts a webhook, and waits for the one card that holds a text and
// is about none of the release's repositories.
func (s *site) deliver(w fakehub.Webhook, text string) fakegram.Message {
	s.t.Helper()
	if status := s.post(w, false); status != http.StatusAccepted {
		s.t.Fatalf("a webhook of %s was answered with %d", w.Event, status)
	}
	var cards []fakegram.Message
	s.until("one new card holds "+text, func() bool {
		cards = slices.DeleteFunc(s.cards(text), func(m fakegram.Message) bool { return strings.Contains(m.Text, "acme/") })
		return len(cards) == 1
	})
	return cards[0]
}

func TestOnTheReleasedStoreServeDoesItsJobWithRealPayloads(t *testing.T) {
	payloadDir(t)
	s, _ := newReleasedSite(t, unpolled)
	s.serve()

	for kind, life := range realLives() {
		first := s.deliver(life.pages.webhook(t), life.says[0])
		s.deliver(life.changes.webhook(t), life.says[1])
		last := s.deliver(life.settles.webhook(t), life.says[2])
		if labels := last.Labels(); len(labels) != 1 || last.Topic != first.Topic {
			t.Errorf("the settled %s has the buttons %q in topic %d, want only Open in topic %d", kind, labels, last.Topic, first.Topic)
		}
	}

	// One more issue is closed from its card, and GitHub answers with the real issue.
	opened := realPayload(t, "issues/opened", "issue.author_association", "NONE", "issue.number", 9, "issue.title", "To be closed")
	var closed struct{ Issue json.RawMessage }
	now := time.Now().UTC().Format(time.RFC3339)
	s.must(json.Unmarshal(opened.With("issue.state", "closed").With("issue.closed_at", now).With("issue.updated_at", now).Payload, &closed))
	path := s.serveRepo(t, opened) + "/issues/9"
	s.github.Inject(fakehub.Fault{Method: "PATCH", Path: path, Reply: fakehub.Status(http.StatusOK, string(closed.Issue))})
	s.deliver(opened, "To be closed")
	s.pressOn("To be closed", "Close")
	s.until("the card asks to confirm", func() bool { return label(s.cards("To be closed")[0], "Confirm") != "Confirm" })
	time.Sleep(item.DoubleTap)
	s.pressOn("To be closed", "Confirm")
	s.until("the card has settled", func() bool { return len(s.cards("To be closed", "Closed")) == 1 })
	if calls := len(s.github.Calls("PATCH", path)); calls != 1 {
		t.Errorf("GitHub got %d calls to close the issue, want 1", calls)
	}
}
