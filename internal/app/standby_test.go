package app

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/pager/pager/records/store/postgres"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

func TestDeposedLeaderMakesNoOutsideCall(t *testing.T) {
	url := pgtest.Database(t)
	backend, err := postgres.Open(t.Context(), url) // with no heartbeat to tell it first
	if err != nil {
		t.Fatal(err)
	}
	defer backend.Close()
	var calls atomic.Int64
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer outside.Close()
	client := &http.Client{Transport: leaderOnly{backend: backend, next: outside.Client().Transport}}
	call := func() {
		if res, err := client.Get(outside.URL); err == nil {
			res.Body.Close()
		}
	}

	call()
	pgtest.Exec(t, url, "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "+
		"WHERE datname = current_database() AND pid <> pg_backend_pid()")
	call()
	if calls.Load() != 1 {
		t.Errorf("%d calls went out, want only the one made as the leader", calls.Load())
	}
}
