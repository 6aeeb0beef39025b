package setup_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/setup"
)

const (
	forum       int64 = -1001000000001
	githubToken       = "stand-in-github-token"
)

var (
	owner    = fakegram.User{ID: 1001, Name: "Owner"}
	teammate = fakegram.User{ID: 1002, Name: "Teammate"}
)

// A rig is the stand-ins, and a person at the console.
type rig struct {
	*testing.T
	network  sandbox.Network
	telegram *fakegram.Server
	github   *fakehub.Hub
	repo     *fakehub.Repo
	path     string
	environ  []string

	keys      io.WriteCloser
	interrupt func()
	ended     chan error

	mu     sync.Mutex
	screen bytes.Buffer
	seen   int // how many bytes of the screen expect has consumed
}

func inRig(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newRig(t)) })
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, telegram: fakegram.New(fakegram.Token), path: filepath.Join(t.TempDir(), "data", "pager.toml")}
	r.telegram.AddChat(fakegram.Forum(forum))
	r.github = fakehub.New(r.network.Client())
	conform.Telegram(t, r.telegram)
	conform.GitHub(t, r.github)
	r.github.AddToken(fakehub.Token{Value: githubToken, Login: "owner"})
	r.repo = r.github.AddRepo("owner/shop", fakehub.Settings{})
	r.network.Handle("telegram.test", r.telegram)
	r.network.Handle("github.test", r.github)
	r.environ = []string{"PAGER_TELEGRAM_API_URL=http://telegram.test", "PAGER_GITHUB_API_URL=http://github.test"}
	t.Cleanup(func() {
		screen := r.shown()
		if t.Failed() || strings.Contains(screen, fakegram.Token) || strings.Contains(screen, githubToken) {
			t.Errorf("the screen, which must hold no token:\n%s", screen)
		}
	})
	return r
}

func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.screen.Write(p)
}

func (r *rig) shown() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.screen.String()
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(r.Context())
	in, keys := io.Pipe()
	ended := make(chan error, 1)
	r.keys = keys
	r.interrupt = cancel
	r.ended = ended
	cfg := setup.Config{Path: r.path, Environ: r.environ, Transport: &r.network}
	go func() {
		ended <- setup.Run(ctx, setup.NewConsole(in, r), cfg)
		in.Close()
	}()
}

// expect waits for new output that matches, and returns the match's last group.
func (r *rig) expect(pattern string) string {
	r.Helper()
	re := regexp.MustCompile(pattern)
	for limit := time.Now().Add(time.Minute); time.Now().Before(limit); time.Sleep(10 * time.Millisecond) {
		if rest := r.shown()[r.seen:]; re.MatchString(rest) {
			r.seen += re.FindStringIndex(rest)[1]
			groups := re.FindStringSubmatch(rest)
			return groups[len(groups)-1]
		}
	}
	r.Fatalf("the screen never showed %q", pattern)
	return ""
}

func (r *rig) answer(prompt, text string) {
	r.Helper()
	r.expect(prompt + ".*: $")
	fmt.Fprintln(r.keys, text)
}

// code answers with the bot's token, and returns the /start message that setup asks for.
func (r *rig) code() string {
	r.Helper()
	r.answer("Bot token", fakegram.Token)
	return r.expect(`/start@\w+ \w+`)
}

// throughTelegram starts a setup, and takes it as far as GitHub.
func (r *rig) throughTelegram() {
	r.Helper()
	r.start()
	r.telegram.Say(owner, forum, 0, r.code())
}

// finish gives the last answers of the plain path.
func (r *rig) finish() *config.Config {
	r.Helper()
	r.answer("GitHub token", githubToken)
	r.answer("Repositories", "")
	return r.settings()
}

// settings ends the input before the optional questions, as a script does. It waits for setup to end, and
// loads the file with no help from the environment.
func (r *rig) settings() *config.Config {
	r.Helper()
	r.must(r.keys.Close())
	r.must(<-r.ended)
	cfg, err := config.Load(r.path, nil)
	r.must(err)
	return cfg
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(got any, want string) {
	r.Helper()
	if fmt.Sprint(got) != want {
		r.Errorf("got %v, want %s", got, want)
	}
}
