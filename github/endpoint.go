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

// An endpoint is a path of the REST API, with its query.
type endpoint struct {
	path string
	repo item.Repo // the repository that the path is in, if any
}

// inRepo returns an endpoint below a repository. The caller escapes the arguments.
func inRepo(repo item.Repo, format string, args ...any) endpoint {
	return endpoint{path: repoPath(repo) + fmt.Sprintf(format, args...), repo: repo}
}

// atRoot returns an endpoint that is in no repository. The caller escapes the arguments.
func atRoot(format string, args ...any) endpoint {
	return endpoint{path: fmt.Sprintf(format, args...)}
}

// repoPath returns a repository's path. It uses the id if that is known, since another
// repository can take the name at any time.
func repoPath(repo item.Repo) string {
	if repo.ID != 0 {
		return fmt.Sprint("repositories/", repo.ID)
	}
	owner, name, _ := strings.Cut(repo.Name, "/")
	return "repos/" + url.PathEscape(owner) + "/" + url.PathEscape(name)
}

// withQuery adds parameters to the endpoint's query.
func (e endpoint) withQuery(query string) endpoint {
	if strings.Contains(e.path, "?") {
		e.path += "&" + query
	} else {
		e.path += "?" + query
	}
	return e
}

// ifChanged returns a conditional GET. While the ETag is current, the call returns
// errUnchanged and does not count against the rate limit.
func (e endpoint) ifChanged(etag string) request {
	r := e.request(http.MethodGet)
	r.etag = etag
	return r
}

func (e endpoint) request(method string) request {
	return request{method: method, path: e.path, repo: e.repo}
}

// mayLackRoute reports whether a call may have failed only because the server has no
// /repositories/{id} routes. GitHub's own redirects and links lead to those routes, but
// its API description does not list them.
func (c *Client) mayLackRoute(err error) bool {
	if c.idRoutesWork.Load() {
		return false
	}
	return HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

// doByID sends a request to /repositories/{id} plus subpath. If the server may lack that
// route, it checks that the repository's name still has this id, and sends it again by name.
func (c *Client) doByID(ctx context.Context, r request, subpath string, out any) (*gogithub.Response, error) {
	res, err := c.sendAuthorized(ctx, r, out)
	if err == nil || errors.Is(err, errUnchanged) {
		c.idRoutesWork.Store(true)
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
	r.path = repoPath(item.Repo{Name: named.Name}) + subpath
	return c.sendAuthorized(ctx, r, out)
}

// nameLookup matches the two calls that find out which repository a name stands for.
var nameLookup = regexp.MustCompile(`/repos/[^/]+/[^/]+(/installation)?$`)

// checkRedirect follows only one kind of redirect: from a repository's old name to the
// repository, on the same host. Any other would lead out of the repository that the
// call is about, as the redirect of a transferred issue does.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	sameHost := req.URL.Scheme == first.URL.Scheme && req.URL.Host == first.URL.Host
	isNameLookup := first.Method == http.MethodGet && nameLookup.MatchString(first.URL.Path)
	if len(via) == 1 && sameHost && isNameLookup {
		return nil
	}
	return http.ErrUseLastResponse
}
