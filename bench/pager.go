package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

const (
	chat     = -1001000000001
	secret   = "a-benchmark-secret"
	unpaced  = "PAGER_TELEGRAM_RATE=100000000"
	patience = time.Minute
)

func person() fakegram.User { return fakegram.User{ID: 1001, Name: "Maintainer"} }

// A world is the two stand-ins on loopback.
type world struct {
	telegram               *fakegram.Server
	github                 *fakehub.Hub
	telegramURL, githubURL string
	sent                   chan time.Time // when each message reached Telegram, if anyone is looking
	client                 *http.Client
	close                  func()
}

func newWorld() *world {
	w := &world{telegram: fakegram.New(fakegram.Token), sent: make(chan time.Time, 1)}
	w.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: starters}}
	w.telegram.AddChat(fakegram.Forum(chat))
	w.telegram.SetLimits(false)
	w.github = fakehub.New(new(sandbox.Network).Client())
	w.github.AddToken(fakehub.Token{Value: "token", Login: "maintainer"})
	github := httptest.NewServer(w.github)
	telegram := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/sendMessage") {
			select {
			case w.sent <- time.Now():
			default:
			}
		}
		w.telegram.ServeHTTP(rw, r)
	}))
	w.telegramURL, w.githubURL = telegram.URL, github.URL
	w.close = func() {
		telegram.CloseClientConnections()
		telegram.Close()
		github.Close()
	}
	return w
}

// untilSent returns how long after cause began a message reached Telegram.
func (w *world) untilSent(cause func() error) (time.Duration, error) {
	select {
	case <-w.sent:
	default:
	}
	began := time.Now()
	if err := cause(); err != nil {
		return 0, err
	}
	select {
	case at := <-w.sent:
		return at.Sub(began), nil
	case <-time.After(patience):
		return 0, errors.New("no message was sent")
	}
}

// do makes a request that must succeed, and returns the answer.
func (w *world) do(method, url string, body []byte, headers ...string) ([]byte, error) {
	req, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	res, err := w.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if res.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %s", method, url, res.Status, answer)
	}
	return answer, err
}

// A process is a server that is being measured.
type process struct {
	*exec.Cmd
	url     string
	startup time.Duration
}

// launch starts what command makes of a free address, and waits for a path to answer.
func (w *world) launch(ready string, command func(address string) *exec.Cmd) (*process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	listener.Close()
	p := &process{Cmd: command(listener.Addr().String()), url: "http://" + listener.Addr().String()}
	var log bytes.Buffer
	p.Stderr = &log
	began := time.Now()
	if err := p.Start(); err != nil {
		return nil, err
	}
	for ; time.Since(began) < patience; time.Sleep(200 * time.Microsecond) {
		if _, err = w.do(http.MethodGet, p.url+ready, nil); err == nil {
			p.startup = time.Since(began)
			return p, nil
		}
	}
	p.stop()
	return nil, fmt.Errorf("%w\n%s", err, &log)
}

func (p *process) stop() { p.end(syscall.SIGTERM) }

func (p *process) end(signal syscall.Signal) {
	_ = p.Process.Signal(signal) // it may have ended
	_ = p.Wait()
}

// megabytes returns a field of the process's status on Linux, such as VmRSS.
func (p *process) megabytes(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	kilobytes, missing := numberAfter(status, field+":")
	return kilobytes / 1024, cmp.Or(err, missing)
}

// numberAfter reads the line that begins with a name.
func numberAfter(text []byte, name string) (float64, error) {
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name {
			return strconv.ParseFloat(fields[1], 64)
		}
	}
	return 0, fmt.Errorf("there is no figure for %s", name)
}

// buildPager builds the program as a release does, once.
func buildPager(ctx context.Context, o options) error {
	if _, err := os.Stat(filepath.Join(o.dir, "pager")); err == nil {
		return nil
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", filepath.Join(o.dir, "pager"), "./cmd/pager")
	build.Dir, build.Env, build.Stderr = "..", append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off"), os.Stderr
	return build.Run()
}

// pager returns a command of the pager whose data has the given name.
func (w *world) pager(o options, data string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(o.dir, "pager"), args...)
	cmd.Env = []string{
		"PAGER_DATA=" + filepath.Join(o.dir, data), "PAGER_LATER=2s",
		"PAGER_TELEGRAM_API_URL=" + w.telegramURL, "PAGER_TELEGRAM_TOKEN=" + fakegram.Token, "PAGER_TELEGRAM_LAYOUT=plain",
		fmt.Sprint("PAGER_TELEGRAM_CHAT=", int64(chat)), fmt.Sprint("PAGER_TELEGRAM_USERS=", person().ID),
		"PAGER_GITHUB_API_URL=" + w.githubURL, "PAGER_GITHUB_TOKEN=token", "PAGER_GITHUB_WEBHOOK_SECRET=" + secret,
		"PAGER_HEALTH_TOKEN=" + secret, "PAGER_ADMIN_TOKEN=" + secret,
	}
	return cmd
}

func (w *world) servePager(ctx context.Context, o options, data string, settings ...string) (*process, error) {
	if err := buildPager(ctx, o); err != nil {
		return nil, err
	}
	return w.launch("/readyz", func(address string) *exec.Cmd {
		cmd := w.pager(o, data, "serve")
		cmd.Env = append(append(cmd.Env, "PAGER_LISTEN="+address), settings...)
		return cmd
	})
}
