package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func (r *rig) get(path string) (status int, body string) {
	r.t.Helper()
	res, err := r.network.Client().Get("http://" + pagerHost + path)
	r.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, strings.TrimSpace(string(text))
}

// An ailment is a way for pager to be unwell.
type ailment struct {
	cause func(*rig) (cure func())
	says  string
}

func ailments() map[string]ailment {
	token := func(r *rig, expires time.Time) {
		r.github.AddToken(fakehub.Token{Value: stageToken, Login: "maintainer", Expires: expires})
	}
	return map[string]ailment{
		"the schedule keeps failing": {func(r *rig) func() {
			return r.github.Inject(fakehub.Fault{Path: "*/deliveries", Reply: fakehub.BadGateway})
		}, "the schedule has not completed"},
		"Telegram refuses the token": {func(r *rig) func() {
			r.telegram.SetToken("1:another")
			return func() { r.telegram.SetToken(fakegram.Token) }
		}, "telegram.token"},
		"Telegram refuses the chat": {func(r *rig) func() {
			r.telegram.Kick(stageChat)
			return func() { r.telegram.Readmit(stageChat) }
		}, "kicked"},
		"GitHub refuses the token": {func(r *rig) func() {
			r.github.RevokeToken(stageToken)
			return func() { token(r, time.Time{}) }
		}, "Bad credentials"},
		"the token expires soon": {func(r *rig) func() {
			token(r, time.Now().Add(6*24*time.Hour))
			return func() { token(r, time.Now().AddDate(1, 0, 0)) }
		}, "expires"},
		"the hook is broken": {func(r *rig) func() {
			r.hook.SetMode(fakehub.Drop)
			issue := r.repo.OpenIssue("visitor", "Lost", "")
			return func() {
				r.hook.SetMode(fakehub.Deliver)
				issue.Close("visitor")
			}
		}, "failed to connect"},
	}
}

func TestHealthNamesEachAilmentAndItsEnd(t *testing.T) {
	for name, a := range ailments() {
		t.Run(name, func(t *testing.T) {
			play(t, func(r *rig) {
				equal(r, "healthy at first", r.health().OK, true)
				cure := a.cause(r)
				r.pass(80 * time.Minute)
				r.says(strings.Join(r.health().Problems, "\n"), a.says)
				status, body := r.get("/health")
				equal(r, "the status", status, 503)
				equal(r, "all that a stranger is told", body, `{"ok":false}`)

				cure()
				r.pass(16 * time.Minute)
				equal(r, "problems", strings.Join(r.health().Problems, "\n"), "")
			})
		})
	}
}

func TestAskingForHealthMakesNoOutsideCall(t *testing.T) {
	play(t, func(r *rig) {
		calls := func() int { return len(r.telegram.Calls()) + len(r.github.Calls("", "")) }
		before := calls()
		equal(r, "healthy", r.health().OK, true)
		for _, path := range []string{"/health", "/healthz", "/readyz"} {
			status, _ := r.get(path)
			equal(r, path, status, 200)
		}
		equal(r, "calls", calls(), before)
	})
}

func TestPagerStartsWhileBothServicesAreDown(t *testing.T) {
	play(t, func(r *rig) {
		r.down()
		r.network.Down(telegramHost)
		r.network.Down(githubHost)
		r.up()
		r.repo.OpenIssue("visitor", "Kept", "")
		r.pass(time.Hour)
		r.network.Up(telegramHost)
		r.pass(30 * time.Second)
		r.card("Kept")
	})
}
