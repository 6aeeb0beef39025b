package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/web"
)

// A processRig serves the stand-ins on loopback, and runs the built binary against them in
// real time.
type processRig struct {
	*fixture
	t      testing.TB
	dir    string // the data folder
	home   string
	url    string // of the pager that serve starts
	hook   *fakehub.Hook
	client *http.Client
}

// newProcessRig returns a rig whose pager has not been started. Each setting is a PAGER_
// variable.
func newProcessRig(t testing.TB, settings ...string) *processRig {
	t.Helper()
	s := &processRig{t: t, dir: filepath.Join(t.TempDir(), "data"), home: t.TempDir()}
	s.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: time.Minute}
	t.Cleanup(s.client.CloseIdleConnections)

	s.fixture = newFixture(s.dir, slog.New(slog.DiscardHandler), chosenBackend(t))
	s.telegram.SetLimits(false)
	conform.Telegram(t, s.telegram)
	conform.GitHub(t, s.github)
	address := freeAddress(t)
	s.url = "http://" + address
	s.Environ = append(s.Environ,
		"PAGER_TELEGRAM_API_URL="+s.listen(s.telegram), "PAGER_GITHUB_API_URL="+s.listen(s.github),
		"PAGER_LISTEN="+address, "PAGER_TELEGRAM_RATE=1000000", "GORACE=atexit_sleep_ms=0")
	s.Environ = append(s.Environ, settings...)
	// The GitHub stand-in delivers in memory, so its webhooks are passed on from there.
	s.network.Handle(pagerHost, http.HandlerFunc(s.forward))
	return s
}

func (r *processRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func (r *processRig) listen(h http.Handler) string {
	server := httptest.NewServer(h)
	r.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func (r *processRig) forward(w http.ResponseWriter, in *http.Request) {
	out, err := http.NewRequestWithContext(in.Context(), in.Method, r.url+in.URL.Path, in.Body)
	if err != nil {
		panic(err)
	}
	out.Header, out.ContentLength = in.Header, in.ContentLength
	res, err := r.client.Do(out)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer res.Body.Close()
	w.WriteHeader(res.StatusCode)
}

// command returns a command for pager with the rig's settings, and none of this process's
// environment.
func (r *processRig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary(r.t), args...)
	cmd.Env = append([]string{"HOME=" + r.home}, r.Environ...)
	return cmd
}

// run runs pager to its end, and returns all that it printed.
func (r *processRig) run(args ...string) (output string, code int) {
	r.t.Helper()
	return r.finish(r.command(args...))
}

func (r *processRig) finish(cmd *exec.Cmd) (output string, code int) {
	r.t.Helper()
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		r.must(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// wantRun runs pager, and fails unless it exits with the code and prints all the parts.
func (r *processRig) wantRun(args []string, code int, parts ...string) string {
	r.t.Helper()
	output, got := r.run(args...)
	if got != code {
		r.t.Errorf("pager %q exited with %d, want %d:\n%s", args, got, code, output)
	}
	for _, part := range parts {
		if !strings.Contains(output, part) {
			r.t.Errorf("pager %q did not print %q:\n%s", args, part, output)
		}
	}
	return output
}

// A server is a running "pager serve".
type server struct {
	*exec.Cmd
	logs *logBuffer
}

// launch starts "pager serve" with more variables, and does not wait for it.
func (r *processRig) launch(settings ...string) server {
	r.t.Helper()
	p := server{Cmd: r.command("serve"), logs: &logBuffer{}}
	p.Env = append(p.Env, settings...)
	p.Stderr = p.logs
	r.must(p.Start())
	r.t.Cleanup(func() {
		p.kill()
		if r.t.Failed() {
			r.t.Logf("the log of process %d:\n%s", p.Process.Pid, p.logs)
		}
	})
	return p
}

// serve starts pager and waits until it is ready. The repository has a hook from then on.
func (r *processRig) serve() server {
	r.t.Helper()
	p := r.launch()
	r.waitReady()
	if r.hook == nil {
		r.hook = r.repo.AddHook(hookConfig())
	}
	return p
}

// kill is kill -9.
func (p server) kill() {
	_ = p.Process.Kill() // it may have ended
	_ = p.Wait()
}

// status returns the status of a GET request, or zero if there is no answer.
func (r *processRig) status(url string) int {
	res, err := r.client.Get(url)
	if err != nil {
		return 0
	}
	defer res.Body.Close()
	return res.StatusCode
}

// post delivers a webhook straight to pager, and returns the status, or zero.
func (r *processRig) post(w fakehub.Webhook, form bool) int {
	req, err := fakehub.HookConfig{URL: r.url + "/github", Secret: webhookSecret, Form: form}.Request(context.Background(), w)
	if err != nil {
		panic(err)
	}
	res, err := r.client.Do(req)
	if err != nil {
		return 0
	}
	defer res.Body.Close()
	return res.StatusCode
}

// waitUntil waits for a condition. The limit of a minute only ends a test that has failed; it
// is not a measure of speed.
func (r *processRig) waitUntil(what string, happened func() bool) {
	r.t.Helper()
	for limit := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (r *processRig) waitReady() {
	r.t.Helper()
	r.waitUntil("pager is ready", func() bool { return r.status(r.url+"/readyz") == http.StatusOK })
}

func (r *processRig) waitLogged(p server, text string) {
	r.t.Helper()
	r.waitUntil("the log says "+text, func() bool { return strings.Contains(p.logs.String(), text) })
}

// waitRecorded waits until pager knows of the card that it has sent for a title.
func (r *processRig) waitRecorded(title string) {
	r.t.Helper()
	r.waitUntil("the card is recorded", func() bool {
		return len(r.cards(title)) > 0 && !strings.Contains(r.wantRun(args("items"), exitOK), "waiting")
	})
}

// unsetEnv removes variables from pager's environment, and returns the last one's value.
func (r *processRig) unsetEnv(names ...string) (value string) {
	r.Environ = slices.DeleteFunc(r.Environ, func(pair string) bool {
		name, v, _ := strings.Cut(pair, "=")
		if slices.Contains(names, name) {
			value = v
		}
		return slices.Contains(names, name)
	})
	return value
}

func args(line string) []string { return strings.Fields(line) }

// runJSON runs a command line with --json, and decodes what it prints.
func runJSON[T any](r *processRig, line string) (v T) {
	r.t.Helper()
	r.must(json.Unmarshal([]byte(r.wantRun(args(line+" --json"), exitOK)), &v))
	return v
}

// openTitles are those of the open items.
func (r *processRig) openTitles() (titles []string) {
	r.t.Helper()
	for _, it := range runJSON[[]web.Item](r, "items") {
		titles = append(titles, it.Title)
	}
	return titles
}

// pressOn waits for a card with the text and the button, and presses that.
func (r *processRig) pressOn(text, buttonText string) {
	r.t.Helper()
	r.waitUntil(text+" has "+buttonText, func() bool {
		for _, card := range r.cards(text) {
			if _, err := r.telegram.Press(r.person, card, label(card, buttonText)); err == nil {
				return true
			}
		}
		return false
	})
}

// pressIgnore presses the button on the one card that contains a text, and waits for its effect.
func (r *processRig) pressIgnore(text string) {
	r.t.Helper()
	card := r.cards(text)[0]
	if mayBeUnderMore(card, "Ignore") {
		r.pressOn(text, "More")
	}
	r.pressOn(text, "Ignore")
	r.waitUntil("the press is acted on", func() bool { return label(r.telegram.Message(card.Chat, card.ID), "Undo") != "Undo" })
}

// flood opens issues one after another, until stop is called.
func (r *processRig) flood() (opened *atomic.Int64, stop func()) {
	var (
		over   atomic.Bool
		opener sync.WaitGroup
	)
	opened = new(atomic.Int64)
	opener.Go(func() {
		for !over.Load() {
			r.repo.OpenIssue("visitor", floodTitle(opened.Load()), "")
			opened.Add(1)
			time.Sleep(5 * time.Millisecond)
		}
	})
	stop = func() {
		over.Store(true)
		opener.Wait()
	}
	r.t.Cleanup(stop)
	return opened, stop
}

func floodTitle(i int64) string { return fmt.Sprint("Number ", i, ".") }
