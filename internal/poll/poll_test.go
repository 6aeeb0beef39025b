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
		f.pass(90 * time.Second)
		issue := f.repo.OpenIssue("visitor", "A bug", "")
		f.pass(time.Minute)
		f.wantTitles("A bug")
		issue.Close("owner")
		f.pass(time.Minute)
		f.wantTitles()
	})
}

func TestARepositoryWhoseWebhooksArriveIsPolledAtTheSlowerPeriod(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.run()
		f.pass(30 * time.Second)
		f.must(f.records.Update(func(tx *store.Tx) error {
			return f.records.ChangeRepo(tx, f.repo.ID(), func(repo *records.Repo) { repo.Delivered = time.Now() })
		}))
		f.repo.OpenIssue("visitor", "A bug", "")
		f.pass(55 * time.Minute)
		f.wantTitles()
		f.pass(6 * time.Minute)
		f.wantTitles("A bug")
	})
}

func TestARefusedFeedIsPausedAndNotedAndStopsNoOther(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.tokenLacks(fakehub.DependabotAlerts)
		f.run()
		f.repo.OpenIssue("visitor", "A bug", "")
		f.pass(50 * time.Minute)
		f.wantTitles("A bug")
		if calls := len(f.hub.Calls("GET", "*/dependabot/alerts")); calls != 1 {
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
		f.pass(30 * time.Second)
		f.repo.OpenIssue("visitor", "Failing", "").Comment("visitor", "Any news?")
		f.repo.OpenIssue("visitor", "Fine", "")
		fix := f.hub.Inject(fakehub.Fault{Path: "*/issues/1/comments", Reply: fakehub.BadGateway})
		f.pass(time.Minute)
		f.wantTitles("Fine")
		if notes := strings.Join(f.health().Notes, "; "); !strings.Contains(notes, "#1: GitHub answered 502") {
			f.Errorf("the notes are %q, want the thread and its failure", notes)
		}
		fix()
		f.pass(time.Minute)
		f.wantTitles("Failing", "Fine")
	})
}

func TestWithoutSettingsTheUsersNewRepositoryIsFoundWithinAnHour(t *testing.T) {
	withFixture(t, time.Minute, func(f *fixture) {
		f.names = nil
		f.run()
		f.pass(time.Minute)
		f.repo = f.hub.AddRepo("owner/new", fakehub.Settings{})
		f.repo.OpenIssue("visitor", "A bug", "")
		f.pass(time.Hour)
		f.wantTitles("A bug")
	})
}

func TestAWrappedStepSeesWhatEndedWithoutAWebhook(t *testing.T) {
	withFixture(t, 24*time.Hour, func(f *fixture) {
		issue := f.repo.OpenIssue("visitor", "A bug", "")
		f.run()
		f.pass(time.Minute)
		unsettled, err := (&repoStore{cfg: &f.poller.cfg, repoID: f.repo.ID()}).Unsettled()
		f.must(err)
		issue.Close("owner")

		seen := []string{"the step did not run"}
		step := f.poller.WithFreshItems(schedule.Step{Do: func(context.Context, string) error {
			seen = f.titles()
			return nil
		}})
		f.must(step.Do(f.Context(), string(unsettled[0].ID)))
		if len(seen) != 0 {
			f.Errorf("the step saw %q, want the issue settled", seen)
		}
	})
}
