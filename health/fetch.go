package health

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const maxReportBytes = 1 << 20

// ErrWrongToken means that pager answered, and did not accept the token.
var ErrWrongToken = errors.New("the token was refused; use the server's health.token")

// Fetch asks a running pager for its report. The address is pager's base URL,
// with or without /health. Bound the wait with ctx or the client's timeout.
//
// An unhealthy report is no error; an answer that is not a report, such as a
// proxy's error page, is one. If only {"ok":…} comes back, as it does for an
// empty token, the report has no [Details] and a note that says why.
func Fetch(ctx context.Context, client *http.Client, address, token string) (Report, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !isHTTP(u) {
		return Report{}, errors.New("pager's address must be a URL that starts with https:// or http://")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/health") + "/health"
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return Report{}, fmt.Errorf("create request: %w", err)
	}
	token = strings.TrimSpace(token)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := client.Do(req)
	if err != nil {
		return Report{}, fmt.Errorf("pager is unreachable (%w); check that it is running, and that the address reaches it", err)
	}
	defer resp.Body.Close()
	r, err := decode(resp)
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", u.Redacted(), err)
	}
	if r.Details == nil {
		r.Problems = []string{}
		r.Notes = []string{whyVerdictOnly(token)}
	}
	return r, nil
}

func isHTTP(u *url.URL) bool { return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") }

func whyVerdictOnly(token string) string {
	if token == "" {
		return "only the verdict is shown without the health token; set PAGER_HEALTH_TOKEN"
	}
	return "only the verdict came back, as from a standby, a pager whose database is away, " +
		"or a proxy that drops the token; see pager's log"
}

// decode reads a report, whose "ok" must agree with the status code.
func decode(resp *http.Response) (Report, error) {
	if resp.Header.Get("WWW-Authenticate") == wrongToken {
		return Report{}, ErrWrongToken
	}
	var body struct {
		Report
		OK *bool `json:"ok"` // a pointer, to tell false from missing
	}
	err := json.NewDecoder(io.LimitReader(resp.Body, maxReportBytes)).Decode(&body)
	if err != nil || body.OK == nil || resp.StatusCode != statusOf(*body.OK) {
		return Report{}, fmt.Errorf("the answer (%d %s) is not pager's health report; check the address, and that pager is running",
			resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	body.Report.OK = *body.OK
	return body.Report, nil
}
