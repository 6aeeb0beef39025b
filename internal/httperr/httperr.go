// Package httperr has the error with which an HTTP handler refuses a request. It
// imports only the standard library, so any package may use it. It promises no stable API.
package httperr

import "fmt"

// An Error is why a request is refused. Its message is sent to the client, so it
// must hold nothing secret.
type Error struct {
	Status  int // the HTTP status of the response
	Message string
}

// New returns an error with a status and a message.
func New(status int, message string) *Error {
	return &Error{Status: status, Message: message}
}

// Newf is like [New], but formats the message as [fmt.Sprintf] does.
func Newf(status int, format string, args ...any) *Error {
	return New(status, fmt.Sprintf(format, args...))
}

func (e *Error) Error() string { return e.Message }
