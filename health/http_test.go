package health_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/pager/pager/health"
)

func handler(token string, facts health.Facts) http.Handler {
	report := func() health.Report { return health.Assess(facts, now) }
	return health.Handler(token, func() bool { return report().OK }, report)
}

func serve(t *testing.T, h http.Handler) *httptest.Server {
	mux := http.NewServeMux()
	mux.Handle("GET /health", h)
	srv := httptest.NewServer(mux)
	t.Cleanup(srv.Close)
	return srv
}

func TestOnlyTheTokenReadsMoreThanTheVerdict(t *testing.T) {
	for _, tc := range []struct {
		handler       http.Handler
		authorization string
		status        int
		body          string
	}{
		{handler("key", health.Facts{}), "", 200, `{"ok":true}`},
		{handler("key", troubled()), "", 503, `{"ok":false}`},
		{handler("key", troubled()), "Basic key", 503, `{"ok":false}`},
		{handler("key", health.Facts{}), "Bearer key", 200, `{"ok":true,"problems":[]`},
		{handler("key", troubled()), "bearer  key", 503, `{"ok":false,"problems":["the schedule`},
		{handler("key", troubled()), "Bearer ke", 401, `{"error":`},
		{handler("", troubled()), "Bearer ", 503, `{"ok":false}`},
		{handler("", troubled()), "Bearer key", 401, `{"error":`},
	} {
		req, w := httptest.NewRequest(http.MethodGet, "/health", nil), httptest.NewRecorder()
		req.Header.Set("Authorization", tc.authorization)
		tc.handler.ServeHTTP(w, req)
		if w.Code != tc.status || !strings.HasPrefix(w.Body.String(), tc.body) || w.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%q got %d %v %s, want %d %s", tc.authorization, w.Code, w.Header(), w.Body, tc.status, tc.body)
		}
	}
}

func TestFetchReadsWhatTheHandlerServes(t *testing.T) {
	for _, facts := range []health.Facts{{}, troubled()} {
		srv := serve(t, handler("key", facts))
		want := health.Assess(facts, now)
		for _, suffix := range []string{"", "/", "/health", "/health/ \n"} {
			got, err := health.Fetch(t.Context(), srv.Client(), srv.URL+suffix, "key\n")
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %+v, %v\nwant %+v", suffix, got, err, want)
			}
		}
		got, err := health.Fetch(t.Context(), srv.Client(), srv.URL, "")
		if err != nil || got.OK != want.OK || !strings.Contains(got.Text(), "PAGER_HEALTH_TOKEN") {
			t.Errorf("without a token: %s, %v", got.Text(), err)
		}
	}
}

func TestFetchTakesNothingElseForAReport(t *testing.T) {
	for body, status := range map[string]int{
		"<h1>Welcome</h1>": 200,
		`{"status":"up"}`:  200,
		"Sign in":          401,
		"{}":               503,
		`{"ok":true}`:      502,
		`{"ok":true,"version":"` + strings.Repeat("9", 2<<20) + `"}`: 200,
	} {
		srv := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}))
		_, err := health.Fetch(t.Context(), srv.Client(), srv.URL, "key")
		if err == nil || !strings.Contains(err.Error(), "not pager's health report") {
			t.Errorf("%d %.20s gave %v", status, body, err)
		}
	}
}

func TestFetchSaysWhyItGotNoReport(t *testing.T) {
	srv := serve(t, handler("key", health.Facts{}))
	if _, err := health.Fetch(t.Context(), srv.Client(), srv.URL, "wrong"); !errors.Is(err, health.ErrWrongToken) {
		t.Errorf("a wrong token gave %v", err)
	}
	hangUp := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	for address, want := range map[string]string{hangUp.URL: "unreachable", srv.Listener.Addr().String(): "starts with https://"} {
		if _, err := health.Fetch(t.Context(), srv.Client(), address, "key"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", address, err, want)
		}
	}
}
