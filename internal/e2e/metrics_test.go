package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func (r *rig) scrape(token string) (status int, body string) {
	req := httptest.NewRequest(http.MethodGet, "http://"+pagerHost+"/metrics", nil)
	req.Header.Set("Authorization", "Bearer "+token)
	res, err := r.network.RoundTrip(req)
	r.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, string(text)
}

func TestMetricsNeedTheHealthToken(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for _, token := range []string{"", "wrong", r.Pager.Config.Admin.Token.Reveal()} {
			status, _ := r.scrape(token)
			wantEqual(r, "the status", status, http.StatusUnauthorized)
		}
	})
}

func TestMetricsFollowHealth(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		token := r.Pager.Config.Health.Token.Reveal()
		_, body := r.scrape(token)
		r.wantText(body, "pager_healthy 1\n", "pager_backlog_cards 0\n", "pager_failed_runs 0\n", "\ngo_goroutines ",
			fmt.Sprintf("pager_schedule_last_complete_timestamp_seconds %g\n", float64(r.health().Schedule.Unix())))

		r.telegram.SetToken("7000000001:another")
		r.repo.OpenIssue("visitor", "It crashes", "")
		r.advance(time.Minute)
		_, body = r.scrape(token)
		r.wantText(body, "pager_healthy 0\n", "pager_backlog_cards 1\n")
	})
}

func TestRequestsAreCountedByRouteNotByPath(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		for _, path := range []string{"/healthz", "/runs/made-up-1", "/runs/made-up-2", "/made-up-3"} {
			r.get(path)
		}
		_, body := r.scrape(r.Pager.Config.Health.Token.Reveal())
		r.wantText(body, `{code="200",route="GET /healthz"} 1`, `{code="401",route="GET /runs/{id}"} 2`,
			`{code="404",route="none"} 1`)
		wantEqual(r, "a path is a label", strings.Contains(body, "made-up"), false)
	})
}
