package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/pager/pager/internal/sandbox"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

const (
	chat      = -1001000000001
	secret    = "a-benchmark-secret"
	unpaced   = "PAGER_TELEGRAM_RATE=100000000" // turns off pager's pacing of its writes
	waitLimit = time.Minute
)

func person() fakegram.User { return fakegram.User{ID: 1001, Name: "Maintainer"} }

// standIns are the stand-ins for Telegram and GitHub, served on loopback.
type standIns struct {
	telegram               *fakegram.Server
	github                 *fakehub.Hub
	telegramURL, githubURL string
	sent                   chan time.Time // when a message reached Telegram; while it is full, later times are dropped
	client                 *http.Client
	close                  func()
}

func newStandIns() *standIns {
	env := &standIns{telegram: fakegram.New(fakegram.Token), sent: make(chan time.Time, 1)}
	env.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}}
	env.telegram.AddChat(fakegram.Forum(chat))
	env.telegram.SetLimits(false)
	env.github = fakehub.New(new(sandbox.Network).Client())
	env.github.AddToken(fakehub.Token{Value: "token", Login: "maintainer"})
	github := httptest.NewServer(env.github)
	telegram := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/sendMessage") {
			select {
			case env.sent <- time.Now():
			default:
			}
		}
		env.telegram.ServeHTTP(rw, r)
	}))
	env.telegramURL = telegram.URL
	env.githubURL = github.URL
	env.close = func() {
		telegram.CloseClientConnections()
		telegram.Close()
		github.Close()
	}
	return env
}

// timeToMessage calls cause, and returns the time from its start until a message
// reaches Telegram.
func (env *standIns) timeToMessage(cause func() error) (time.Duration, error) {
	select {
	case <-env.sent: // forget an earlier message
	default:
	}
	began := time.Now()
	if err := cause(); err != nil {
		return 0, err
	}
	select {
	case at := <-env.sent:
		return at.Sub(began), nil
	case <-time.After(waitLimit):
		return 0, errors.New("no message was sent")
	}
}

// do makes a request that must succeed, and returns the response body. Headers
// are pairs of name and value.
func (env *standIns) do(method, url string, body []byte, headers ...string) ([]byte, error) {
	req, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	res, err := env.client.Do(req)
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
