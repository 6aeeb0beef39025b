package github

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/pager/pager/item"
)

// graphQLPath resolves to /graphql on github.com, and to /api/graphql on Enterprise.
const graphQLPath = "../graphql"

// graphQL asks about a repository, and turns the errors that come with a 200 into an [*Error].
func graphQL[Out, In any](ctx context.Context, c *Client, repo item.Repo, query string, variables map[string]In) (Out, error) {
	var answer struct {
		Data   Out
		Errors []struct{ Type, Message string }
	}
	body := struct {
		Query     string        `json:"query"`
		Variables map[string]In `json:"variables"`
	}{query, variables}
	r := request{method: http.MethodPost, path: graphQLPath, body: body, repo: repo.Name, harmless: strings.HasPrefix(query, "query")}
	if _, err := c.do(ctx, r, &answer); err != nil || len(answer.Errors) == 0 {
		return answer.Data, err
	}
	refusal := &Error{Status: http.StatusUnprocessableEntity, Message: cut(answer.Errors[0].Message, 300)}
	if strings.HasPrefix(refusal.Message, "Something went wrong") { // it has no type
		refusal.Status = http.StatusBadGateway
	}
	switch answer.Errors[0].Type {
	case "RATE_LIMITED":
		refusal.RetryAt = time.Now().Add(limitWait)
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		refusal.Status = http.StatusForbidden
	case "NOT_FOUND":
		refusal.Status = http.StatusNotFound
	}
	return answer.Data, refusal
}
