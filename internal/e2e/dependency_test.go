package e2e

import (
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

const renovateBody = "This PR contains the following updates:\n\n| Package | Change |\n|---|---|\n" +
	"| lodash | [`4.17.21` -> `5.0.0`](https://example.com) |\n\n<!--renovate-debug:e30=-->"

func TestAnUpdateShowsItsVersionsItsRiskAndEachPullRequestsChecks(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		shop := r.repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "Bump lodash from 4.17.20 to 5.0.0"})
		site := r.addHookedRepo("site").OpenPull(fakehub.PullSpec{
			By: "renovate[bot]", Title: "Update dependency lodash to v5.0.0 [SECURITY]", Body: renovateBody,
		})
		card := r.card("lodash 5.0.0", "Security fix · ⚠️ Major update") // from the webhooks alone
		shop.SetCheck("test", "")
		site.SetCheck("test", "success")
		r.advance(10 * time.Second)
		r.wantText(r.refresh(card).Text, "└ 4.17.20 → 5.0.0 · 🟡 checks pending", "└ 4.17.21 → 5.0.0 · 🟢 checks passed")

		shop.SetCheck("test", "failure")
		site.Push("renovate[bot]")
		r.wantNoText(r.refresh(card).Text, "checks passed")
		r.advance(10 * time.Second)
		r.wantText(r.refresh(card).Text, "🔴 checks failing", "⚪ no checks")
		wantEqual(r, "sounds", r.soundCount(), 0)

		reads := len(r.github.Calls("GET", "*/shop/pulls/1"))
		r.advance(2 * time.Hour)
		wantEqual(r, "reads once its checks have ended", len(r.github.Calls("GET", "*/shop/pulls/1")), reads)
	}, pollingOff)
}

func TestPollingAloneFollowsAnUpdatesChecks(t *testing.T) {
	t.Parallel()
	withPollingOnly(t, func(r *rig) {
		r.advance(5 * time.Minute)
		pull := r.openDependencyUpdate(r.repo, "")
		r.advance(5 * time.Minute)
		card := r.card("left-pad 1.3.0", "Minor update", "checks pending")
		pull.SetCheck("test", "success")
		r.advance(15 * time.Minute)
		r.wantText(r.refresh(card).Text, "checks passed")
	})
}

func TestSelfHostedRenovateGetsACardAndMergesOnceItIsNamed(t *testing.T) {
	t.Parallel()
	for login, body := range map[string]string{"acme-renovate[bot]": "", "acme-updates[bot]": renovateBody} {
		t.Run(login, func(t *testing.T) {
			withPager(t, func(r *rig) {
				pull := r.repo.OpenPull(fakehub.PullSpec{By: login, Title: "Update dependency lodash to v5", Body: body})
				pull.SetCheck("test", "success")
				r.advance(time.Minute)
				card := r.card("lodash 5", "dependency update", "checks passed")
				r.press(card, "Merge", "Confirm")
				r.advance(time.Minute)
				r.wantText(r.refresh(card).Text, "its bot is not named in github.update_bots")
				wantEqual(r, "merged", pull.State().Merged, false)

				r.configure("PAGER_GITHUB_UPDATE_BOTS=" + login)
				r.restartAfter(time.Minute)
				r.press(card, "Merge", "Confirm")
				r.advance(time.Minute)
				wantEqual(r, "merged", pull.State().Merged, true)
			})
		})
	}
}

func TestAnOutsiderCannotPassForRenovate(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.repo.OpenPull(fakehub.PullSpec{By: "renovate-fan", Fork: true, Title: "Update dependency lodash to v5", Body: renovateBody})
		r.advance(time.Minute)
		r.wantText(r.card().Text, "renovate-fan opened it")
	})
}
