package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/item"
)

// An endpoint is where a call goes.
type endpoint struct {
	path string
	repo item.Repo // the repository that the path is in, if any
}

// inRepo returns an address inside a repository. Its arguments must be safe in a URL.
func inRepo(repo item.Repo, format string, args ...any) endpoint {
	return endpoint{path: repoPath(repo) + fmt.Sprintf(format, args...), repo: repo}
}

// atRoot returns an address that is in no repository. Its arguments must be safe in a URL.
func atRoot(format string, args ...any) endpoint {
	return endpoint{path: fmt.Sprintf(format, args...)}
}

// repoPath goes by the id wherever that is known, since another repository can
// take the name at any time.
func repoPath(repo item.Repo) string {
	if repo.ID != 0 {
		return fmt.Sprint("repositories/", repo.ID)
	}
	owner, name, _ := strings.Cut(repo.Name, "/")
	return "repos/" + url.PathEscape(owner) + "/" + url.PathEscape(name)
}

// withQuery adds to the address's query.
func (a endpoint) withQuery(query string) endpoint {
	if strings.Contains(a.path, "?") {
		a.path += "&" + query
	} else {
		a.path += "?" + query
	}
	return a
}

// ifChanged returns a GET that is free, and ends in errUnchanged, while the ETag holds.
func (a endpoint) ifChanged(etag string) request {
	r := a.request(http.MethodGet)
	r.etag = etag
	return r
}

func (a endpoint) request(method string) request {
	return request{method: method, path: a.path, repo: a.repo}
}

// mayLackRoute reports whether a call by id may have failed only for want of such a route.
// GitHub's own redirects and links lead to those routes, but its API description lacks them.
func (c *Client) mayLackRoute(err error) bool {
	return !c.idsWork.Load() && HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

// doByID sends a request about a repository whose id is known. If the server may
// lack the route, it goes again by name, once that is seen to have the same id.
func (c *Client) doByID(ctx context.Context, r request, rest string, out any) (*gogithub.Response, error) {
	res, err := c.sendAuthorized(ctx, r, out)
	if err == nil || errors.Is(err, errUnchanged) {
		c.idsWork.Store(true)
	}
	if !c.mayLackRoute(err) {
		return res, err
	}
	named, nameErr := c.Repo(ctx, r.repo.Name)
	if nameErr != nil && Refusal(nameErr) == nil {
		return nil, nameErr
	}
	if named.ID != r.repo.ID {
		return res, err
	}
	r.path = repoPath(item.Repo{Name: named.Name}) + rest
	return c.sendAuthorized(ctx, r, out)
}

// nameLookup matches the two calls that find out which repository a name stands for.
var nameLookup = regexp.MustCompile(`/repos/[^/]+/[^/]+(/installation)?$`)

// checkRedirect follows an old name to its repository, on the same host. Any other
// redirect leads out of the repository that the call is about, as a transferred issue's does.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	sameHost := req.URL.Scheme == first.URL.Scheme && req.URL.Host == first.URL.Host
	if len(via) > 1 || !sameHost || first.Method != http.MethodGet || !nameLookup.MatchString(first.URL.Path) {
		return http.ErrUseLastResponse
	}
	return nil
}

var errMoved = &Error{Status: http.StatusMovedPermanently, Message: "it has been moved to another repository"}

func isMoved(err error) bool {
	return HasStatus(err, http.StatusMovedPermanently, http.StatusTemporaryRedirect)
}

// isGoneOrMoved reports whether what a call is about is no longer in its repository.
func isGoneOrMoved(err error) bool { return isGone(err) || isMoved(err) }
