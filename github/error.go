package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// explain replaces go-github's errors, which hold the URL and miss several kinds
// of rate limit and of message.
func explain(res *gogithub.Response, err error) error {
	if err == nil {
		return nil
	}
	if limit, ok := errors.AsType[*gogithub.RateLimitError](err); ok {
		return &Error{Status: http.StatusForbidden, Message: "the hourly rate limit is used up", RetryAt: limit.Rate.Reset.Time}
	}
	if limit, ok := errors.AsType[*gogithub.AbuseRateLimitError](err); ok {
		wait := cmp.Or(limit.GetRetryAfter(), time.Minute)
		return &Error{Status: http.StatusForbidden, Message: "a secondary rate limit was hit", RetryAt: time.Now().Add(wait)}
	}
	if res == nil || res.StatusCode < http.StatusMultipleChoices {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return fmt.Errorf("no answer from GitHub: %w", err)
	}
	e := &Error{Status: res.StatusCode, Message: cmp.Or(message(res.Body), http.StatusText(res.StatusCode))}
	if needs := res.Header.Get("X-Accepted-GitHub-Permissions"); needs != "" && e.Status == http.StatusForbidden &&
		strings.Contains(e.Message, "not accessible") {
		e.Message += " (it needs " + needs + ")"
	}
	e.RetryAt = limitEnd(res, e.Message)
	return e
}

// message reads an error body, whose "errors" is a string, or a list of strings
// or objects.
func message(body io.Reader) string {
	var answer struct {
		Message string
		Errors  json.RawMessage
	}
	_ = json.NewDecoder(body).Decode(&answer) // an HTML page says nothing worth keeping
	var (
		one     string
		several []gogithub.Error
	)
	parts := []string{answer.Message}
	if json.Unmarshal(answer.Errors, &one) == nil {
		parts = append(parts, one)
	} else if json.Unmarshal(answer.Errors, &several) == nil {
		for _, e := range several {
			parts = append(parts, cmp.Or(e.Message, e.Field+" "+e.Code))
		}
	}
	return cut(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": "), 300)
}

func limitEnd(res *gogithub.Response, message string) time.Time {
	if res.StatusCode != http.StatusForbidden && res.StatusCode != http.StatusTooManyRequests {
		return time.Time{}
	}
	switch seconds, err := strconv.Atoi(res.Header.Get("Retry-After")); {
	case err == nil:
		return time.Now().Add(time.Duration(seconds) * time.Second)
	case res.Header.Get("X-RateLimit-Remaining") == "0" && !res.Rate.Reset.IsZero():
		return res.Rate.Reset.Time
	case res.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(message), "rate limit"):
		return time.Now().Add(time.Minute)
	default:
		return time.Time{}
	}
}
