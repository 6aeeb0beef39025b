package web

import (
	"net/http"
	"strings"
	"time"
)

const (
	passCookie = "pager_pass"
	passLife   = 30 * 24 * time.Hour
	maxForm    = 8 << 10
)

// signedIn lets through the requests that have the token or a pass. The rest
// get the sign-in form, which posts to the page that they asked for.
func (s *site) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		given := strings.TrimSpace(r.PostFormValue("token"))
		switch {
		case s.token.is(given):
			setPass(w, r, s.token.pass(time.Now().Add(passLife)), passLife)
			seeOther(w, r, r.URL.RequestURI())
		case s.token.borneBy(r) || s.hasPass(r):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.render(w, r, http.StatusUnauthorized, "signin", struct{ Wrong bool }{given != ""})
		}
	})
}

func (s *site) hasPass(r *http.Request) bool {
	cookie, err := r.Cookie(passCookie)
	return err == nil && s.token.honours(cookie.Value)
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setPass(w, r, "", -time.Second)
	seeOther(w, r, "/")
}

func setPass(w http.ResponseWriter, r *http.Request, pass string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: passCookie, Value: pass, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// pager does not see the TLS that a proxy ends, but the browser does.
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
}
