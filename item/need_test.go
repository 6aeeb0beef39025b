package item_test

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
)

// describe returns a need in one word.
func describe(need item.Need) string {
	switch {
	case need.Urgent:
		return "urgent"
	case need.Open && need.Silent:
		return "silent"
	case need.Open:
		return "open"
	case need.Ended:
		return "ended"
	default:
		return "quiet"
	}
}

func TestWhatEachKindNeeds(t *testing.T) {
	var (
		draft    = changesHeader(func(h *item.ThreadHeader) { h.Draft = true })
		release  = changesHeader(func(h *item.ThreadHeader) { h.Labels = []string{"autorelease: pending"} })
		explicit = routed(item.Routing{Level: item.LevelPage, Explicit: true})
		grace    = routed(item.Routing{Grace: time.Minute})
		approved = does("ann", item.Approved)
		red      = runs(1, item.Failed)

		refused   = own(item.Token{Refused: true}.Signal())
		withdrawn = own(item.Question{Withdrawn: true}.Signal())
		retried   = own(item.TroubleSignal("merge", item.RunFailure{Stamp: item.Stamp{At: noon, Seq: 1}, Run: "r1", Retried: true}))
		lost      = own(item.LostAccess{Repos: []item.UnreadableRepo{{Name: "acme/shop"}}}.Signal())
	)
	for _, c := range []struct {
		name   string
		steps  []step
		need   string
		reason item.ReasonCode
	}{
		{"a visitor's issue", []step{issue}, "open", item.ReasonUnanswered},
		{"a visitor's discussion", []step{opens(item.KindDiscussion, "visitor")}, "open", item.ReasonUnanswered},
		{"a maintainer's issue", []step{opens(item.KindIssue, "ann")}, "quiet", item.ReasonNobodyAsked},
		{"a bot's issue", []step{opens(item.KindIssue, "helper[bot]")}, "quiet", item.ReasonOpenedByBot},
		{"a bot's issue that a rule names", []step{opens(item.KindIssue, "helper[bot]"), explicit}, "open", item.ReasonUnanswered},
		{"answered", []step{issue, comments("ann")}, "quiet", item.ReasonMaintainerReplied},
		{"answered by a bot", []step{issue, comments("helper[bot]")}, "open", item.ReasonUnanswered},
		{"asked again", []step{issue, comments("ann"), comments("visitor")}, "open", item.ReasonUnanswered},
		{"a mention that another answers", []step{issue, comments("visitor", "bob"), comments("ann")}, "open", item.ReasonRequest},
		{"an answered mention", []step{issue, comments("visitor", "bob"), comments("bob")}, "quiet", item.ReasonMaintainerReplied},
		{"a mention of oneself", []step{issue, comments("ann", "ann")}, "quiet", item.ReasonMaintainerReplied},
		{"closed", []step{issue, comments("visitor", "bob"), closes}, "ended", item.ReasonEnded},
		{"a comment after closing", []step{issue, closes, comments("visitor")}, "open", item.ReasonUnanswered},

		{"a pull request", []step{pullRequest}, "open", item.ReasonUnanswered},
		{"a draft", []step{pullRequest, draft}, "quiet", item.ReasonDraft},
		{"approved", []step{pullRequest, approved}, "open", item.ReasonApproved},
		{"a push after approval", []step{pullRequest, approved, pushes("def")}, "open", item.ReasonUnanswered},
		{"a release", []step{opens(item.KindPull, "helper[bot]"), release}, "open", item.ReasonRelease},
		{"a run that is held", []step{pullRequest, comments("ann"), holdsRun}, "open", item.ReasonHeldRuns},

		{"a red run", []step{red}, "urgent", item.ReasonRunFailed},
		{"red, then cancelled", []step{red, runs(2, item.Inconclusive)}, "urgent", item.ReasonRunFailed},
		{"red, then green", []step{red, runs(2, item.Passed)}, "ended", item.ReasonNotRed},
		{"red on another branch", []step{runsOn("topic", 1, item.Failed)}, "ended", item.ReasonOtherBranch},
		{"red within the grace period", []step{red, grace}, "quiet", item.ReasonGracePeriod},
		{"red after the grace period", []step{red, grace, waits(time.Minute)}, "urgent", item.ReasonRunFailed},

		{"a deployment", []step{deploymentWaits(true)}, "urgent", item.ReasonAwaitsReview},
		{"perhaps a timer", []step{deploymentWaits(false)}, "quiet", item.ReasonMayBeTimer},
		{"still perhaps a timer", []step{deploymentWaits(false), waits(time.Minute)}, "urgent", item.ReasonAwaitsReview},
		{"an approved deployment", []step{deploymentWaits(true), deploymentIsApproved}, "ended", item.ReasonNoReviewAwaited},

		{"an alert", []step{alert(1, "low")}, "open", item.ReasonOpenAlerts},
		{"a critical alert", []step{alert(1, "low"), alert(2, "critical")}, "urgent", item.ReasonOpenAlerts},
		{"a fixed alert", []step{alert(1, "low"), alert(1, "")}, "ended", item.ReasonNoAlerts},
		{"a vulnerability report", []step{advisory("")}, "urgent", item.ReasonVulnerability},
		{"a published advisory", []step{advisory(""), advisory(item.Published)}, "ended", item.ReasonEnded},
		{"a dependency update", []step{update("")}, "silent", item.ReasonOpenUpdate},
		{"a merged update", []step{update(""), update(item.Merged)}, "ended", item.ReasonUpdateEnded},

		{"a token with a month left", []step{tokenExpiresIn(30 * day)}, "ended", item.ReasonTokenReplaced},
		{"a token with a week left", []step{tokenExpiresIn(7 * day)}, "open", item.ReasonTokenExpiresSoon},
		{"a token with an hour left", []step{tokenExpiresIn(time.Hour)}, "open", item.ReasonTokenLastDay},
		{"a refused token", []step{refused}, "open", item.ReasonTokenRefused},
		{"a question", []step{question}, "open", item.ReasonOpenQuestion},
		{"an answered question", []step{question, chooses(item.Answer, "No")}, "ended", item.ReasonEnded},
		{"a withdrawn question", []step{question, withdrawn}, "ended", item.ReasonQuestionWithdrawn},
		{"a report", []step{report}, "silent", item.ReasonReport},
		{"a report after a week", []step{report, waits(7 * day)}, "ended", item.ReasonReportExpired},
		{"a failed run", []step{failedRun}, "open", item.ReasonTrouble},
		{"a retried run", []step{failedRun, retried}, "ended", item.ReasonRunsRetried},
		{"lost access", []step{lost}, "open", item.ReasonAccessLost},
		{"a storm", []step{storm(30)}, "open", item.ReasonFoldedItems},
		{"an empty summary", []step{storm(0)}, "ended", item.ReasonNothingFolded},

		{"made urgent", []step{issue, routed(item.Routing{Level: item.LevelUrgent})}, "urgent", item.ReasonUnanswered},
		{"made silent", []step{red, routed(item.Routing{Level: item.LevelSilent})}, "silent", item.ReasonRunFailed},
		{"dropped", []step{issue, routed(item.Routing{Level: item.LevelDrop})}, "quiet", item.ReasonDroppedByRule},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.steps...)
			if need := s.it.Need(s.now); describe(need) != c.need || need.Reason.Code != c.reason {
				t.Errorf("it is %s (%s), want %s (%s)", describe(need), need.Reason.Code, c.need, c.reason)
			}
		})
	}
}

func TestHowMuchNewsAChangeIs(t *testing.T) {
	retitled := changesHeader(func(h *item.ThreadHeader) { h.Title = "Another" })
	mention := comments("bob", "ann")
	for _, c := range []struct {
		name          string
		before, after []step
		want          item.News
	}{
		{"a new title", []step{issue}, []step{retitled}, item.NewsNone},
		{"a bot's comment", []step{issue}, []step{comments("helper[bot]")}, item.NewsNone},
		{"the deletion of a second mention", []step{issue, mention, mention}, []step{deletesComment(2)}, item.NewsNone},
		{"another red run", []step{runs(1, item.Failed)}, []step{runs(2, item.Failed)}, item.NewsMinor},
		{"a comment", []step{issue}, []step{comments("visitor")}, item.NewsRequest},
		{"a mention", []step{issue}, []step{mention}, item.NewsRequest},
		{"another alert", []step{alert(1, "low")}, []step{alert(2, "low")}, item.NewsSeparate},
		{"a critical alert", []step{alert(1, "low")}, []step{alert(2, "critical")}, item.NewsAlarm},
		{"red after green", []step{runs(1, item.Failed)}, []step{runs(2, item.Passed), runs(3, item.Failed)}, item.NewsAlarm},
		{"a report's reminder", []step{advisory("")}, []step{waits(6 * day)}, item.NewsAlarm},
		{"a storm's next day", []step{storm(30)}, []step{waits(day)}, item.NewsAlarm},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.before...)
			seen := s.it.Need(s.now).Seen()
			s.then(c.after...)
			if got := s.it.Need(s.now).NewsSince(seen); got != c.want {
				t.Errorf("the news is %d, want %d", got, c.want)
			}
		})
	}
}

func TestASnoozeHoldsUntilEnoughNews(t *testing.T) {
	var (
		done    = presses(item.Done)
		ignore  = presses(item.Ignore)
		comment = comments("visitor")
		red     = runs(1, item.Failed)
	)
	for _, c := range []struct {
		name      string
		steps     []step
		status    item.Status
		returning bool
	}{
		{"no snooze", []step{issue}, item.StatusOpen, false},
		{"Done", []step{issue, done}, item.StatusDone, false},
		{"Done, then Undo", []step{issue, done, presses(item.Undo)}, item.StatusOpen, false},
		{"Done, then another red run", []step{red, done, runs(2, item.Failed)}, item.StatusOpen, true},
		{"Done, then an answer", []step{issue, done, comments("ann")}, item.StatusSettled, false},
		{"Later, then another red run", []step{red, laterForAnHour, runs(2, item.Failed)}, item.StatusLater, false},
		{"Later, then a comment", []step{issue, laterForAnHour, comment}, item.StatusOpen, true},
		{"Later, then its hour", []step{issue, laterForAnHour, waits(time.Hour)}, item.StatusOpen, true},
		{"Ignore, then a comment", []step{issue, ignore, comment}, item.StatusIgnored, false},
		{"Ignore, then an answer", []step{issue, ignore, comments("ann")}, item.StatusIgnored, false},
		{"Ignore, then closed", []step{issue, ignore, closes}, item.StatusSettled, false},
		{"Ignore, then another alert", []step{alert(1, "low"), ignore, alert(2, "low")}, item.StatusOpen, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, c.steps...)
			if status, returning := s.it.Status(s.now), s.it.Returning(s.now); status != c.status || returning != c.returning {
				t.Errorf("it is %s and returning: %t, want %s and %t", status, returning, c.status, c.returning)
			}
		})
	}
}

func TestADeletedCommentUncoversTheOneBeforeIt(t *testing.T) {
	s := tell(t, opens(item.KindIssue, "ann"), comments("visitor"))
	const spam = 20
	for range spam {
		s.then(comments("spammer"))
	}
	for i := range spam {
		s.then(deletesComment(2 + i))
	}
	if quoted := s.it.Quoted(s.now); quoted.Text != "visitor" {
		t.Errorf("the card quotes %+v", quoted)
	}
	s.then(deletesComment(1))
	if status := s.it.Status(s.now); status != item.StatusSettled {
		t.Errorf("with every comment deleted it is %s", status)
	}
}
