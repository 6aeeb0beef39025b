package health

import (
	"encoding/json"
	"net/http"

	"github.com/pager/pager/internal/bearer"
)

// wrongToken is the challenge that tells pager's own 401 from a proxy's.
const wrongToken = `Bearer error="invalid_token"`

// Handler serves GET /health: 200 when the report is OK, else 503.
//
// A request with the bearer token gets the whole report. One with no bearer
// token gets only {"ok":…}, which is enough for an uptime monitor and tells a
// stranger nothing more. One with a wrong token gets 401, so that a mistyped
// secret is noticed. If token is empty, every token is wrong.
//
// Anyone can cause calls to healthy, also concurrent ones, so it must be cheap.
func Handler(token string, healthy func() bool, report func() Report) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		given := bearer.Token(req)
		switch {
		case given == "":
			ok := healthy()
			writeJSON(w, statusOf(ok), map[string]bool{"ok": ok})
		case bearer.Matches(given, token):
			r := report()
			writeJSON(w, statusOf(r.OK), r)
		default:
			w.Header().Set("WWW-Authenticate", wrongToken)
			writeJSON(w, http.StatusUnauthorized, map[string]string{"error": "the bearer token is not health.token"})
		}
	})
}

func statusOf(ok bool) int {
	if ok {
		return http.StatusOK
	}
	return http.StatusServiceUnavailable
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
