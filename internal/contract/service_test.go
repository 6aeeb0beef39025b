package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net/http"
	"net/url"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/internal/sandbox"
)

var live = flag.Bool("live", false, "run against the real GitHub and Telegram, and write to them: see docs/contract.md")

// A service is GitHub or Telegram, real or not.
type service struct {
	*testing.T
	transport http.RoundTripper
	standIns  *sandbox.Network // nil if it is the real one
}

// withService runs a test in simulated time on an empty network, or with -live on the real one.
// Nothing but that flag opens the real network.
func withService(t *testing.T, test func(*service)) {
	if *live {
		test(&service{T: t, transport: http.DefaultTransport})
		return
	}
	synctest.Test(t, func(t *testing.T) {
		network := &sandbox.Network{}
		test(&service{T: t, transport: network, standIns: network})
	})
}

// setting returns an environment variable, and skips the test if it is not set.
func (s *service) setting(name string) string {
	value := os.Getenv(name)
	if value == "" {
		s.Skipf("%s is not set", name)
	}
	return value
}

type fields = map[string]any

// A response is an HTTP response that has been read.
type response struct {
	status int
	header http.Header
	body   []byte
}

// send makes a request with a JSON body, unless body is nil. It follows no redirect.
func (s *service) send(method, address string, header http.Header, body fields) response {
	s.Helper()
	var encoded bytes.Buffer
	if body != nil {
		s.must(json.NewEncoder(&encoded).Encode(body))
	}
	req, err := http.NewRequestWithContext(s.Context(), method, address, &encoded)
	s.must(err)
	req.Header = header
	req.Header.Set("Content-Type", "application/json")
	client := &http.Client{
		Transport: s.transport, Timeout: time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	res, err := client.Do(req)
	s.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	s.must(err)
	return response{status: res.StatusCode, header: res.Header, body: text}
}

// must ends the test if err is not nil. It leaves out the URL, which may hold a token.
func (s *service) must(err error) {
	s.Helper()
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		s.Fatal(err)
	}
}

// decode returns the body of a response that must be a success.
func decode[T any](s *service, res response) (body T) {
	s.Helper()
	s.wantSuccess(res)
	s.must(json.Unmarshal(res.body, &body))
	return body
}

func (s *service) wantSuccess(res response) {
	s.Helper()
	if res.status >= http.StatusMultipleChoices {
		s.Fatalf("the answer is %d: %s", res.status, res.body)
	}
}

// wantRefusal wants a status, and a body that has the words in any letter case.
func (s *service) wantRefusal(res response, status int, words string) {
	s.Helper()
	if res.status != status || !bytes.Contains(bytes.ToLower(res.body), bytes.ToLower([]byte(words))) {
		s.Errorf("the answer is %d: %s\nwant %d with %q", res.status, res.body, status, words)
	}
}

// within ends the test unless something becomes true in time.
func (s *service) within(limit time.Duration, what string, isTrue func() bool) {
	s.Helper()
	deadline := time.Now().Add(limit)
	for !isTrue() {
		if time.Now().After(deadline) {
			s.Fatalf("it took more than %v until %s", limit, what)
		}
		time.Sleep(3 * time.Second)
	}
}
