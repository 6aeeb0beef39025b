package health

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"strings"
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
		given := bearer(req)
		if given != "" && !equal(given, token) {
			w.Header().Set("WWW-Authenticate", wrongToken)
			writeJSON(w, http.StatusUnauthorized, map[string]string{"error": "the bearer token is not health.token"})
			return
		}
		if given == "" {
			ok := healthy()
			writeJSON(w, statusOf(ok), map[string]bool{"ok": ok})
			return
		}
		r := report()
		writeJSON(w, statusOf(r.OK), r)
	})
}

func statusOf(ok bool) int {
	if ok {
		return http.StatusOK
	}
	return http.StatusServiceUnavailable
}

func bearer(req *http.Request) string {
	scheme, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// equal compares digests, so that its time reveals not even a length.
func equal(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
