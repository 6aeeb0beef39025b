package control

import (
	"fmt"
	"net/http"
	"unicode/utf8"

	"github.com/pager/pager/internal/httperr"
)

// The length limits of a request's fields, in characters.
const (
	maxItemID   = 16
	maxTitle    = 200
	maxRepoName = 200
	maxQuestion = 1000
	maxOption   = 64
	maxReason   = 500
)

// badField refuses a request because of one field. The problem continues a sentence that
// begins with the field's name.
func badField(name, problem string) error {
	return httperr.New(http.StatusBadRequest, name+" "+problem)
}

// checkRequired refuses a field that is empty or too long.
func checkRequired(name, value string, limit int) error {
	if value == "" {
		return badField(name, "is missing")
	}
	return checkLength(name, value, limit)
}

// checkLength refuses a field that has more characters than the limit.
func checkLength(name, value string, limit int) error {
	if length := utf8.RuneCountInString(value); length > limit {
		return badField(name, fmt.Sprintf("has %d characters, and may have %d", length, limit))
	}
	return nil
}
