package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/health"
	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// Helpers that call pager's endpoints and read its store.

// get returns pager's answer to a GET request without a token.
func (r *rig) get(path string) (status int, body string) {
	r.t.Helper()
	res, err := r.network.Client().Get("http://" + pagerHost + path)
	r.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, strings.TrimSpace(string(text))
}

// health fetches pager's health report.
func (r *rig) health() health.Report {
	r.t.Helper()
	report, err := health.Fetch(context.Background(), r.network.Client(), "http://"+pagerHost, r.Pager.Config.Health.Token.Reveal())
	r.must(err)
	return report
}

func (r *rig) healthNotes() string { return strings.Join(r.health().Notes, "\n") }

// postControl posts a signed request to /control. If edit is not nil, it may change the
// request after it is signed.
func (r *rig) postControl(body string, signedAt time.Time, edit func(*http.Request)) (status int, answer string) {
	r.t.Helper()
	req, err := http.NewRequest(http.MethodPost, "http://"+pagerHost+"/control", strings.NewReader(body))
	r.must(err)
	timestamp := strconv.FormatInt(signedAt.Unix(), 10)
	req.Header.Set(control.TimestampHeader, timestamp)
	req.Header.Set(control.SignatureHeader, control.Sign(controlSecret, timestamp, []byte(body)))
	if edit != nil {
		edit(req)
	}
	res, err := r.network.RoundTrip(req)
	r.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, string(text)
}

// sendControl posts a request to /control, fails unless it is accepted, and returns the
// answer.
func (r *rig) sendControl(format string, args ...any) string {
	r.t.Helper()
	status, answer := r.postControl(fmt.Sprintf(format, args...), time.Now(), nil)
	wantEqual(r, "the status, with "+answer, status, http.StatusOK)
	r.waitIdle()
	return answer
}

func (r *rig) issueID(issue *fakehub.Issue) item.ID {
	return item.ThreadID(item.KindIssue, r.repo.ID(), issue.Number())
}

// record loads an item's record from pager's store.
func (r *rig) record(id item.ID) records.Record {
	r.t.Helper()
	rec, err := r.Pager.Records.Load(id)
	r.must(err)
	return rec
}

// waitingItemCount counts the items that are open or snoozed with Later.
func (r *rig) waitingItemCount() (n int) {
	r.t.Helper()
	r.waitIdle()
	r.must(r.Pager.Records.EachListed(func(records.Record) { n++ }))
	return n
}

// runs returns the runs of a flow.
func (r *rig) runs(name string) []flow.Summary {
	r.t.Helper()
	runs, err := r.Pager.Engine.Runs(flow.Query{Flow: name, Limit: 1000})
	r.must(err)
	return runs
}

// A logBuffer can be read while pager writes to it.
type logBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.String()
}
