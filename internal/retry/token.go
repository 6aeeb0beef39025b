package retry

import (
	"context"
	"net/http"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/backoff"
)

// ClassifyRetrying401 is [Classify] for a step that reads news from GitHub. Such a step
// must not give up when GitHub refuses the token: someone is paged to replace the token,
// and the news should arrive once they have.
func ClassifyRetrying401(ctx context.Context, err error) error {
	if github.HasStatus(err, http.StatusUnauthorized) {
		return flow.RetryAt(err, time.Now().Add(backoff.Delay(10*time.Minute, 6*time.Hour, flow.Try(ctx))))
	}
	return Classify(err)
}
