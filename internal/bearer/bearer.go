// Package bearer checks the bearer token of an HTTP request. It imports only the
// standard library, so any package may use it. It promises no stable API.
package bearer

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

// Token returns the bearer token in a request's Authorization header, or "".
func Token(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Matches reports whether given is the wanted token. Nothing matches an empty one.
// It compares digests, so the time that it takes does not reveal even the length.
func Matches(given, want string) bool {
	givenSum := sha256.Sum256([]byte(given))
	wantSum := sha256.Sum256([]byte(want))
	return want != "" && subtle.ConstantTimeCompare(givenSum[:], wantSum[:]) == 1
}

// Require passes on to next the requests that have the token. The rest get a 401
// that calls the token by its name, such as "admin".
func Require(name, token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !Matches(Token(r), token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the "+name+" token is missing or wrong", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
