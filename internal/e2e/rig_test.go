package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A rig runs a pager between the stand-ins in a synctest bubble, where days pass at once. The
// helpers that look at the chat, such as card and refresh, call [rig.waitIdle] first.
type rig struct {
	*fixture
	t    *testing.T
	dir  string
	hook *fakehub.Hook
	logs *logBuffer
}

// withPager runs a test against a pager that has just started, with a webhook on acme/shop.
// Each setting is either a PAGER_ variable or a piece of pager.toml. Telegram's rate limits
// are off unless one of the settings is [rateLimitsOn].
func withPager(t *testing.T, test func(r *rig), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, settings...)
		r.start()
		r.hook = r.repo.AddHook(hookConfig())
		r.advance(time.Second)
		test(r)
	})
}

// newRig returns a rig whose pager has not been started. Call it in a bubble.
func newRig(t *testing.T, settings ...string) *rig {
	r := &rig{t: t, dir: t.TempDir(), logs: &logBuffer{}}
	r.fixture = newFixture(r.dir, slog.New(slog.NewTextHandler(r.logs, nil)), "PAGER_TELEGRAM_RATE=100000",
		"PAGER_TIMEZONE=UTC", chosenBackend(t))
	r.telegram.SetLimits(slices.Contains(settings, rateLimitsOn))
	conform.Telegram(t, r.telegram)
	conform.GitHub(t, r.github)
	r.configure(settings...)
	t.Cleanup(func() {
		r.stop()
		if t.Failed() {
			t.Logf("the chat:\n%s\nthe log:\n%s", r.transcript(), r.logs)
		}
	})
	return r
}

// configure adds variables, and replaces pager.toml.
func (r *rig) configure(settings ...string) {
	var file []string
	for _, s := range settings {
		if strings.HasPrefix(s, "PAGER_") {
			r.Environ = append(r.Environ, s)
		} else {
			file = append(file, s)
		}
	}
	r.must(os.WriteFile(filepath.Join(r.dir, "pager.toml"), []byte(strings.Join(file, "\n")), 0o600))
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// start starts pager on the rig's data folder.
func (r *rig) start() {
	r.t.Helper()
	r.must(r.Start(context.Background()))
	synctest.Wait()
}

// stop shuts pager down cleanly.
func (r *rig) stop() {
	r.t.Helper()
	r.must(r.Stop())
}

// advance moves the clock forward, and waits until all of pager's goroutines are blocked.
func (r *rig) advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

const day = 24 * time.Hour

// restartAfter stops pager, advances the clock and starts pager again. For a long time, that
// is much quicker than simulating every poll.
func (r *rig) restartAfter(d time.Duration) {
	r.t.Helper()
	r.stop()
	r.advance(d)
	r.start()
	r.waitIdle()
}

// waitIdle advances the clock by a second. That is enough for all that pager does at once, and
// too little for a retry or a run of the schedule.
func (r *rig) waitIdle() { r.advance(time.Second) }

// withApp runs a test against a pager whose credential is a GitHub App. The App is installed
// on acme, and has no webhook yet.
func withApp(t *testing.T, test func(*rig, *fakehub.App), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		app := r.github.AddApp("acme-pager")
		app.Install("acme")
		r.configure(append([]string{
			pollingOn, "PAGER_GITHUB_TOKEN=", fmt.Sprint("PAGER_GITHUB_APP_ID=", app.ID()), "PAGER_GITHUB_APP_KEY=" + app.Key(),
		}, settings...)...)
		r.start()
		r.advance(30 * time.Second)
		test(r, app)
	})
}

// withPollingOnly runs a test against a pager that gets no webhooks, and has finished its
// first poll.
func withPollingOnly(t *testing.T, test func(r *rig), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newPollingRig(t, settings...)
		r.start()
		r.advance(90 * time.Second)
		test(r)
	})
}

// newPollingRig returns a rig that polls acme/* and has no webhook. Its pager has not been
// started.
func newPollingRig(t *testing.T, settings ...string) *rig {
	r := newRig(t, append([]string{pollingOn, "PAGER_GITHUB_WEBHOOK_SECRET=", "PAGER_GITHUB_REPOS=acme/*"}, settings...)...)
	r.repo.SetRole("teammate", fakehub.Member)
	return r
}

// withControlRepo is [withPager] with a control repository.
func withControlRepo(t *testing.T, test func(r *rig, control *fakehub.Repo), settings ...string) {
	t.Helper()
	withPager(t, func(r *rig) { test(r, r.addControlRepo()) }, append(controlSettings(), settings...)...)
}

// withEachCredential runs a test with a token and with an App. Both have a hook, and neither polls.
func withEachCredential(t *testing.T, test func(*rig)) {
	t.Run("token", func(t *testing.T) { withPager(t, test, pollingOff) })
	t.Run("App", func(t *testing.T) {
		withApp(t, func(r *rig, app *fakehub.App) {
			r.hook = app.AddHook(hookConfig())
			test(r)
		}, pollingOff)
	})
}

// slowPoll is long enough for every feed but the hourly one to be read.
const slowPoll = 16 * time.Minute

// withTeam is [withPager] with the three [people].
func withTeam(t *testing.T, test func(*rig), settings ...string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, append(settings, people)...)
		r.github.AddToken(fakehub.Token{Value: "reviewer-token", Login: "reviewer"})
		r.repo.SetRole("reviewer", fakehub.Member)
		r.repo.SetRole("teammate", fakehub.Member)
		r.start()
		r.hook = r.repo.AddHook(hookConfig())
		r.waitIdle()
		test(r)
	})
}

// people is the pager.toml of a team: "maintainer" owns the shared token, "reviewer" has their
// own, and "teammate" has none.
const people = `
[[people]]
telegram = 1001
github = "maintainer"

[[people]]
telegram = 1002
github = "Reviewer"
token = "reviewer-token"
teams = ["acme/backend"]

[[people]]
telegram = 1003
github = "teammate"
`

var (
	reviewer = fakegram.User{ID: 1002, Name: "Reviewer"}
	teammate = fakegram.User{ID: 1003, Name: "Teammate"}
)
