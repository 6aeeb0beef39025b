package github

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/item"
)

// graphQLPath resolves to /graphql on github.com, and to /api/graphql on Enterprise.
const graphQLPath = "../graphql"

// graphQL asks about a repository, and turns the errors that come with a 200 into an
// [*Error]. An error in one field leaves the others answered, so the data is
// returned with it: see [failedField].
func graphQL[Out, In any](ctx context.Context, c *Client, repo item.Repo, query string, variables map[string]In) (Out, error) {
	var answer struct {
		Data   Out
		Errors []graphError
	}
	body := struct {
		Query     string        `json:"query"`
		Variables map[string]In `json:"variables"`
	}{query, variables}
	r := request{method: http.MethodPost, path: graphQLPath, body: body, repo: repo, readOnly: strings.HasPrefix(query, "query")}
	res, err := c.do(ctx, r, &answer)
	if err != nil || len(answer.Errors) == 0 {
		return answer.Data, err
	}
	return answer.Data, graphRefusal(answer.Errors, res.Rate)
}

type graphError struct {
	Type, Message string
	Path          []any // names of fields, and positions in lists
}

func (e graphError) isRateLimit() bool { return e.Type == "RATE_LIMITED" || e.Type == "RATE_LIMIT" }

// graphRefusal goes by the first error, unless a later one is a rate limit.
func graphRefusal(errs []graphError, hour gogithub.Rate) *Error {
	cause := errs[max(slices.IndexFunc(errs, graphError.isRateLimit), 0)]
	refusal := &Error{Status: http.StatusUnprocessableEntity, Message: cut(cause.Message, 300)}
	switch {
	case cause.isRateLimit() && hour.Remaining == 0:
		refusal.RetryAt = ensureFuture(hour.Reset.Time)
	case cause.isRateLimit():
		refusal.RetryAt = time.Now().Add(defaultLimitWait)
	case cause.Type == "FORBIDDEN" || cause.Type == "INSUFFICIENT_SCOPES":
		refusal.Status = http.StatusForbidden
	case cause.Type == "NOT_FOUND":
		refusal.Status = http.StatusNotFound
	case strings.HasPrefix(cause.Message, "Something went wrong"): // it has no type
		refusal.Status = http.StatusBadGateway
	}
	for _, e := range errs {
		for _, step := range e.Path {
			if field, ok := step.(string); ok {
				refusal.fields = append(refusal.fields, field)
			}
		}
	}
	return refusal
}

// failedField reports whether err tells of an error in a GraphQL field of that
// name, or inside one. The field's null then does not mean that there is none.
func failedField(err error, field string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(e.fields, field)
}
