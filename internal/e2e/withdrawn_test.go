package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const (
	leakedKey = "hunter2"
	leak      = "@maintainer my key is " + leakedKey
	redacted  = "@maintainer my key is [removed]"
)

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
		"an edited comment": {
			write: func(repo *fakehub.Repo) func() {
				i := issue(repo)
				id := i.Comment("visitor", leak)
				return func() { i.EditComment("visitor", id, redacted) }
			},
			shows: "[removed]",
		},
		"a deleted comment": {
			write: func(repo *fakehub.Repo) func() {
				i := issue(repo)
				id := i.Comment("visitor", leak)
				return func() { i.DeleteComment("maintainer", id) }
			},
			shows: "",
		},
		"an edited comment on a line": {
			write: func(repo *fakehub.Repo) func() {
				p := pull(repo)
				id := p.ReviewComment("visitor", leak, 0)
				return func() { p.EditReviewComment("visitor", id, redacted) }
			},
			shows: "[removed]",
		},
		"a deleted comment on a line": {
			write: func(repo *fakehub.Repo) func() {
				p := pull(repo)
				id := p.ReviewComment("visitor", leak, 0)
				return func() { p.DeleteReviewComment("visitor", id) }
			},
			shows: "",
		},
		"an edited review": {
			write: func(repo *fakehub.Repo) func() {
				p := pull(repo)
				id := p.Review("visitor", fakehub.Commented, leak)
				return func() { p.EditReview("visitor", id, redacted) }
			},
			shows: "[removed]",
		},
		"a review that is edited twice": {
			write: func(repo *fakehub.Repo) func() {
				p := pull(repo)
				id := p.Review("visitor", fakehub.Commented, "Hm")
				p.EditReview("visitor", id, leak+", and a longer text")
				return func() { p.EditReview("visitor", id, redacted) }
			},
			shows: "[removed]",
		},
		"an edited comment in a discussion": {
			write: func(repo *fakehub.Repo) func() {
				d := discussion(repo)
				id := d.Comment("visitor", leak, 0)
				return func() { d.EditComment("visitor", id, redacted) }
			},
			shows: "[removed]",
		},
		"a deleted comment in a discussion": {
			write: func(repo *fakehub.Repo) func() {
				d := discussion(repo)
				id := d.Comment("visitor", leak, 0)
				return func() { d.DeleteComment("visitor", id) }
			},
			shows: "",
		},
		"a deleted comment that has a reply": {
			write: func(repo *fakehub.Repo) func() {
				d := discussion(repo)
				id := d.Comment("visitor", leak, 0)
				d.Comment("helper[bot]", "Beep.", id)
				return func() { d.DeleteComment("visitor", id) }
			},
			shows: "",
		},
		"an edited title and body": {
			write: func(repo *fakehub.Repo) func() {
				i := repo.OpenIssue("visitor", "Is "+leakedKey+" wrong?", leak)
				return func() { i.Edit("visitor", "Login", redacted) }
			},
			shows: "[removed]",
		},
		"an edited discussion": {
			write: func(repo *fakehub.Repo) func() {
				d := repo.OpenDiscussion("visitor", "Is "+leakedKey+" wrong?", leak)
				return func() { d.Edit("visitor", "Login", redacted) }
			},
			shows: "[removed]",
		},
		"a deleted issue": {
			write: func(repo *fakehub.Repo) func() {
				i := repo.OpenIssue("visitor", "Is "+leakedKey+" wrong?", leak)
				i.Comment("visitor", leak)
				return func() { i.Delete("maintainer") }
			},
			shows: "",
		},
	}
}

func (w withdrawal) check(r *rig) {
	r.t.Helper()
	r.wantErased(leakedKey)
	wantEqual(r, "items waiting", r.waitingItemCount(), oneIf(w.shows != ""))
	if w.shows != "" {
		r.card(w.shows)
	}
}

func TestWithdrawnTextIsGoneAndNoLateWebhookBringsItBack(t *testing.T) {
	t.Parallel()
	for name, w := range withdrawals() {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				withdraw := w.write(r.repo)
				r.card(leakedKey)
				originals := r.hook.Deliveries()
				r.advance(time.Minute)
				withdraw()
				w.check(r)
				for _, d := range originals {
					r.hook.Send(fakehub.Webhook{Event: d.Event, Payload: d.Payload})
				}
				w.check(r)
			}, pollingOff)
		})
	}
}

func TestPollingFindsWithdrawnText(t *testing.T) {
	t.Parallel()
	for name, w := range withdrawals() {
		for _, quiet := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", quietly: ", quiet), func(t *testing.T) {
				withPollingOnly(t, func(r *rig) {
					r.repo.Configure(func(s *fakehub.Settings) { s.QuietEdits = quiet })
					withdraw := w.write(r.repo)
					r.advance(2 * slowPoll)
					r.card(leakedKey)
					withdraw()
					if quiet || name == "a deleted issue" {
						r.advance(time.Hour)
					}
					r.advance(slowPoll)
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
			withPager(t, func(r *rig) {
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
				issue.EditComment("visitor", id, redacted)
				for _, other := range others {
					issue.EditComment("passerby", other, "Same here, too")
				}
				original.GUID = ""
				r.hook.Send(original)
				r.card("[removed]")
				r.wantErased(leakedKey)
			}, pollingOff)
		})
	}
}

func TestOfTwoEditsInOneSecondTheLaterStands(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		issue := r.repo.OpenIssue("visitor", "Login", "")
		id := issue.Comment("visitor", "Hm")
		r.advance(time.Minute)
		issue.EditComment("visitor", id, leak+", and a longer text")
		issue.EditComment("visitor", id, redacted)
		issue.Edit("visitor", "Login with "+leakedKey, leak+", and a longer text")
		issue.Edit("visitor", "Login", "")
		r.card("[removed]")
		r.wantErased(leakedKey)
	}, pollingOff)
}

func TestDeletedSpamLeavesTheReportBeforeItWaiting(t *testing.T) {
	t.Parallel()
	test := func(r *rig) {
		issue := r.repo.OpenIssue("maintainer", "Login", "")
		issue.Comment("visitor", "@maintainer it loses data")
		r.advance(2 * time.Minute)
		var spam []int64
		for range 30 {
			spam = append(spam, issue.Comment("spammer", "@maintainer buy pills"))
		}
		r.advance(time.Hour)
		r.card("buy pills")
		sounds := r.soundsDuring(func() {
			for _, id := range spam {
				issue.DeleteComment("maintainer", id)
			}
		})
		wantEqual(r, "sounds", sounds, 0)
		wantEqual(r, "open cards that quote the report", r.openCardCount("it loses data"), 1)
		r.wantErased("pills")
	}
	t.Run("by webhook", func(t *testing.T) { withPager(t, test, pollingOff) })
	t.Run("by polling", func(t *testing.T) { withPollingOnly(t, test) })
}

func TestTextThatNoCardQuotesIsNotStored(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Login", "")
		issue.Comment("visitor", "An answered question")
		answer := issue.Comment("maintainer", "The answer")
		issue.EditComment("maintainer", answer, "The answer, reworded")
		r.wantErased("An answered question")
		r.wantErased("The answer")
	})
}

func TestACommentIsNotTakenForDeletedWhenItsRepositoryIsHidden(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.repo.OpenIssue("maintainer", "Login", "").Comment("visitor", "It loses data")
		r.advance(2 * time.Minute)
		notFound := fakehub.Status(404, `{"message":"Not Found"}`)
		hide := make(chan func(), 1)
		r.github.Inject(fakehub.Fault{Path: "*/issues/comments/*", Times: 1, Reply: func(w http.ResponseWriter, req *http.Request) {
			hide <- r.github.Inject(fakehub.Fault{Path: "/repos/acme/shop*", Reply: notFound})
			notFound(w, req)
		}})
		show := <-hide
		r.advance(time.Minute)
		show()
		r.advance(2 * time.Hour)
		wantEqual(r, "open cards", r.openCardCount("It loses data"), 1)
	})
}
