package github

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pager/pager/item"
)

// A logStorage redirects the call for a job's log to a link, and serves that link from a reader.
type logStorage struct {
	link    string
	log     io.Reader
	fetched []*http.Request
}

func (s *logStorage) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if req.URL.Host == "api.github.test" {
		http.Redirect(w, req, s.link, http.StatusFound)
	}
	res := w.Result()
	res.Request = req
	if res.StatusCode == http.StatusOK {
		s.fetched = append(s.fetched, req)
		res.Body = io.NopCloser(s.log)
	}
	return res, nil
}

func (s *logStorage) quote(t *testing.T) ([]string, error) {
	t.Helper()
	c, err := New("https://api.github.test", "token", s)
	if err != nil {
		t.Fatal(err)
	}
	return c.quoteLog(t.Context(), item.Repo{ID: 1}, job{ID: 2})
}

func TestALogsLinkIsFollowedToAnotherHostWithoutTheToken(t *testing.T) {
	storage := &logStorage{link: "https://storage.test/log?sig=1", log: strings.NewReader("##[error]No space left\n")}
	lines, err := storage.quote(t)
	if err != nil || len(lines) != 1 {
		t.Fatalf("got %q, %v", lines, err)
	}
	if sent := storage.fetched[0].Header.Get("Authorization"); sent != "" {
		t.Errorf("the storage was sent %q", sent)
	}
}

func TestALogsLinkIsNotFollowedWithoutTLS(t *testing.T) {
	storage := &logStorage{link: "http://storage.test/log?sig=1"}
	if _, err := storage.quote(t); err == nil || len(storage.fetched) > 0 {
		t.Errorf("got %v after %d downloads", err, len(storage.fetched))
	}
}

// An endlessLog is zero bytes without end. It counts those that are read.
type endlessLog struct{ read int }

func (l *endlessLog) Read(p []byte) (int, error) {
	clear(p)
	l.read += len(p)
	return len(p), nil
}

func TestALogWithoutEndIsReadOnlyUpToItsBound(t *testing.T) {
	log := &endlessLog{}
	lines, err := (&logStorage{link: "https://storage.test/log", log: log}).quote(t)
	if err != nil || lines != nil || log.read != maxLogBytes {
		t.Errorf("got %q, %v after %d bytes", lines, err, log.read)
	}
}
