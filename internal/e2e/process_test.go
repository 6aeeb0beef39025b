package e2e

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/conform"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A site is the stand-ins on loopback, for pager as a real process in real time.
type site struct {
	*stage
	t      testing.TB
	dir    string // the data folder
	home   string
	url    string // of the pager that serve starts
	hook   *fakehub.Hook
	client *http.Client
}

// newSite takes PAGER_ variables. The environment is all the settings there are.
func newSite(t testing.TB, settings ...string) *site {
	t.Helper()
	s := &site{t: t, dir: filepath.Join(t.TempDir(), "data"), home: t.TempDir()}
	s.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: time.Minute}
	t.Cleanup(s.client.CloseIdleConnections)

	s.stage = newStage(s.dir, slog.New(slog.DiscardHandler), chosenBackend(t))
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

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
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

func (s *site) listen(h http.Handler) string {
	server := httptest.NewServer(h)
	s.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func (s *site) forward(w http.ResponseWriter, r *http.Request) {
	out, err := http.NewRequestWithContext(r.Context(), r.Method, s.url+r.URL.Path, r.Body)
	if err != nil {
		panic(err)
	}
	out.Header, out.ContentLength = r.Header, r.ContentLength
	res, err := s.client.Do(out)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer res.Body.Close()
	w.WriteHeader(res.StatusCode)
}

// command returns pager with the site's settings, and nothing of this process's.
func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary(s.t), args...)
	cmd.Env = append([]string{"HOME=" + s.home}, s.Environ...)
	return cmd
}

// run runs pager to its end, and returns all that it printed.
func (s *site) run(args ...string) (output string, code int) {
	s.t.Helper()
	return s.finish(s.command(args...))
}

func (s *site) finish(cmd *exec.Cmd) (output string, code int) {
	s.t.Helper()
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.must(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// expect runs pager, and fails unless it exits with the code and prints all the parts.
func (s *site) expect(args []string, code int, parts ...string) string {
	s.t.Helper()
	output, got := s.run(args...)
	if got != code {
		s.t.Errorf("pager %q exited with %d, want %d:\n%s", args, got, code, output)
	}
	for _, part := range parts {
		if !strings.Contains(output, part) {
			s.t.Errorf("pager %q did not print %q:\n%s", args, part, output)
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
func (s *site) launch(settings ...string) server {
	s.t.Helper()
	p := server{s.command("serve"), &logBuffer{}}
	p.Env, p.Stderr = append(p.Env, settings...), p.logs
	s.must(p.Start())
	s.t.Cleanup(func() {
		if p.kill(); s.t.Failed() {
			s.t.Logf("the log of process %d:\n%s", p.Process.Pid, p.logs)
		}
	})
	return p
}

// serve starts pager and waits until it is ready. The repository has a hook from then on.
func (s *site) serve() server {
	s.t.Helper()
	p := s.launch()
	s.until("pager is ready", func() bool { return s.status(s.url+"/readyz") == http.StatusOK })
	if s.hook == nil {
		s.hook = s.repo.AddHook(stageHook())
	}
	return p
}

// kill is kill -9.
func (p server) kill() {
	_ = p.Process.Kill() // it may have ended
	_ = p.Wait()
}

// status is zero if there is no answer.
func (s *site) status(url string) int {
	res, err := s.client.Get(url)
	if err != nil {
		return 0
	}
	defer res.Body.Close()
	return res.StatusCode
}

// post delivers a webhook straight to pager, and returns the status, or zero.
func (s *site) post(w fakehub.Webhook, form bool) int {
	req, err := fakehub.HookConfig{URL: s.url + "/github", Secret: stageSecret, Form: form}.Request(context.Background(), w)
	if err != nil {
		panic(err)
	}
	res, err := s.client.Do(req)
	if err != nil {
		return 0
	}
	defer res.Body.Close()
	return res.StatusCode
}

// until waits for something. Its limit is for a test that has failed, not a measure of speed.
func (s *site) until(what string, happened func() bool) {
	s.t.Helper()
	for limit := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}
