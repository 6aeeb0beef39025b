package github

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// graphQLPath resolves to /graphql on github.com, and to /api/graphql on Enterprise.
const graphQLPath = "../graphql"

// An operation is a GraphQL query or mutation. Each must be a constant, so that a test
// in internal/sandbox/conform can find it and check it against GitHub's schema.
type operation string

// graphQL sends a query or a mutation about a repository. GraphQL's errors come with a 200,
// and graphQL turns them into an [*Error]. An error in one field leaves the others
// answered, so it returns the data too: see [failedField].
func graphQL[Out, In any](ctx context.Context, c *Client, repo item.Repo, query operation, variables map[string]In) (Out, error) {
	var answer struct {
		Data   Out
		Errors []graphQLError
	}
	body := struct {
		Query     operation     `json:"query"`
		Variables map[string]In `json:"variables"`
	}{Query: query, Variables: variables}
	readOnly := strings.HasPrefix(string(query), "query")
	r := request{method: http.MethodPost, path: graphQLPath, body: body, repo: repo, readOnly: readOnly}
	res, err := c.do(ctx, r, &answer)
	if err != nil || len(answer.Errors) == 0 {
		return answer.Data, err
	}
	return answer.Data, translateGraphQLErrors(answer.Errors, res.Rate)
}

type graphQLError struct {
	Type, Message string
	Path          []any // names of fields, and positions in lists
}

func (e graphQLError) isRateLimit() bool { return e.Type == "RATE_LIMITED" || e.Type == "RATE_LIMIT" }

// translateGraphQLErrors returns the error that REST would have given. It goes by the
// first rate limit among errs, or else by the first error.
func translateGraphQLErrors(errs []graphQLError, hourly gogithub.Rate) *Error {
	cause := errs[0]
	if i := slices.IndexFunc(errs, graphQLError.isRateLimit); i >= 0 {
		cause = errs[i]
	}
	result := &Error{Status: http.StatusUnprocessableEntity, Message: truncate.Runes(cause.Message, maxMessage)}
	switch {
	case cause.isRateLimit() && hourly.Remaining == 0:
		result.RetryAt = ensureFuture(hourly.Reset.Time)
	case cause.isRateLimit():
		result.RetryAt = time.Now().Add(defaultLimitWait)
	case cause.Type == "FORBIDDEN" || cause.Type == "INSUFFICIENT_SCOPES":
		result.Status = http.StatusForbidden
	case cause.Type == "NOT_FOUND":
		result.Status = http.StatusNotFound
	case strings.HasPrefix(cause.Message, "Something went wrong"): // GitHub's internal error, which has no type
		result.Status = http.StatusBadGateway
	}
	for _, e := range errs {
		for _, step := range e.Path {
			if field, ok := step.(string); ok {
				result.failedFields = append(result.failedFields, field)
			}
		}
	}
	return result
}

// failedField reports whether err includes an error in a GraphQL field of that name, or
// inside one. Such a field is null because it failed, not because it has no value.
func failedField(err error, field string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(e.failedFields, field)
}
