package fakegram

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxRequest = 1 << 20

// Params are a call's parameters. However they were sent, values other than
// strings are JSON text.
type Params map[string]string

// Int returns a parameter as a number, or 0.
func (p Params) Int(name string) int64 {
	n, _ := strconv.ParseInt(p[name], 10, 64)
	return n
}

// Bool reports whether a parameter is true.
func (p Params) Bool(name string) bool { return slices.Contains([]string{"true", "yes", "1"}, p[name]) }

// decode reads a JSON parameter into v, if it was given.
func (p Params) decode(name string, v any) *reply {
	if p[name] != "" && json.Unmarshal([]byte(p[name]), v) != nil {
		return badRequest("can't parse " + name + " JSON object")
	}
	return nil
}

func readParams(w http.ResponseWriter, r *http.Request) (Params, error) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	if err := r.ParseMultipartForm(maxRequest); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return nil, err
	}
	p := Params{}
	for name := range r.Form {
		p[name] = r.Form.Get(name)
	}
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return p, nil
	}
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&fields); err != nil {
		return nil, err
	}
	for name, raw := range fields {
		var text string
		if json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		p[name] = text
	}
	return p, nil
}

// Call is a request that the server received.
type Call struct {
	Method      string
	Params      Params // shared with the server: read only
	At          time.Time
	Code        int    // the HTTP status; 0 while it runs, or if it got no answer
	Description string // of a refusal
}

// Calls returns the calls of the given methods, or of all if none is given, in
// order of arrival. Those that met a fault are included.
func (s *Server) Calls(methods ...string) []Call {
	return s.callsWhere(func(c Call) bool { return len(methods) == 0 || slices.Contains(methods, c.Method) })
}

// Writes returns the calls that count against a chat's rate limit: sends,
// edits, deletions, reactions and topic changes.
func (s *Server) Writes() []Call {
	return s.callsWhere(func(c Call) bool { return findMethod(c.Method).write })
}

func (s *Server) callsWhere(keep func(Call) bool) []Call {
	defer s.lock()()
	var calls []Call
	for _, c := range s.calls {
		if keep(c) {
			calls = append(calls, c)
		}
	}
	return calls
}

func (s *Server) record(c Call) (index int) {
	defer s.change()()
	s.calls = append(s.calls, c)
	return len(s.calls) - 1
}

func (s *Server) recordReply(index int, r *reply) {
	defer s.change()()
	s.calls[index].Code = r.code
	s.calls[index].Description = r.description
}
