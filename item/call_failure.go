package item

// A CallFailure is the stored form of a failed call to GitHub. The zero value is no failure.
type CallFailure struct {
	Status  int    `json:"status,omitempty"` // the HTTP status, or 0 if GitHub did not answer with one
	Message string `json:"message"`          // GitHub's message, or else the error's text
}

// IsZero reports whether nothing failed.
func (f CallFailure) IsZero() bool { return f == CallFailure{} }
