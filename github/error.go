package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// An Error is GitHub's refusal of a call. It holds no URL.
type Error struct {
	Status  int
	Message string
	RetryAt time.Time // set if a rate limit was the cause
	// Explanation, if it is set, is pager's own account of the refusal, fit for a card.
	Explanation string

	fields  []string // of a GraphQL answer: each field on the path of one of its errors
	pending string   // the request to merge that got there first, if that was the cause
}

func (e *Error) Error() string { return fmt.Sprintf("GitHub answered %d: %s", e.Status, e.Message) }

// HasStatus reports whether GitHub refused with one of the statuses, for a
// reason other than a rate limit.
func HasStatus(err error, statuses ...int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.RetryAt.IsZero() && slices.Contains(statuses, e.Status)
}

// Refusal returns the refusal that err is, or nil if the same call may well
// succeed later: after a rate limit, a 5xx, or no answer at all.
func Refusal(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok && e.RetryAt.IsZero() && e.Status < http.StatusInternalServerError {
		return e
	}
	return nil
}

// preferRetryable returns one of the errors: if it can, one that is no refusal, so
// that the calls are tried again.
func preferRetryable(errs ...error) error {
	for _, err := range errs {
		if err != nil && Refusal(err) == nil {
			return err
		}
	}
	return cmp.Or(errs...)
}

func isGone(err error) bool { return HasStatus(err, http.StatusNotFound, http.StatusGone) }

// turnedOff matches the ways in which GitHub says that a repository lacks a feature.
var turnedOff = regexp.MustCompile(`(?i)disabled|(not|must be) enabled|no analysis found|not available`)

// IsOff reports whether a call was refused because its feature is turned off in
// the repository, which no permission would change.
func IsOff(err error) bool {
	return HasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone) && turnedOff.MatchString(err.Error())
}

// RetryAt returns when the rate limit that caused err ends, if one did.
func RetryAt(err error) (time.Time, bool) {
	if e, ok := errors.AsType[*Error](err); ok && !e.RetryAt.IsZero() {
		return e.RetryAt, true
	}
	return time.Time{}, false
}

// translateError replaces go-github's errors, which hold the URL and miss several kinds
// of rate limit and of message.
func translateError(res *gogithub.Response, err error) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[*gogithub.RateLimitError](err); ok {
		return &Error{Status: http.StatusForbidden, Message: "the hourly rate limit is used up", RetryAt: ensureFuture(limit.Rate.Reset.Time)}
	}
	if limit, ok := errors.AsType[*gogithub.AbuseRateLimitError](err); ok {
		end := ensureFuture(time.Now().Add(limit.GetRetryAfter()))
		return &Error{Status: http.StatusForbidden, Message: "a secondary rate limit was hit", RetryAt: end}
	}
	if res == nil || res.StatusCode < http.StatusMultipleChoices {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return fmt.Errorf("no answer from GitHub: %w", err)
	}
	var body errorBody
	_ = json.NewDecoder(res.Body).Decode(&body) // an HTML page says nothing worth keeping
	e := &Error{Status: res.StatusCode, Message: cmp.Or(body.text(), http.StatusText(res.StatusCode)), pending: body.Details.UUID}
	if needs := res.Header.Get("X-Accepted-GitHub-Permissions"); needs != "" && e.Status == http.StatusForbidden &&
		strings.Contains(e.Message, "not accessible") {
		e.Message += " (it needs " + needs + ")"
	}
	e.RetryAt = rateLimitEnd(res, e.Message)
	return e
}

type errorBody struct {
	Message string
	Errors  json.RawMessage // a string, or a list of strings or objects
	Details mergeDetails
}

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
	return cut(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": "), 300)
}

// defaultLimitWait is what GitHub asks for when it does not say when a limit ends.
const defaultLimitWait = time.Minute

// ensureFuture puts off the end of a limit that has been hit though its time seems
// past, as it does to a clock that is ahead of GitHub's.
func ensureFuture(end time.Time) time.Time {
	if time.Until(end) <= 0 {
		return time.Now().Add(defaultLimitWait)
	}
	return end
}

func rateLimitEnd(res *gogithub.Response, message string) time.Time {
	if res.StatusCode != http.StatusForbidden && res.StatusCode != http.StatusTooManyRequests {
		return time.Time{}
	}
	switch seconds, err := strconv.Atoi(res.Header.Get("Retry-After")); {
	case err == nil:
		return ensureFuture(time.Now().Add(time.Duration(seconds) * time.Second))
	case res.Header.Get("X-RateLimit-Remaining") == "0":
		return ensureFuture(res.Rate.Reset.Time)
	case res.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(message), "rate limit"):
		return time.Now().Add(defaultLimitWait)
	default:
		return time.Time{}
	}
}

// Denied reports whether GitHub knows the credential, and refuses it the call.
func Denied(err error) bool { return Refusal(err) != nil && !HasStatus(err, http.StatusUnauthorized) }
