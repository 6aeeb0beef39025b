package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// newSession returns the cookie value that a browser keeps in place of the admin
// token: an expiry time, signed with the token. The server stores nothing, so a
// session outlives a restart, and changing the token ends every session.
func newSession(token string, expires time.Time) string {
	unixTime := strconv.FormatInt(expires.Unix(), 10)
	return unixTime + "." + sign(token, "dashboard until "+unixTime)
}

// validSession reports whether a session was made with this token, and has not expired.
func validSession(token, session string) bool {
	unixTime, _, _ := strings.Cut(session, ".")
	seconds, err := strconv.ParseInt(unixTime, 10, 64)
	if err != nil || token == "" {
		return false
	}
	expires := time.Unix(seconds, 0)
	return time.Now().Before(expires) && hmac.Equal([]byte(session), []byte(newSession(token, expires)))
}

func sign(token, text string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}
