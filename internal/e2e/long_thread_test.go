package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// writeWhileStopped writes many things in a thread while pager is down, and lets it catch up.
func (r *rig) writeWhileStopped(count int, write func()) {
	r.stop()
	r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
	for range count {
		write()
	}
	r.advance(time.Minute)
	r.start()
	r.advance(5 * time.Minute)
}

func TestFollowingAThreadCostsTheSameAtFiveThousandCommentsAsAtFive(t *testing.T) {
	t.Parallel()
	calls := map[int]int{}
	for _, count := range []int{5, 5000} {
		withPollingOnly(t, func(r *rig) {
			issue := r.repo.OpenIssue("maintainer", "A long thread", "")
			r.writeWhileStopped(count, func() { issue.Comment("visitor", "+1") })
			before := len(r.github.Calls("", "*/comments*"))
			for n := range 3 {
				issue.Comment("visitor", fmt.Sprint("Remark ", n))
				r.advance(3 * time.Minute)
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
		withPollingOnly(t, func(r *rig) {
			p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "A long thread"})
			n := 0
			r.writeWhileStopped(3001, func() {
				n++
				write(p, fmt.Sprint("Remark ", n))
			})
			r.card("Remark 3001")
			pages := map[string]bool{}
			for _, call := range r.github.Calls("GET", listing) {
				pages[call.Query.Get("page")] = true
			}
			wantEqual(r, "pages read of "+listing, len(pages), 3)
		})
	}
}

func TestACommentWhoseAnswerWasLostIsFoundAtTheEndOfALongThread(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "A long thread", "")
		r.hook.SetMode(fakehub.Hold)
		r.github.SetQuirks(fakehub.Quirks{TimesTie: true})
		for range 3000 {
			issue.Comment("visitor", "+1")
		}
		r.github.Inject(fakehub.Fault{Method: "POST", Path: "*/comments", Times: 1, After: true, Reply: fakehub.BadGateway})
		r.telegram.Reply(r.person, r.card("A long thread"), "Thanks!")
		r.press(r.card("A long thread"), "Post")
		r.advance(5 * time.Minute)
		wantEqual(r, "comments", len(issue.State().Comments), 3001)
		wantEqual(r, "calls to look for it", len(r.github.Calls("GET", "*/comments")), 2)
	}, pollingOff)
}
