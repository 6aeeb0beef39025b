package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestMergeNamesItsMethodAndOffersOnlyTheOtherAllowedOnes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		allow   func(*fakehub.Settings)
		says    string
		buttons []string
		method  string
	}{
		"any":            {func(*fakehub.Settings) {}, "makes a merge commit", []string{"Squash", "Rebase"}, "merge"},
		"the repository": {func(s *fakehub.Settings) { s.MergeMethods = []string{"rebase"} }, "rebases", nil, "rebase"},
		"a ruleset":      {func(s *fakehub.Settings) { s.BranchMethods = []string{"squash"} }, "squashes", nil, "squash"},
		"linear history": {func(s *fakehub.Settings) { s.LinearHistory = true }, "squashes", []string{"Rebase"}, "squash"},
		"a merge queue":  {func(s *fakehub.Settings) { s.MergeQueue = true }, "through the merge queue", nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			withPager(t, func(r *rig) {
				r.repo.Configure(c.allow)
				p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
				card := r.card()
				r.press(card, "Merge")
				r.wantText(r.refresh(card).Text, c.says)
				r.wantButtons(card, slices.Concat([]string{"Confirm"}, c.buttons, []string{"Cancel", "Open"})...)
				r.press(card, "Confirm")
				r.advance(5 * time.Second)
				wantEqual(r, "the method", p.State().MergeMethod, c.method)
			})
		})
	}
}

func TestTheMergeMethodIsRememberedForItsRepository(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		site := r.addHookedRepo("site")
		merge := func(repo *fakehub.Repo, title string, buttons ...string) string {
			p := repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: title})
			r.press(r.card(title), slices.Concat([]string{"Merge"}, buttons, []string{"Confirm"})...)
			r.advance(10 * time.Second)
			return p.State().MergeMethod
		}
		wantEqual(r, "after Cancel", merge(r.repo, "First", "Rebase", "Cancel", "Merge"), "merge")
		wantEqual(r, "chosen", merge(r.repo, "Second", "Squash"), "squash")
		r.restartAfter(time.Minute)
		wantEqual(r, "the next time", merge(r.repo, "Third"), "squash")
		wantEqual(r, "in another repository", merge(site, "Fourth"), "merge")

		update := r.openDependencyUpdate(r.repo, "success")
		r.press(r.card("left-pad"), "Merge")
		r.press(r.card("left-pad", "squashes"), "Confirm")
		r.waitIdle()
		wantEqual(r, "for a dependency update", update.State().MergeMethod, "squash")

		r.repo.Configure(func(s *fakehub.Settings) { s.MergeMethods = []string{"rebase"} })
		wantEqual(r, "once it is not allowed", merge(r.repo, "Fifth"), "rebase")
	})
}

func TestMergeUsesNoMethodButTheOneThatItsConfirmNamed(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		card := r.card()
		r.press(card, "Merge")
		mergeCommit := r.refresh(card)
		r.press(card, "Squash")
		r.waitIdle()
		r.wantText(r.pressStale(mergeCommit, "Confirm").Text, "changed")

		r.repo.Configure(func(s *fakehub.Settings) { s.MergeMethods = []string{"merge"} })
		r.press(card, "Confirm")
		r.wantText(r.refresh(card).Text, "⚠️ Could not merge", "Squash merges are not allowed")
		wantEqual(r, "merged", p.State().Merged, false)
	})
}
