package setup_test

import (
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

// browse follows no redirect, and returns the page and where it leads.
func (r *rig) browse(address string) (status int, page, location string) {
	r.Helper()
	req, err := http.NewRequestWithContext(r.Context(), http.MethodGet, address, nil)
	r.must(err)
	res, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	r.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, string(text), res.Header.Get("Location")
}

func TestAnAppIsMadeByTheManifestFlow(t *testing.T) {
	t.Run("on github.com", func(t *testing.T) { makeAnApp(t, false) })
	t.Run("on Enterprise Server", func(t *testing.T) { makeAnApp(t, true) })
}

func makeAnApp(t *testing.T, enterprise bool) {
	r := newRig(t) // in real time, for the socket
	if enterprise {
		r.network.Handle("github.test", r.github.Enterprise())
		r.environ = append(r.environ, "PAGER_GITHUB_API_URL=http://github.test/api/v3")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	r.must(free.Close())
	public := "http://" + free.Addr().String()
	r.environ = append(r.environ, "PAGER_LISTEN="+free.Addr().String(), "PAGER_PUBLIC_URL="+public)
	r.throughTelegram()
	r.answer("Your choice", "app")
	r.expect("(installed only on the account that owns it)")
	r.answer("Organisation", "acme")
	link := r.expect(`(http://\S+/setup\?state=\w+)\n`)

	_, page, _ := r.browse(link)
	fields := regexp.MustCompile(`(?s)action="(.*?)".*value="(.*?)"`).FindStringSubmatch(page)
	form, err := url.Parse(fields[1])
	r.must(err)
	r.equal(form.Host+form.Path, "github.test/organizations/acme/settings/apps/new")
	manifest := html.UnescapeString(fields[2])
	for word, want := range map[string]bool{
		`"status"`: true, `"membership"`: true, `"members":"read"`: true,
		`"workflows"`: false, `"repository_advisory"`: !enterprise,
		`"repository_advisories"`: !enterprise,
	} {
		if strings.Contains(manifest, word) != want {
			t.Errorf("the manifest has %s: got %v, want %v", word, !want, want)
		}
	}
	code, err := r.github.SubmitManifest(manifest)
	r.must(err)

	status, _, _ := r.browse(public + "/setup/done?state=other&code=" + code)
	r.equal(status, "503")
	status, _, _ = r.browse(public + "/setup/done?code=wrong&" + form.RawQuery)
	r.equal(status, "502")
	if _, _, next := r.browse(public + "/setup/done?code=" + code + "&" + form.RawQuery); !strings.HasSuffix(next, "/installations/new") {
		t.Errorf("the browser is sent to %q", next)
	}

	r.answer("GitHub login", "owner")
	settings := r.settings().GitHub
	app := r.github.Apps()[0]
	hook := app.Hook().Config()
	r.equal(settings.AppID, fmt.Sprint(app.ID()))
	r.equal(settings.AppKey.Reveal(), app.Key())
	r.equal(settings.WebhookSecret.Reveal(), hook.Secret)
	r.equal(hook.URL, public+"/github")
}
