package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/pager/pager/internal/truncate"
)

// translateError replaces an error from go-github with one of this package. go-github's
// errors hold the URL, and miss several kinds of rate limit and of message.
func translateError(res *gogithub.Response, err error) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[*gogithub.RateLimitError](err); ok {
		end := ensureFuture(limit.Rate.Reset.Time)
		return &Error{Status: http.StatusForbidden, Message: "the hourly rate limit is used up", RetryAt: end}
	}
	if limit, ok := errors.AsType[*gogithub.AbuseRateLimitError](err); ok {
		end := ensureFuture(time.Now().Add(limit.GetRetryAfter()))
		return &Error{Status: http.StatusForbidden, Message: "a secondary rate limit was hit", RetryAt: end}
	}
	if res == nil || res.StatusCode < http.StatusMultipleChoices {
		return fmt.Errorf("no answer from GitHub: %w", withoutURL(err))
	}
	return readErrorResponse(res)
}

// withoutURL returns the cause of an HTTP client's error, which itself names the URL.
func withoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

func readErrorResponse(res *gogithub.Response) *Error {
	var body errorBody
	_ = json.NewDecoder(res.Body).Decode(&body) // a proxy's HTML page says nothing worth keeping
	message := cmp.Or(body.text(), http.StatusText(res.StatusCode))

	lacksPermission := res.StatusCode == http.StatusForbidden && strings.Contains(message, "not accessible")
	if needed := res.Header.Get("X-Accepted-GitHub-Permissions"); lacksPermission && needed != "" {
		message += " (it needs " + needed + ")"
	}
	return &Error{Status: res.StatusCode, Message: message, RetryAt: rateLimitEnd(res, message), pendingMerge: body.Details.UUID}
}

// maxMessage is how many characters of an error message are kept.
const maxMessage = 300

type errorBody struct {
	Message string
	Errors  json.RawMessage // a string, or a list of strings or objects
	Details mergeDetails
}

// text joins all the messages in the body.
func (b errorBody) text() string {
	var (
		one     string
		several []gogithub.Error
	)
	parts := []string{b.Message, b.Details.Message}
	if json.Unmarshal(b.Errors, &one) == nil {
		parts = append(parts, one)
	} else if json.Unmarshal(b.Errors, &several) == nil {
		for _, e := range several {
			parts = append(parts, cmp.Or(e.Message, e.Field+" "+e.Code))
		}
	}
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	return truncate.Runes(strings.Join(parts, ": "), maxMessage)
}

// defaultLimitWait is how long GitHub asks clients to wait when it does not say when a rate limit ends.
const defaultLimitWait = time.Minute

// ensureFuture corrects the end of a rate limit that has just been hit. If this machine's
// clock is ahead of GitHub's the end can seem past, and pager would retry at once.
func ensureFuture(end time.Time) time.Time {
	if time.Until(end) <= 0 {
		return time.Now().Add(defaultLimitWait)
	}
	return end
}

// rateLimitEnd returns when to try again, or the zero time if the response is no rate limit.
func rateLimitEnd(res *gogithub.Response, message string) time.Time {
	if res.StatusCode != http.StatusForbidden && res.StatusCode != http.StatusTooManyRequests {
		return time.Time{}
	}
	if seconds, err := strconv.Atoi(res.Header.Get("Retry-After")); err == nil {
		return ensureFuture(time.Now().Add(time.Duration(seconds) * time.Second))
	}
	if res.Header.Get("X-RateLimit-Remaining") == "0" {
		return ensureFuture(res.Rate.Reset.Time)
	}
	if res.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(message), "rate limit") {
		return time.Now().Add(defaultLimitWait)
	}
	return time.Time{}
}
