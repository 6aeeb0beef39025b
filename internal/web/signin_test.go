package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/flow"
)

// signIn returns the header that a browser sends once it has signed in.
func (r *rig) signIn() string {
	cookie, err := http.ParseSetCookie(r.send(http.StatusSeeOther, "POST /", "token="+token).Header().Get("Set-Cookie"))
	r.must(err)
	return "Cookie: " + cookie.Name + "=" + cookie.Value
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	withEngine(t, func(r *rig) {
		id := r.define("close", refuse)("key")
		for _, request := range []string{
			"GET /", "GET /items", "GET /why?about=acme/shop%231", "GET /runs", "GET /runs/" + id, "POST /runs/" + id,
			"GET /?token=" + token, "POST /?token=" + token, "GET /api/items", "POST /api/runs/" + id + "/stop",
		} {
			for _, header := range []string{"Accept: text/html", "Authorization: Bearer wrong", "Cookie: pager_pass=" + token} {
				r.send(http.StatusUnauthorized, request, "do=stop", header)
			}
		}
		r.wantStatus(id, flow.Sleeping)
	})
}

func TestAnEmptyTokenLetsNobodyIn(t *testing.T) {
	r := newRig(t)
	r.mount("")
	r.send(http.StatusUnauthorized, "POST /", "token=", "Authorization: Bearer ")
	r.send(http.StatusUnauthorized, "GET /api/items", "", "Authorization: Bearer ")
}

func TestTheFormSaysWhereTheTokenIsAndWhenItIsWrong(t *testing.T) {
	w := newRig(t).send(http.StatusUnauthorized, "POST /", "token=mistyped")
	body := w.Body.String()
	if !strings.Contains(body, "data folder") || !strings.Contains(body, "not the admin token") || strings.Contains(body, "mistyped") {
		t.Errorf("the form is:\n%s", body)
	}
	if cookie := w.Header().Get("Set-Cookie"); cookie != "" {
		t.Errorf("a wrong token got the cookie %s", cookie)
	}
}

func TestSigningInSetsAGuardedCookieAndReturnsToThePage(t *testing.T) {
	r := newRig(t)
	for origin, secure := range map[string]bool{"http://example.com": false, "https://example.com": true} {
		w := r.send(http.StatusSeeOther, "POST /runs?status=failed", "token=+"+token+"%0A", "Origin: "+origin)
		if to := w.Header().Get("Location"); to != "./runs?status=failed" {
			t.Errorf("sent on to %s", to)
		}
		c, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
		r.must(err)
		if !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Secure != secure || strings.Contains(c.Value, token) {
			t.Errorf("at %s the cookie is %s", origin, c)
		}
	}
}

func TestASessionEndsAfterThirtyDaysOrWithItsToken(t *testing.T) {
	withEngine(t, func(r *rig) {
		session := r.signIn()
		r.send(http.StatusUnauthorized, "GET /api/items", "", session)
		r.send(http.StatusUnauthorized, "GET /", "", strings.Replace(session, "=", "=1", 1)) // a later end
		r.mount("another")
		r.send(http.StatusUnauthorized, "GET /", "", session)

		r.mount(token)
		time.Sleep(29 * 24 * time.Hour)
		r.send(http.StatusOK, "GET /", "", session)
		time.Sleep(24 * time.Hour)
		r.send(http.StatusUnauthorized, "GET /", "", session)
	})
}

func TestSigningOutDeletesTheCookie(t *testing.T) {
	r := newRig(t)
	c, err := http.ParseSetCookie(r.send(http.StatusSeeOther, "POST /sign-out", "", r.signIn()).Header().Get("Set-Cookie"))
	r.must(err)
	if c.Value != "" || c.MaxAge >= 0 {
		t.Errorf("the cookie is %s", c)
	}
}

func TestAnotherSiteCannotStopARun(t *testing.T) {
	withEngine(t, func(r *rig) {
		id, session := r.define("close", refuse)("key"), r.signIn()
		for _, from := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: https://elsewhere.test"} {
			r.send(http.StatusForbidden, "POST /runs/"+id, "do=stop", session, from)
		}
		r.send(http.StatusOK, "GET /runs/"+id+"?do=stop", "", session)
		r.wantStatus(id, flow.Sleeping)

		r.send(http.StatusSeeOther, "POST /runs/"+id, "do=stop", session, "Sec-Fetch-Site: same-origin")
		r.wantStatus(id, flow.Stopped)
	})
}
