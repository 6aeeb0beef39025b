package app

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAPanicInARequestIsLoggedWithoutItsValue(t *testing.T) {
	var logs strings.Builder
	p := &Pager{log: slog.New(slog.NewTextHandler(&logs, nil))}
	handler := p.logPanics(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a private title") }))
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))

	if answer.Code != http.StatusInternalServerError {
		t.Errorf("the status is %d, want 500", answer.Code)
	}
	log := logs.String()
	if !strings.Contains(log, "type=string") || !strings.Contains(log, "routes_test.go") {
		t.Errorf("the log lacks the panic's type or its stack:\n%s", log)
	}
	if strings.Contains(log, "private title") {
		t.Errorf("the log holds the panic's value:\n%s", log)
	}
}
