package github

import (
	"context"
	"errors"
	"slices"

	"github.com/pager/pager/item"
)

// Access is the result of checking what a credential can read in a repository.
type Access struct {
	// Failures has the error of each part that could not be read. A feature that is
	// turned off is no failure.
	Failures map[item.RepoPart]error
	// Hidden is set if GitHub refused to show the repository itself.
	Hidden bool

	etags map[item.RepoPart]string // for the next check
}

// HiddenAccess returns the access to a repository that GitHub has refused to show.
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

// CheckAccess reads one entry of each of the given parts of a repository. If one of them
// fails it reads the other parts too, so a result with failures covers every part.
// last is the previous result: its ETags keep unchanged parts off the rate limit.
//
// An error means that nothing was learned about this repository, because GitHub is
// down, limits the credential or does not accept it.
func (c *Client) CheckAccess(ctx context.Context, repo item.Repo, parts []item.RepoPart, last Access) (Access, error) {
	c = c.pacedFor(checkingAccess)
	access := Access{Failures: map[item.RepoPart]error{}, etags: writableCopy(last.etags)}
	if err := c.checkParts(ctx, repo, parts, access); err != nil {
		return Access{}, err
	}
	if len(access.Failures) == 0 {
		return access, nil
	}
	others := slices.DeleteFunc(item.RepoParts(), func(part item.RepoPart) bool { return slices.Contains(parts, part) })
	if err := c.checkParts(ctx, repo, others, access); err != nil {
		return Access{}, err
	}
	for _, part := range item.RepoParts() {
		if !Denied(access.Failures[part]) {
			return access, nil
		}
	}
	// Every part was denied, so the repository itself may be hidden.
	_, err := c.CurrentRepo(ctx, repo)
	if Denied(err) {
		return HiddenAccess(err), nil
	}
	return access, err
}

// checkParts reads the parts, and fills in access's maps.
func (c *Client) checkParts(ctx context.Context, repo item.Repo, parts []item.RepoPart, access Access) error {
	for _, part := range parts {
		res, err := c.do(ctx, inRepo(repo, "%s", partPaths[part]).ifChanged(access.etags[part]), nil)
		if err == nil {
			access.etags[part] = res.Header.Get("ETag")
			continue
		}
		if errors.Is(err, errUnchanged) || IsOff(err) {
			continue
		}
		if AffectsAllCalls(ctx, err) {
			return err
		}
		if !Denied(err) {
			// A 5xx or no answer counts against the part only if GitHub answers other calls.
			if _, err := c.Login(ctx); err != nil {
				return err
			}
		}
		access.Failures[part] = err
	}
	return nil
}
