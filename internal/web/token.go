package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// A secret is a token, which also signs the passes that stand in for it.
type secret string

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
