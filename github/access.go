package github

import (
	"context"
	"errors"
	"maps"
	"net/http"

	"github.com/pager/pager/item"
)

// Access is what a credential could read of a repository.
type Access struct {
	// Failures says why, for each part that could not be read. A feature that is
	// turned off is no failure.
	Failures map[item.RepoPart]error
	// Hidden is set if GitHub refused to show the repository itself.
	Hidden bool

	etags map[item.RepoPart]string
}

// HiddenAccess is the access to a repository that GitHub has refused to show.
func HiddenAccess(refusal error) Access {
	access := Access{Hidden: true, Failures: map[item.RepoPart]error{}}
	for _, part := range item.RepoParts() {
		access.Failures[part] = refusal
	}
	return access
}

var partPaths = map[item.RepoPart]string{
	item.PartIssues: "/issues?per_page=1",
	item.PartPulls:  "/pulls?per_page=1",
	item.PartRuns:   "/actions/runs?per_page=1",
}

// CheckAccess reads one entry of each part of a repository, paced as polls are.
// Given the last result, it costs no rate limit where nothing has changed.
//
// An error means that nothing was learned about this repository: GitHub is down
// as a whole, limits the credential, or refuses it.
func (c *Client) CheckAccess(ctx context.Context, repo item.Repo, last Access) (Access, error) {
	paced := *c
	paced.polling = true
	access := Access{Failures: map[item.RepoPart]error{}, etags: map[item.RepoPart]string{}}
	maps.Copy(access.etags, last.etags)
	refusals := 0
	for _, part := range item.RepoParts() {
		res, err := paced.do(ctx, inRepo(repo, "%s", partPaths[part]).ifChanged(last.etags[part]), nil)
		switch {
		case err == nil:
			access.etags[part] = res.Header.Get("ETag")
			continue
		case errors.Is(err, errUnchanged):
			continue
		case Denied(err):
			refusals++
		default:
			if err := paced.widerFailure(ctx, err); err != nil {
				return Access{}, err
			}
		}
		if !IsOff(err) {
			access.Failures[part] = err
		}
	}
	if refusals < len(partPaths) {
		return access, nil
	}
	_, err := paced.CurrentRepo(ctx, repo)
	if Denied(err) {
		return HiddenAccess(err), nil
	}
	return access, err
}

// widerFailure returns nil if GitHub answers other calls than the one that failed.
func (c *Client) widerFailure(ctx context.Context, failure error) error {
	if _, limited := RetryAt(failure); limited || HasStatus(failure, http.StatusUnauthorized) {
		return failure
	}
	_, err := c.Login(ctx)
	return err
}
