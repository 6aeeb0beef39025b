package fakehub

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// creationRoutes are calls that pager never makes. The contract suite sets its scenes with them.
func creationRoutes() []route {
	return []route{
		{http.MethodPost, "/issues", Issues, readAccess, postIssue},
		{http.MethodPost, "/pulls", PullRequests, readAccess, postPull},
		{http.MethodPost, "/statuses/{sha}", Statuses, writeAccess, postStatus},
	}
}

func postIssue(c *call) reply {
	return decodeBody(c, func(in struct{ Title, Body string }) reply {
		i := c.repo.newIssue(IssueState{Author: c.token.Login, Title: in.Title, Body: in.Body})
		i.emitOpened()
		return created(i.restJSON())
	})
}

// postPull takes every file on the branch to be changed.
func postPull(c *call) reply {
	return decodeBody(c, func(in struct{ Title, Head, Base string }) reply {
		if c.repo.branch(in.Head) == nil {
			return validationFailed("PullRequest", "head", "invalid")
		}
		spec := PullSpec{By: c.token.Login, Title: in.Title, Branch: in.Head, Base: in.Base, Patches: map[string]string{}}
		files := c.repo.branch(in.Head).files
		for _, path := range slices.Sorted(maps.Keys(files)) {
			spec.Files = append(spec.Files, path)
			if isBinary := strings.Contains(files[path], "\x00"); isBinary {
				spec.Patches[path] = ""
			}
		}
		return created(c.repo.openPull(spec).get(c).body)
	})
}

func postStatus(c *call) reply {
	return decodeBody(c, func(in struct{ Context, State string }) reply {
		k := c.repo.setCheck(c.PathValue("sha"), &check{name: in.Context, result: in.State, isStatus: true})
		c.repo.emitStatus(k, c.token.Login, []object{})
		return created(k.json("SC").with(object{"context": k.name, "state": k.result}))
	})
}

// pushToPulls adds a commit to the open pull requests of one of the repository's own branches.
func (r *Repo) pushToPulls(by, branch string) {
	for _, p := range r.pulls() {
		if p.headRepo == r && p.branch == branch && !p.state.Closed {
			p.push(by, nil)
		}
	}
}
