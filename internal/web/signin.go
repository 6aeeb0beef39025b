package web

import (
	"net/http"
	"strings"
	"time"

	"github.com/pager/pager/internal/bearer"
)

const (
	sessionCookie = "pager_pass"
	sessionLife   = 30 * 24 * time.Hour
	maxFormBytes  = 8 << 10
)

// requireSignIn lets through the requests that have the token or a pass. The rest
// get the sign-in form, which posts to the page that they asked for.
func (s *server) requireSignIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		given := strings.TrimSpace(r.PostFormValue("token"))
		switch {
		case bearer.Matches(given, string(s.token)):
			setSession(w, r, s.token.pass(time.Now().Add(sessionLife)), sessionLife)
			seeOther(w, r, r.URL.RequestURI())
		case bearer.Matches(bearer.Token(r), string(s.token)) || s.hasSession(r):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.render(w, r, http.StatusUnauthorized, "signin", struct{ Wrong bool }{given != ""})
		}
	})
}

func (s *server) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(sessionCookie)
	return err == nil && s.token.honours(cookie.Value)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setSession(w, r, "", -time.Second)
	seeOther(w, r, "/")
}

func setSession(w http.ResponseWriter, r *http.Request, pass string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: pass, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// pager does not see the TLS that a proxy ends, but the browser does.
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}
