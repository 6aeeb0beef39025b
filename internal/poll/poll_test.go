package poll

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/schedule"
)

func TestANewIssueIsStoredWithinOnePeriodAndSettlesWhenItIsClosed(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.run()
		f.Pass(90 * time.Second)
		issue := f.Repo.OpenIssue("visitor", "A bug", "")
		f.Pass(time.Minute)
		f.WantTitles("A bug")
		issue.Close("owner")
		f.Pass(time.Minute)
		f.WantTitles()
	})
}

func TestARepositoryWhoseWebhooksArriveIsPolledAtTheSlowerPeriod(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.run()
		f.Pass(30 * time.Second)
		f.Must(f.Records.Update(func(tx *store.Tx) error {
			return f.Records.ChangeRepo(tx, f.Repo.ID(), func(repo *records.Repo) { repo.Delivered = time.Now() })
		}))
		f.Repo.OpenIssue("visitor", "A bug", "")
		f.Pass(55 * time.Minute)
		f.WantTitles()
		f.Pass(6 * time.Minute)
		f.WantTitles("A bug")
	})
}

func TestARefusedFeedIsPausedAndNotedAndStopsNoOther(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.TokenLacks(fakehub.DependabotAlerts)
		f.run()
		f.Repo.OpenIssue("visitor", "A bug", "")
		f.Pass(50 * time.Minute)
		f.WantTitles("A bug")
		if calls := len(f.Hub.Calls("GET", "*/dependabot/alerts")); calls != 1 {
			f.Errorf("the refused feed was polled %d times, want once", calls)
		}
		if notes := f.health().Notes; len(notes) != 1 || !strings.Contains(notes[0], "Dependabot alerts in owner/app") {
			f.Errorf("the notes are %q, want one about the alerts", notes)
		}
	})
}

func TestAThreadThatCannotBeReadDelaysNoOtherAndIsRetried(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.run()
		f.Pass(30 * time.Second)
		f.Repo.OpenIssue("visitor", "Failing", "").Comment("visitor", "Any news?")
		f.Repo.OpenIssue("visitor", "Fine", "")
		fix := f.Hub.Inject(fakehub.Fault{Path: "*/issues/1/comments", Reply: fakehub.BadGateway})
		f.Pass(time.Minute)
		f.WantTitles("Fine")
		if notes := strings.Join(f.health().Notes, "; "); !strings.Contains(notes, "#1: GitHub answered 502") {
			f.Errorf("the notes are %q, want the thread and its failure", notes)
		}
		fix()
		f.Pass(time.Minute)
		f.WantTitles("Failing", "Fine")
	})
}

func TestWithoutSettingsTheUsersNewRepositoryIsFoundWithinAnHour(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.Watched = nil
		f.run()
		f.Pass(time.Minute)
		f.Repo = f.Hub.AddRepo("owner/new", fakehub.Settings{})
		f.Repo.OpenIssue("visitor", "A bug", "")
		f.Pass(time.Hour)
		f.WantTitles("A bug")
	})
}

func TestAWrappedStepSeesWhatEndedWithoutAWebhook(t *testing.T) {
	withFixture(t, 24*time.Hour, func(f *fixture) {
		issue := f.Repo.OpenIssue("visitor", "A bug", "")
		f.run()
		f.Pass(time.Minute)
		unsettled, err := (&repoStore{cfg: &f.poller.cfg, repoID: f.Repo.ID()}).Unsettled()
		f.Must(err)
		issue.Close("owner")

		seen := []string{"the step did not run"}
		step := f.poller.WithFreshItems(schedule.Step{Do: func(context.Context, string) error {
			seen = f.Titles()
			return nil
		}})
		f.Must(step.Do(f.Context(), string(unsettled[0].ID)))
		if len(seen) != 0 {
			f.Errorf("the step saw %q, want the issue settled", seen)
		}
	})
}

func TestAFirstPollListsEventsOnlyWhereTheyCanMatter(t *testing.T) {
	for name, reopened := range map[string]bool{"a plain issue": false, "a reopened one": true} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, time.Minute, func(f *fixture) {
				issue := f.Repo.OpenIssue("visitor", "A bug", "")
				if reopened {
					issue.Comment("owner", "Fixed.")
					issue.Close("owner")
					issue.Reopen("visitor")
				}
				f.run()
				f.Pass(30 * time.Second)
				f.WantTitles("A bug")
				if listed := len(f.Hub.Calls("GET", "*/issues/events")) > 0; listed != reopened {
					f.Errorf("events listed: %v", listed)
				}
			})
		})
	}
}
