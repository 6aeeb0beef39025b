package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// longAgo writes many things in a thread while pager is down, and lets it catch up.
func (r *rig) longAgo(count int, write func()) {
	r.down()
	r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
	for range count {
		write()
	}
	r.pass(time.Minute)
	r.up()
	r.pass(5 * time.Minute)
}

func TestFollowingAThreadCostsTheSameAtFiveThousandCommentsAsAtFive(t *testing.T) {
	t.Parallel()
	calls := map[int]int{}
	for _, count := range []int{5, 5000} {
		playPolled(t, func(r *rig) {
			issue := r.repo.OpenIssue("maintainer", "A long thread", "")
			r.longAgo(count, func() { issue.Comment("visitor", "+1") })
			before := len(r.github.Calls("", "*/comments*"))
			for n := range 3 {
				issue.Comment("visitor", fmt.Sprint("Remark ", n))
				r.pass(3 * time.Minute)
				r.card(fmt.Sprint("Remark ", n))
			}
			calls[count] = len(r.github.Calls("", "*/comments*")) - before
		})
	}
	if calls[5000] != calls[5] {
		t.Errorf("calls by the number of comments: %v, want the same", calls)
	}
}

func TestTheNewestOfThousandsOfCommentsIsSeenInThreeCalls(t *testing.T) {
	t.Parallel()
	for listing, write := range map[string]func(*fakehub.Pull, string){
		"*/issues/1/comments": func(p *fakehub.Pull, text string) { p.Comment("visitor", text) },
		"*/pulls/1/comments":  func(p *fakehub.Pull, text string) { p.ReviewComment("visitor", text, 0) },
		"*/pulls/1/reviews":   func(p *fakehub.Pull, text string) { p.Review("visitor", fakehub.Commented, text) },
	} {
		playPolled(t, func(r *rig) {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "A long thread"})
			n := 0
			r.longAgo(3001, func() {
				n++
				write(p, fmt.Sprint("Remark ", n))
			})
			r.card("Remark 3001")
			pages := map[string]bool{}
			for _, call := range r.github.Calls("GET", listing) {
				pages[call.Query.Get("page")] = true
			}
			equal(r, "pages read of "+listing, len(pages), 3)
		})
	}
}

func TestACommentWhoseAnswerWasLostIsFoundAtTheEndOfALongThread(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A long thread", "")
		r.hook.SetMode(fakehub.Hold)
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		for range 3000 {
			issue.Comment("visitor", "+1")
		}
		r.github.Inject(fakehub.Fault{Method: "POST", Path: "*/comments", Times: 1, After: true, Reply: fakehub.BadGateway})
		r.telegram.Reply(r.person, r.card("A long thread"), "Thanks!")
		r.press(r.card("A long thread"), "Post")
		r.pass(5 * time.Minute)
		equal(r, "comments", len(issue.State().Comments), 3001)
		equal(r, "calls to look for it", len(r.github.Calls("GET", "*/comments")), 2)
	}, unpolled)
}
