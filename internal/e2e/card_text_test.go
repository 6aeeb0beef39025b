package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		const title = "Keep Vec<T> when n < 3 && <b>"
		r.repo.OpenIssue("visitor", title, "@everyone try /mute now <script>x</script> <!-- the template --> [a](javascript:b)")
		card := r.card(title)
		r.wantText(r.topic(card).Name, title)
		wantEqual(r, "mentions and commands", len(card.Find("mention", "text_mention", "bot_command")), 0)
		wantEqual(r, "the template's comment is shown", strings.Contains(card.Text, "the template"), false)
		wantEqual(r, "sends", len(r.telegram.Calls("sendMessage")), 1)
	})
}

func TestAnyTextFits(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{
		"markdown": strings.Repeat("- **bold** [link](https://example.com/x) `code` <b>&\n", 1200),
		"emoji":    strings.Repeat("👩‍👩‍👧🎉", 10_000),
		"nesting":  strings.Repeat("> ", 30_000),
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.OpenIssue("visitor", strings.Repeat("🐛", 256), body)
				if card := r.card("acme/shop#1"); card.HTML == "" {
					t.Error("the card fell back on its plain form")
				}
			})
		})
	}
}

func TestNullsAndListsInAPayloadStillMakeACard(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.Configure(func(s *fakehub.Settings) { s.Properties = map[string]any{"teams": []string{"a", "b"}} })
		r.hook.SetMode(fakehub.Hold)
		r.repo.OpenIssue("visitor", "No body or user", "x")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "No head repository", Fork: true}).DeleteFork()
		held := r.hook.TakeHeld()
		r.hook.Send(held[0].With("issue.body", nil).With("issue.user", nil))
		r.hook.Send(held[1].With("pull_request.head.repo", nil).With("pull_request.body", nil))
		r.card("No body or user", "ghost opened it")
		r.card("No head repository", "visitor opened it")
	})
}

func TestALongListEndsInACount(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		var jobs []fakehub.Job
		for i := range 200 {
			jobs = append(jobs, fakehub.Job{Name: fmt.Sprint("shard ", i), Conclusion: "failure"})
		}
		r.repo.StartRun(fakehub.RunSpec{}).Finish("failure", jobs...)
		r.card("CI on main", "shard 0", "and 195 more")
	})
}

func TestACardQuotesWhatFollowsAnHTMLCommentInCode(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenIssue("visitor", "A bug", "<!-- Describe it -->\nA lone `<!--` crashes the parser.")
		r.wantText(r.card().Text, "A lone <!-- crashes the parser.")
	})
}
