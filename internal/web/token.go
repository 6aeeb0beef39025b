package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Bearer passes on to next the requests that bear the token, and tells the rest
// its name. If the token is empty, nobody bears it.
func Bearer(name, token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !secret(token).borneBy(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the "+name+" token is missing or wrong", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// A secret is a token, which also signs the passes that stand in for it.
type secret string

// is compares digests, so that its time reveals not even a length.
func (s secret) is(given string) bool {
	return s != "" && hmac.Equal([]byte(s.sign(given)), []byte(s.sign(string(s))))
}

func (s secret) borneBy(r *http.Request) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && s.is(strings.TrimSpace(given))
}

// pass returns what a browser keeps in place of the token. Nothing is stored for
// it, so it outlives a restart, and ends at the given time or with the token.
func (s secret) pass(until time.Time) string {
	end := strconv.FormatInt(until.Unix(), 10)
	return end + "." + s.sign("dashboard until "+end)
}

func (s secret) honours(pass string) bool {
	end, _, _ := strings.Cut(pass, ".")
	seconds, _ := strconv.ParseInt(end, 10, 64) // anything else is long past
	until := time.Unix(seconds, 0)
	return s != "" && time.Now().Before(until) && hmac.Equal([]byte(pass), []byte(s.pass(until)))
}

func (s secret) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}
