package pgtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
)

// ErrNotInstalled is returned by NewServer if it cannot find the server's programs.
var ErrNotInstalled = errors.New("PostgreSQL's server is not installed (on Debian: apt install postgresql)")

// A Server is a scratch PostgreSQL on loopback. It has the default settings, so
// it syncs each commit.
type Server struct {
	URL string

	bin  string // the folder with the server's programs
	home string // the scratch folder with its data
	port int
}

// NewServer starts a server in a new folder inside parent. If parent is "", it uses the
// folder for temporary files. When called by root, the server runs as the user postgres,
// who must have access to that folder.
func NewServer(parent string) (*Server, error) {
	bin, err := findPrograms()
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp(parent, "postgres")
	if err != nil {
		return nil, err
	}
	s := &Server{bin: bin, home: home, port: port}
	if err := s.create(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(home))
	}
	if err := s.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(home))
	}
	return s, nil
}

func (s *Server) create() error {
	password := rand.Text()
	s.URL = fmt.Sprintf("postgres://scratch:%s@127.0.0.1:%d/postgres?sslmode=disable", password, s.port)
	err := os.WriteFile(filepath.Join(s.home, "password"), []byte(password), 0o600)
	if err == nil && os.Geteuid() == 0 {
		err = exec.Command("chown", "-R", "postgres", s.home).Run()
	}
	if err != nil {
		return err
	}
	return s.run("initdb", "-D", "data", "-U", "scratch", "--auth=scram-sha-256", "--pwfile=password")
}

// Start starts a server that was stopped, and waits until it answers.
func (s *Server) Start() error {
	settings := fmt.Sprintf("-c listen_addresses=127.0.0.1 -c port=%d -c unix_socket_directories=''", s.port)
	return s.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", settings)
}

// Stop ends the server as a crash would: its next start recovers from the log.
func (s *Server) Stop() error { return s.run("pg_ctl", "stop", "-D", "data", "-m", "immediate") }

// Close stops the server and deletes its data.
func (s *Server) Close() error { return errors.Join(s.Stop(), os.RemoveAll(s.home)) }

// run runs one of the server's programs. They refuse to run as root, so root runs them as
// the user postgres.
func (s *Server) run(program string, args ...string) error {
	args = append([]string{filepath.Join(s.bin, program)}, args...)
	if os.Geteuid() == 0 {
		args = append([]string{"runuser", "-u", "postgres", "--"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.home
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// findPrograms returns the folder with the server's programs. Debian keeps them outside
// the PATH, so it looks there too.
func findPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", ErrNotInstalled
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
