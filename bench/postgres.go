package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
)

// A postgres is a scratch server with the default settings, so it syncs each commit.
type postgres struct {
	bin, home, url string
}

func startPostgres(ctx context.Context, dir string) (*postgres, error) {
	bin, err := postgresBin()
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	p := &postgres{bin, filepath.Join(dir, "postgres"), fmt.Sprintf("postgres://bench:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port)}
	if err := p.makeHome(ctx, password); err != nil {
		return nil, err
	}
	if err := p.run(ctx, "initdb", "-D", "data", "-U", "bench", "--auth=scram-sha-256", "--pwfile=password"); err != nil {
		return nil, err
	}
	settings := fmt.Sprintf("-c listen_addresses=127.0.0.1 -c port=%d -c unix_socket_directories=''", port)
	// Not under ctx: a start that is cut short would leave a server behind.
	return p, p.run(context.Background(), "pg_ctl", "start", "-D", "data", "-l", "log", "-o", settings)
}

func (p *postgres) stop() error {
	return p.run(context.Background(), "pg_ctl", "stop", "-D", "data", "-m", "fast")
}

func (p *postgres) makeHome(ctx context.Context, password string) error {
	err := errors.Join(os.Mkdir(p.home, 0o700), os.WriteFile(filepath.Join(p.home, "password"), []byte(password), 0o600))
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	return errors.Join(os.Chmod(filepath.Dir(p.home), 0o711), exec.CommandContext(ctx, "chown", "-R", "postgres", p.home).Run())
}

// run runs one of the server's programs, which refuse to run as root.
func (p *postgres) run(ctx context.Context, program string, args ...string) error {
	args = append([]string{filepath.Join(p.bin, program)}, args...)
	if os.Geteuid() == 0 {
		args = append([]string{"runuser", "-u", "postgres", "--"}, args...)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = p.home
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// postgresBin finds the server's programs, which Debian keeps off the PATH.
func postgresBin() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errors.New("no initdb: install PostgreSQL's server, or leave river out of -only")
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
