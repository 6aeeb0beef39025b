package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const (
	leakedKey = "hunter2"
	leak      = "@maintainer my key is " + leakedKey
	mended    = "@maintainer my key is [removed]"
)

// keepsNowhere fails if a text is in the chat or in a backup, which holds every record.
func (r *rig) keepsNowhere(text string) {
	r.t.Helper()
	r.settle()
	if strings.Contains(r.transcript()+fmt.Sprint(r.telegram.Topics(stageChat)), text) {
		r.t.Errorf("%q is in the chat", text)
	}
	var backup strings.Builder
	r.must(r.Pager.DB.Backup(&backup))
	if before, after, found := strings.Cut(backup.String(), text); found {
		r.t.Errorf("%q is in a backup, between %q and %q", text, before[max(0, len(before)-200):], after[:min(len(after), 50)])
	}
}

// A withdrawal writes the leak, and returns the function that takes it back.
type withdrawal struct {
	write func(*fakehub.Repo) (withdraw func())
	shows string // what the card has in its place, if it is still open
}

func withdrawals() map[string]withdrawal {
	issue := func(repo *fakehub.Repo) *fakehub.Issue { return repo.OpenIssue("maintainer", "Login", "") }
	pull := func(repo *fakehub.Repo) *fakehub.Pull {
		return repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Login"})
	}
	discussion := func(repo *fakehub.Repo) *fakehub.Discussion { return repo.OpenDiscussion("maintainer", "Login", "") }
	return map[string]withdrawal{
		"an edited comment": {func(repo *fakehub.Repo) func() {
			i := issue(repo)
			id := i.Comment("visitor", leak)
			return func() { i.EditComment("visitor", id, mended) }
		}, "[removed]"},
		"a deleted comment": {func(repo *fakehub.Repo) func() {
			i := issue(repo)
			id := i.Comment("visitor", leak)
			return func() { i.DeleteComment("maintainer", id) }
		}, ""},
		"an edited comment on a line": {func(repo *fakehub.Repo) func() {
			p := pull(repo)
			id := p.ReviewComment("visitor", leak, 0)
			return func() { p.EditReviewComment("visitor", id, mended) }
		}, "[removed]"},
		"a deleted comment on a line": {func(repo *fakehub.Repo) func() {
			p := pull(repo)
			id := p.ReviewComment("visitor", leak, 0)
			return func() { p.DeleteReviewComment("visitor", id) }
		}, ""},
		"an edited review": {func(repo *fakehub.Repo) func() {
			p := pull(repo)
			id := p.Review("visitor", fakehub.Commented, leak)
			return func() { p.EditReview("visitor", id, mended) }
		}, "[removed]"},
		"a review that is edited twice": {func(repo *fakehub.Repo) func() {
			p := pull(repo)
			id := p.Review("visitor", fakehub.Commented, "Hm")
			p.EditReview("visitor", id, leak+", and a longer text")
			return func() { p.EditReview("visitor", id, mended) }
		}, "[removed]"},
		"an edited comment in a discussion": {func(repo *fakehub.Repo) func() {
			d := discussion(repo)
			id := d.Comment("visitor", leak, 0)
			return func() { d.EditComment("visitor", id, mended) }
		}, "[removed]"},
		"a deleted comment in a discussion": {func(repo *fakehub.Repo) func() {
			d := discussion(repo)
			id := d.Comment("visitor", leak, 0)
			return func() { d.DeleteComment("visitor", id) }
		}, ""},
		"a deleted comment that has a reply": {func(repo *fakehub.Repo) func() {
			d := discussion(repo)
			id := d.Comment("visitor", leak, 0)
			d.Comment("helper[bot]", "Beep.", id)
			return func() { d.DeleteComment("visitor", id) }
		}, ""},
		"an edited title and body": {func(repo *fakehub.Repo) func() {
			i := repo.OpenIssue("visitor", "Is "+leakedKey+" wrong?", leak)
			return func() { i.Edit("visitor", "Login", mended) }
		}, "[removed]"},
		"an edited discussion": {func(repo *fakehub.Repo) func() {
			d := repo.OpenDiscussion("visitor", "Is "+leakedKey+" wrong?", leak)
			return func() { d.Edit("visitor", "Login", mended) }
		}, "[removed]"},
		"a deleted issue": {func(repo *fakehub.Repo) func() {
			i := repo.OpenIssue("visitor", "Is "+leakedKey+" wrong?", leak)
			i.Comment("visitor", leak)
			return func() { i.Delete("maintainer") }
		}, ""},
	}
}

func (w withdrawal) check(r *rig) {
	r.t.Helper()
	r.keepsNowhere(leakedKey)
	equal(r, "items waiting", r.waiting(), times(w.shows != ""))
	if w.shows != "" {
		r.card(w.shows)
	}
}

func TestWithdrawnTextIsGoneAndNoLateWebhookBringsItBack(t *testing.T) {
	t.Parallel()
	for name, w := range withdrawals() {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				withdraw := w.write(r.repo)
				r.card(leakedKey)
				originals := r.hook.Deliveries()
				r.pass(time.Minute)
				withdraw()
				w.check(r)
				for _, d := range originals {
					r.hook.Send(fakehub.Webhook{Event: d.Event, Payload: d.Payload})
				}
				w.check(r)
			}, unpolled)
		})
	}
}

func TestPollingFindsWithdrawnText(t *testing.T) {
	t.Parallel()
	for name, w := range withdrawals() {
		for _, quiet := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", quietly: ", quiet), func(t *testing.T) {
				playPolled(t, func(r *rig) {
					r.repo.Configure(func(s *fakehub.Settings) { s.QuietEdits = quiet })
					withdraw := w.write(r.repo)
					r.pass(2 * slowPoll)
					r.card(leakedKey)
					withdraw()
					if quiet || name == "a deleted issue" {
						r.pass(time.Hour)
					}
					r.pass(slowPoll)
					w.check(r)
				})
			})
		}
	}
}

func TestAnEditOutlastsManyOthersAndTheLateOriginal(t *testing.T) {
	t.Parallel()
	for name, missed := range map[string]bool{"the original came first": false, "the original comes last": true} {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				issue := r.repo.OpenIssue("maintainer", "Login", "")
				var others []int64
				for range 50 {
					others = append(others, issue.Comment("passerby", "Same here"))
				}
				r.hook.SetMode(fakehub.Hold)
				id := issue.Comment("visitor", leak)
				original := r.hook.TakeHeld()[0]
				r.hook.SetMode(fakehub.Deliver)
				if !missed {
					r.hook.Send(original)
					r.card(leakedKey)
				}
				issue.EditComment("visitor", id, mended)
				for _, other := range others {
					issue.EditComment("passerby", other, "Same here, too")
				}
				original.GUID = ""
				r.hook.Send(original)
				r.card("[removed]")
				r.keepsNowhere(leakedKey)
			}, unpolled)
		})
	}
}

func TestOfTwoEditsInOneSecondTheLaterStands(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		issue := r.repo.OpenIssue("visitor", "Login", "")
		id := issue.Comment("visitor", "Hm")
		r.pass(time.Minute)
		issue.EditComment("visitor", id, leak+", and a longer text")
		issue.EditComment("visitor", id, mended)
		issue.Edit("visitor", "Login with "+leakedKey, leak+", and a longer text")
		issue.Edit("visitor", "Login", "")
		r.card("[removed]")
		r.keepsNowhere(leakedKey)
	}, unpolled)
}

func TestDeletedSpamLeavesTheReportBeforeItWaiting(t *testing.T) {
	t.Parallel()
	test := func(r *rig) {
		issue := r.repo.OpenIssue("maintainer", "Login", "")
		issue.Comment("visitor", "@maintainer it loses data")
		r.pass(2 * time.Minute)
		var spam []int64
		for range 30 {
			spam = append(spam, issue.Comment("spammer", "@maintainer buy pills"))
		}
		r.pass(time.Hour)
		r.card("buy pills")
		sounds := r.soundsDuring(func() {
			for _, id := range spam {
				issue.DeleteComment("maintainer", id)
			}
		})
		equal(r, "sounds", sounds, 0)
		equal(r, "open cards that quote the report", r.openItems("it loses data"), 1)
		r.keepsNowhere("pills")
	}
	t.Run("by webhook", func(t *testing.T) { play(t, test, unpolled) })
	t.Run("by polling", func(t *testing.T) { playPolled(t, test) })
}

func TestTextThatNoCardQuotesIsNotStored(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Login", "")
		issue.Comment("visitor", "An answered question")
		answer := issue.Comment("maintainer", "The answer")
		issue.EditComment("maintainer", answer, "The answer, reworded")
		r.keepsNowhere("An answered question")
		r.keepsNowhere("The answer")
	})
}

func TestACommentIsNotTakenForDeletedWhenItsRepositoryIsHidden(t *testing.T) {
	t.Parallel()
	playPolled(t, func(r *rig) {
		r.repo.OpenIssue("maintainer", "Login", "").Comment("visitor", "It loses data")
		r.pass(2 * time.Minute)
		notFound := fakehub.Status(404, `{"message":"Not Found"}`)
		hide := make(chan func(), 1)
		r.github.Inject(fakehub.Fault{Path: "*/issues/comments/*", Times: 1, Reply: func(w http.ResponseWriter, req *http.Request) {
			hide <- r.github.Inject(fakehub.Fault{Path: "/repos/acme/shop*", Reply: notFound})
			notFound(w, req)
		}})
		show := <-hide
		r.pass(time.Minute)
		show()
		r.pass(2 * time.Hour)
		equal(r, "open cards", r.openItems("It loses data"), 1)
	})
}
