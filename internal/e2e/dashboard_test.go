package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/item"
)

// dashboardPage returns a page of the dashboard.
func (r *rig) dashboardPage(path string) string {
	r.t.Helper()
	r.waitIdle()
	request := httptest.NewRequest(http.MethodGet, path, nil)
	request.Header.Set("Authorization", "Bearer "+r.Pager.Config.Admin.Token.Reveal())
	answer := httptest.NewRecorder()
	r.Pager.Handler().ServeHTTP(answer, request)
	wantEqual(r, "the status of "+path, answer.Code, http.StatusOK)
	return answer.Body.String()
}

func TestTheDashboardsSearchFollowsAnItemThroughItsLife(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Empty cart", "")
		r.wantText(r.dashboardPage("/items?q=cart"), "<b>1 item<")
		r.press(r.card("Empty cart"), "Later", "1h")
		r.wantText(r.dashboardPage("/items?q=cart"), "<b>0 items")
		r.wantText(r.dashboardPage("/items?q=cart&show=later"), "<b>1 item<")
		r.advance(time.Hour)
		r.repo.Rename("maintainer", "acme/store")
		r.wantText(r.dashboardPage("/items?q=cart&repo=store"), "<b>1 item<")
		r.wantText(r.dashboardPage("/items?repo=shop"), "<b>0 items")
		issue.Close("maintainer")
		r.wantText(r.dashboardPage("/items"), "<b>0 items", "Nothing needs you")
	})
}

func TestTheDashboardListsAndExplainsWhatTheReleaseStored(t *testing.T) {
	withReleasedData(t, copyReleasedStore, func(r *rig, _ released) {
		r.waitIdle()
		items, err := r.Pager.Dashboard().Items()
		r.must(err)
		snoozed := slices.DeleteFunc(slices.Clone(items), func(it web.Item) bool { return it.Status != item.StatusLater })
		r.wantText(r.dashboardPage("/items"), fmt.Sprintf("<b>%d items", len(items)-len(snoozed)))
		r.wantText(r.dashboardPage("/items?show=later"), fmt.Sprintf("<b>%d items", len(snoozed)))
		r.wantText(r.dashboardPage("/why?about="+string(snoozed[0].ID)), "pressed Later (")
	})
}

func TestHistoryHasPressesAndFailedActionsAndCountsWhatItDropped(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		issue := r.repo.OpenIssue("visitor", "Broken link", "")
		card := r.card("Broken link")
		r.press(card, "Later", "1h")
		r.press(card, "Undo")
		r.removeTokenPermissions(fakehub.Issues)
		r.press(card, "Close", "Completed")
		r.press(card, "Ignore")
		page := r.dashboardPage("/why?about=acme/shop%231")
		r.wantText(page, "Maintainer pressed Later (1h)<", "Maintainer pressed Ignore<")
		r.wantText(page, `class="failed"><p>Maintainer pressed Close`, "not done")
		r.wantNoText(page, "left out")

		for range 12 {
			issue.Comment("visitor", "Any news?")
		}
		r.wantText(r.dashboardPage("/why?about=acme/shop%231"), "2 earlier lines are left out", "pressed Later")
		r.wantText(r.sendCommand("/why acme/shop#1").Text, "12 earlier lines are left out")
	})
}
