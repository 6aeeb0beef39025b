// Package pgtest gives tests and benchmarks a PostgreSQL of their own.
//
// If none is available, the test is skipped. If the environment variable CI is set, it
// fails instead.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Database returns the URL of an empty database, which is dropped when the test
// ends. It is on the server that the variable PAGER_TEST_DATABASE names.
func Database(t testing.TB) string {
	t.Helper()
	server := serverURL(t)
	scratch, err := url.Parse(server)
	if err != nil {
		t.Fatal("PAGER_TEST_DATABASE is not a URL")
	}
	name := "pager_test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	scratch.Path = "/" + name
	return scratch.String()
}

// OwnServer starts a server for one test. The test may stop it, but must start it again
// before it ends. PAGER_TEST_DATABASE turns on all tests with PostgreSQL, so without that
// variable this test is skipped too.
func OwnServer(t testing.TB) *Server {
	t.Helper()
	serverURL(t)
	server, err := NewServer("")
	if errors.Is(err, ErrNotInstalled) {
		skipOrFail(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// Exec runs SQL on a connection of its own.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	ctx := context.Background() // t.Context is already cancelled when cleanups run
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, sql); err != nil {
		t.Fatal(err)
	}
}

func serverURL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("PAGER_TEST_DATABASE")
	if server == "" {
		skipOrFail(t, "this test needs PostgreSQL: set PAGER_TEST_DATABASE to the URL of a role that may create databases (see docs/postgres.md)")
	}
	return server
}

func skipOrFail(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}
