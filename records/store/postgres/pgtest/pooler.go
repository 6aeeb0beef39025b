package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Pooler starts PgBouncer in front of a database for one test, and returns the URL through
// it. Each setting is a line of its configuration, such as "pool_mode = transaction".
func Pooler(t testing.TB, database string, settings ...string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		skipOrFail(t, "this test needs PgBouncer (on Debian: apt install pgbouncer)")
	}
	u, err := url.Parse(database)
	if err != nil {
		t.Fatal("the database's URL cannot be read")
	}
	port, err := freePort()
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	if err := os.WriteFile(file, []byte(poolerConfig(u, port, settings)), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, file)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})

	u.Host = fmt.Sprint("127.0.0.1:", port)
	u.RawQuery = "sslmode=disable"
	waitForListener(t, u.Host)
	return u.String()
}

func poolerConfig(database *url.URL, port int, settings []string) string {
	host, serverPort, _ := net.SplitHostPort(hostAndPort(database))
	server := fmt.Sprintf("host=%s port=%s user=%s", host, serverPort, database.User.Username())
	if password, ok := database.User.Password(); ok {
		server += " password=" + password
	}
	lines := []string{
		"[databases]", "* = " + server,
		"[pgbouncer]", "listen_addr = 127.0.0.1", fmt.Sprint("listen_port = ", port), "unix_socket_dir =", "auth_type = any",
	}
	if os.Geteuid() == 0 { // it refuses to run as root
		lines = append(lines, "user = postgres")
	}
	return strings.Join(append(lines, settings...), "\n") + "\n"
}

func waitForListener(t testing.TB, address string) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}
