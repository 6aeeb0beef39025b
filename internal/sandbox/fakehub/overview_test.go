package fakehub_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// askAbout asks for fields of the rig's repository, which it names n times.
func (w *rig) askAbout(want int, token string, n int, fields string) answer {
	id := fmt.Sprintf(`"R_kw%x",`, w.repo.ID())
	const request = `{"query": "query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository { %s } } }", "variables": {"ids": [%s]}}`
	return w.call(want, token, "POST /graphql", fmt.Sprintf(request, fields, strings.TrimSuffix(strings.Repeat(id, n), ",")))
}

func TestAQueryCostsAPointForEachHundredConnectionsAndMoreIfItTimesOut(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		const lists = "issues(first: 1) { totalCount } pullRequests(first: 1) { totalCount } discussions(first: 1) { totalCount }"
		w.equal("points", w.askAbout(200, "owner", 100, lists).header.Get("X-RateLimit-Used"), "3")
		w.hub.SetGraphQLCapacity(99)
		w.equal("points", w.askAbout(502, "owner", 100, lists).header.Get("X-RateLimit-Used"), "13")
	})
}

func TestAListThatMayNotBeReadMakesItsWholeRepositoryNull(t *testing.T) {
	inRig(t, fakehub.Settings{}, func(w *rig) {
		w.hub.AddToken(fakehub.Token{Value: "narrow", Login: "owner", Lacks: []fakehub.Permission{fakehub.Discussions}})
		body := string(w.askAbout(200, "narrow", 1, "pushedAt discussions(first: 1) { totalCount }").body)
		w.equal("null", strings.Contains(body, `"nodes":[null]`) && strings.Contains(body, "FORBIDDEN"), true)
	})
}
