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

// requireSignIn lets through the requests that have the token or a session.
// The rest get the sign-in form, which posts to the page that they asked for.
func (s *server) requireSignIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		given := strings.TrimSpace(r.PostFormValue("token"))
		switch {
		case bearer.Matches(given, s.token):
			setSessionCookie(w, r, newSession(s.token, time.Now().Add(sessionLife)), sessionLife)
			seeOther(w, r, r.URL.RequestURI())
		case bearer.Matches(bearer.Token(r), s.token) || s.hasSession(r):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.render(w, r, http.StatusUnauthorized, "signin", struct{ Wrong bool }{Wrong: given != ""})
		}
	})
}

func (s *server) hasSession(r *http.Request) bool {
	cookie, err := r.Cookie(sessionCookie)
	return err == nil && validSession(s.token, cookie.Value)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setSessionCookie(w, r, "", -time.Second)
	seeOther(w, r, "/")
}

func setSessionCookie(w http.ResponseWriter, r *http.Request, session string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: session, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// Behind a proxy that terminates TLS, only the browser's Origin shows that the page is https.
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}
