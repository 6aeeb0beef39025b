package contract

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// graphQL sends a query. Enterprise Server has GraphQL beside /api/v3, and not below it.
func (r *scratchRepo) graphQL(query string, variables fields) response {
	r.Helper()
	address := strings.TrimSuffix(r.api, "/v3") + "/graphql"
	return r.send("POST", address, r.authorized(), fields{"query": query, "variables": variables})
}

func TestGitHubAnswersTheOtherNodesWhenOneIsMissing(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		type answer struct {
			Data   struct{ Nodes []*struct{ DatabaseID int64 } }
			Errors []struct{ Type string }
		}
		const query = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository { databaseId } } }`
		res := r.graphQL(query, fields{"ids": []string{"R_kgDOAAAAAA", r.info.Node}})
		got := decode[answer](r.service, res)
		nodes := got.Data.Nodes
		if len(nodes) != 2 || nodes[0] != nil || nodes[1] == nil {
			r.Errorf("the answer is %s, want null and then the repository", res.body)
		}
		if len(got.Errors) != 1 || got.Errors[0].Type != "NOT_FOUND" {
			r.Errorf("the answer is %s, want one error of the type NOT_FOUND", res.body)
		}
	})
}

// hinter returns pager's own client, and the repository as that knows it.
func (r *scratchRepo) hinter() (*github.Client, item.Repo) {
	client, err := github.New(r.api, r.token, r.transport)
	r.must(err)
	repo, _, err := client.RepoWithRole(r.Context(), item.Repo{Name: r.name})
	r.must(err)
	return client, repo
}

func TestGitHubsHintsChangeAfterACommentAndAfterAPush(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		client, repo := r.hinter()
		hints := func() []github.Hint {
			hints, err := client.Hints(r.Context(), github.ActivitySource(), []item.Repo{repo})
			r.must(err)
			return hints
		}
		wantChange := func(cause string, do func()) {
			time.Sleep(listingLag) // so that nothing earlier is taken for the cause
			before := hints()
			do()
			r.within(listingLag, cause+" changed a hint", func() bool {
				return !slices.EqualFunc(hints(), before, func(a, b github.Hint) bool { return !a.Differs(b) })
			})
		}
		issue := r.openIssue()
		branch := r.newBranch()
		wantChange("a comment", func() { r.comment(issue) })
		wantChange("a push", func() { r.commit(branch, uniqueName(), "A change\n") })
	})
}

func TestGitHubChargesOnePointForAFullQueryOfHints(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		client, repo := r.hinter()
		used := func() int {
			n, err := strconv.Atoi(r.graphQL(`query { viewer { login } }`, nil).header.Get("X-RateLimit-Used"))
			if err != nil {
				r.Skip("this server has no rate limit")
			}
			return n
		}
		batch := slices.Repeat([]item.Repo{repo}, github.MaxHintBatch)
		before := used()
		_, err := client.Hints(r.Context(), github.ActivitySource(), batch)
		r.must(err)
		if cost := used() - before - 1; cost != 1 { // asking costs one too
			r.Errorf("it cost %d points", cost)
		}
	})
}
