package catchup

import (
	"context"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/retry"
)

// sortErr is [retry.Classify] for a step that brings news, which must outlast a refused
// token: someone is paged to replace that.
func sortErr(ctx context.Context, err error) error {
	if github.HasStatus(err, http.StatusUnauthorized) {
		return flow.RetryAt(err, time.Now().Add(min(5*time.Minute<<flow.Try(ctx), 6*time.Hour)))
	}
	return retry.Classify(err)
}
