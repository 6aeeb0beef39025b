package webhook

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestAWebhookIsStoredByTheTimeThatItIsAcknowledged(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.Repo.OpenIssue("visitor", "A bug", "")
		f.WantTitles("A bug")
		if !f.health().Arriving {
			f.Error("health does not say that webhooks arrive")
		}
	})
}

func TestAGUIDThatHasArrivedIsNotAppliedAgain(t *testing.T) {
	withFixture(t, func(f *fixture) {
		for number, title := range []string{"First", "Second"} {
			d, err := github.Parse("issues", fmt.Appendf(nil,
				`{"action":"opened","repository":{"id":%d,"full_name":"owner/app"},"issue":{"number":%d,"title":%q,
				"state":"open","user":{"login":"visitor"},
				"created_at":"2000-01-01T00:00:00Z","updated_at":"2000-01-01T00:00:00Z"}}`,
				f.Repo.ID(), number+1, title))
			f.Must(err)
			d.GUID = "the same"
			f.Must(f.receiver.Receive(d))
		}
		f.WantTitles("First")
	})
}

func TestAMissedWebhookIsRedeliveredOnce(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.interceptStatus.Store(http.StatusBadGateway)
		f.Repo.OpenIssue("visitor", "Missed", "")
		f.interceptStatus.Store(0)
		f.WantTitles()
		f.runStep()
		f.runStep()
		f.WantTitles("Missed")
		if n := f.redeliveries(); n != 1 {
			f.Errorf("pager asked for %d redeliveries, want 1", n)
		}
	})
}

func TestAWebhookThatNeverArrivesIsFetchedAndItsHookIsBrokenUntilItDelivers(t *testing.T) {
	for _, status := range []int32{http.StatusNotFound, http.StatusOK} {
		withFixture(t, func(f *fixture) {
			f.interceptStatus.Store(http.StatusBadGateway)
			f.Repo.OpenIssue("visitor", "Missed", "")
			f.interceptStatus.Store(status)
			f.runStep()
			f.WantTitles("Missed")
			if got := f.health().Broken["owner/app"]; got.Code != int(status) || f.redeliveries() != 3 {
				f.Errorf("after %d redeliveries health has %+v, want 3 and %d", f.redeliveries(), got, status)
			}
			f.interceptStatus.Store(0)
			f.Repo.OpenIssue("visitor", "Delivered", "")
			if broken := f.health().Broken; len(broken) != 0 {
				f.Errorf("still broken after a delivery: %v", broken)
			}
		})
	}
}

func TestARefusalToListAttemptsIsANoteAndNoFailure(t *testing.T) {
	withFixture(t, func(f *fixture) {
		fix := f.Hub.Inject(fakehub.Fault{Path: "*/deliveries", Reply: fakehub.Status(403, `{"message":"No"}`)})
		f.runStep()
		if notes := f.health().Notes; len(notes) != 1 || !strings.Contains(notes[0], "(owner/app: GitHub answered 403: No)") {
			f.Errorf("the notes are %q, want one with the refusal", notes)
		}
		fix()
		f.runStep()
		if notes := f.health().Notes; len(notes) != 0 {
			f.Errorf("the notes are %q, want none", notes)
		}
	})
}
