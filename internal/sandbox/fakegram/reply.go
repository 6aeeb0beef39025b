package fakegram

import (
	"encoding/json"
	"net/http"
	"strconv"
)

// object is a JSON object on the wire.
type object map[string]any

// setOptional adds an optional field, which Telegram leaves out when it is zero.
func setOptional[T comparable](o object, field string, value T) {
	var zero T
	if value != zero {
		o[field] = value
	}
}

// reply is the outcome of a call. With code 0, the connection breaks.
//
// The functions that check a call return a *reply as others return an error: a
// refusal, or nil if the call may go on.
type reply struct {
	code        int
	result      any
	description string
	parameters  object
	page        string // HTML in place of JSON
}

func success(result any) *reply { return &reply{code: http.StatusOK, result: result} }

func refuse(code int, description string) *reply { return &reply{code: code, description: description} }

func badRequest(why string) *reply { return refuse(http.StatusBadRequest, "Bad Request: "+why) }

func (r *reply) write(w http.ResponseWriter) {
	if r.code == 0 {
		panic(http.ErrAbortHandler)
	}
	if r.page != "" {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(r.code)
		_, _ = w.Write([]byte(r.page)) // it fails only if the caller has gone
		return
	}
	body := object{"ok": true, "result": r.result}
	if r.code != http.StatusOK {
		body = object{"ok": false, "error_code": r.code, "description": r.description}
	}
	if r.parameters != nil {
		body["parameters"] = r.parameters
	}
	if seconds, ok := r.parameters["retry_after"].(int); ok {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.code)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has gone
}
