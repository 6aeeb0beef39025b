package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/pager/pager/item"
)

// An Error is a response from GitHub with an error status. It holds no URL.
type Error struct {
	Status  int
	Message string
	RetryAt time.Time // when the rate limit ends, if one was the cause
	// Explanation, if it is set, is pager's own account of the refusal, fit for a card.
	Explanation string

	failedFields []string // of a GraphQL response: each field on the path of one of its errors
	pendingMerge string   // the id of an earlier request to merge, if that was the cause
}

func (e *Error) Error() string {
	return Describe(item.CallFailure{Status: e.Status, Message: e.Message})
}

func (e *Error) isRateLimit() bool { return !e.RetryAt.IsZero() }

// FailureOf returns what to store of a failed call. It is zero if err is nil.
func FailureOf(err error) item.CallFailure {
	if err == nil {
		return item.CallFailure{}
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return item.CallFailure{Status: e.Status, Message: e.Message}
	}
	return item.CallFailure{Message: err.Error()}
}

// Describe puts a failed call into words.
func Describe(f item.CallFailure) string {
	if f.Status == 0 {
		return f.Message
	}
	return fmt.Sprintf("GitHub answered %d: %s", f.Status, f.Message)
}

// WithoutMessage returns err without GitHub's own words, which may name a repository.
func WithoutMessage(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Status: e.Status, Message: http.StatusText(e.Status), RetryAt: e.RetryAt}
	}
	return err
}

// HasStatus reports whether GitHub answered with one of the statuses, for a reason
// other than a rate limit.
func HasStatus(err error, statuses ...int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && !e.isRateLimit() && slices.Contains(statuses, e.Status)
}

// Refusal returns err as an [*Error] if repeating the call would not help. It returns
// nil for a rate limit, a 5xx, no answer at all, and a nil err.
func Refusal(err error) *Error {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.isRateLimit() || e.Status >= http.StatusInternalServerError {
		return nil
	}
	return e
}

// Denied reports whether GitHub accepts the credential, but refuses it this call.
func Denied(err error) bool { return Refusal(err) != nil && !HasStatus(err, http.StatusUnauthorized) }

// IsHidden reports whether GitHub will not show the credential what it asked for.
func IsHidden(err error) bool {
	return HasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusUnavailableForLegalReasons)
}

// turnedOff matches the ways in which GitHub says that a repository lacks a feature.
var turnedOff = regexp.MustCompile(`(?i)disabled|(not|must be) enabled|no analysis found|not available`)

// IsOff reports whether a call was refused because its feature is turned off in
// the repository, which no permission would change.
func IsOff(err error) bool {
	return HasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone) && turnedOff.MatchString(err.Error())
}

// RetryAt reports whether a rate limit caused err, and returns when that limit ends.
func RetryAt(err error) (time.Time, bool) {
	if e, ok := errors.AsType[*Error](err); ok && e.isRateLimit() {
		return e.RetryAt, true
	}
	return time.Time{}, false
}

var (
	// errUnchanged is a 304: the ETag that the request gave is still current.
	errUnchanged = errors.New("nothing has changed")
	errMoved     = &Error{Status: http.StatusMovedPermanently, Message: "it has been moved to another repository"}
)

func isGone(err error) bool { return HasStatus(err, http.StatusNotFound, http.StatusGone) }

func isMoved(err error) bool {
	return HasStatus(err, http.StatusMovedPermanently, http.StatusTemporaryRedirect)
}

// isGoneOrMoved reports whether what a call is about is no longer in its repository.
func isGoneOrMoved(err error) bool { return isGone(err) || isMoved(err) }

// AffectsAllCalls reports whether any other call would now fail as this one did: after a
// rate limit or a 401, or once ctx has ended.
func AffectsAllCalls(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	_, limited := RetryAt(err)
	return limited || HasStatus(err, http.StatusUnauthorized) || ctx.Err() != nil
}

// preferRetryable returns the first error that is worth a retry, or else the first of any kind.
func preferRetryable(errs ...error) error {
	for _, err := range errs {
		if err != nil && Refusal(err) == nil {
			return err
		}
	}
	return cmp.Or(errs...)
}

// ignoreDenied is for a call whose result pager can do without.
func ignoreDenied(err error) error {
	if Denied(err) {
		return nil
	}
	return err
}

// ignoreForbidden is [ignoreDenied] for a caller that must still see a 404.
func ignoreForbidden(err error) error {
	if HasStatus(err, http.StatusForbidden) {
		return nil
	}
	return err
}

func ignoreUnchanged(err error) error {
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}
