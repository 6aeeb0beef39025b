package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A process is a server that is being measured.
type process struct {
	*exec.Cmd
	url     string
	startup time.Duration
}

// launch starts a server on a free loopback address, and waits until it answers
// at the path ready.
func (env *standIns) launch(ready string, command func(address string) *exec.Cmd) (*process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	listener.Close()
	p := &process{Cmd: command(listener.Addr().String()), url: "http://" + listener.Addr().String()}
	var log bytes.Buffer
	p.Stderr = &log
	began := time.Now()
	if err := p.Start(); err != nil {
		return nil, err
	}
	for ; time.Since(began) < waitLimit; time.Sleep(200 * time.Microsecond) {
		_, err = env.do(http.MethodGet, p.url+ready, nil)
		if err == nil {
			p.startup = time.Since(began)
			return p, nil
		}
	}
	p.stop()
	return nil, fmt.Errorf("%w\n%s", err, &log)
}

func (p *process) stop() { p.end(syscall.SIGTERM) }

func (p *process) end(signal syscall.Signal) {
	_ = p.Process.Signal(signal) // it may have ended
	_ = p.Wait()
}

// megabytes returns a field of the process's status on Linux, such as VmRSS.
func (p *process) megabytes(field string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	if err != nil {
		return 0, err
	}
	kilobytes, err := numberAfter(status, field+":")
	return kilobytes / 1024, err
}

// numberAfter returns the number on the line that begins with name.
func numberAfter(text []byte, name string) (float64, error) {
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name {
			return strconv.ParseFloat(fields[1], 64)
		}
	}
	return 0, fmt.Errorf("there is no figure for %s", name)
}
