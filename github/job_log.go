package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/pager/pager/internal/joblog"
	"github.com/pager/pager/item"
)

// GitHub sets no bound on a log's size, so these end one that goes on and on.
const (
	maxLogBytes = 256 << 20
	logTimeout  = time.Minute
)

// errLogNotReady is worth a retry: GitHub may tell that a job has ended before it has stored its log.
var errLogNotReady = errors.New("GitHub does not have the job's log yet")

// logExcerpt quotes the log of the first job of a run to fail. With an error, it still
// returns an excerpt, which has no lines.
func (c *Client) logExcerpt(ctx context.Context, repo item.Repo, run item.Run) (item.LogExcerpt, error) {
	excerpt := item.LogExcerpt{Stamp: readStamp(), Of: item.Attempt{Run: run.ID, Number: run.Attempt}}
	jobs, err := c.jobs(ctx, repo, run)
	if err != nil {
		return excerpt, err
	}
	failed := jobsThat(jobs, job.failed)
	if len(failed) == 0 && run.Result == item.TimedOut {
		failed = jobsThat(jobs, job.cancelled) // GitHub cancels a job that passes its time limit
		slices.SortStableFunc(failed, longestFirst)
	}
	i := slices.IndexFunc(failed, job.ran)
	if i < 0 {
		return excerpt, nil
	}
	excerpt.Job = failed[i].item().Name
	excerpt.Lines, err = c.quoteLog(ctx, repo, failed[i])
	return excerpt, err
}

func (c *Client) quoteLog(ctx context.Context, repo item.Repo, j job) ([]string, error) {
	// GitHub always answers with a redirect, which this client takes for an error.
	res, err := c.do(ctx, inRepo(repo, "/actions/jobs/%d/logs", j.ID).request(http.MethodGet), nil)
	switch {
	case HasStatus(err, http.StatusNotFound):
		return nil, errLogNotReady
	case !HasStatus(err, http.StatusFound):
		return nil, err
	}
	link, err := res.Location()
	if err != nil || (link.Scheme != "https" && link.Scheme != c.credential.api.BaseURL.Scheme) {
		return nil, &Error{Status: http.StatusFound, Message: "the link to the log is unusable"}
	}
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	log, err := c.download(ctx, link)
	if err != nil {
		return nil, fmt.Errorf("download a job's log: %w", err)
	}
	defer log.Close()
	lines, err := joblog.Excerpt(io.LimitReader(log, maxLogBytes), j.failedStep().Started.Time)
	if err != nil {
		return nil, fmt.Errorf("read a job's log: %w", err)
	}
	return lines, nil
}

// download fetches a signed link without the credential, which the link's host must not
// see. The link is a secret too, so no error has it.
func (c *Client) download(ctx context.Context, link *url.URL) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	res, err := c.credential.api.Client().Do(req)
	if err != nil {
		return nil, withoutURL(err)
	}
	if res.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("its host answered %d", res.StatusCode), res.Body.Close())
	}
	return res.Body, nil
}

func longestFirst(a, b job) int { return cmp.Compare(b.duration(), a.duration()) }
