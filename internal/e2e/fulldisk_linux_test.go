package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// serveOnSmallDisk starts pager with a 4 MB tmpfs for its data folder, which only that
// process sees. It returns a path by which the test can reach the folder.
func (r *processRig) serveOnSmallDisk() (dir string) {
	r.t.Helper()
	r.must(os.MkdirAll(r.dir, 0o700))
	const mount = `mount -t tmpfs -o size=4m,mode=0700 tmpfs "$0"`
	if out, err := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", mount, r.dir).CombinedOutput(); err != nil {
		r.t.Skipf("this test needs to mount a tmpfs in a namespace of its own: %v: %s", err, out)
	}
	serve := r.command("serve")
	p := server{
		Cmd:  exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", mount+` && exec "$1" serve`, r.dir, serve.Path),
		logs: &logBuffer{},
	}
	p.Env = slices.Concat(serve.Env, []string{"PATH=" + os.Getenv("PATH")})
	p.Stderr = p.logs
	r.must(p.Start())
	r.t.Cleanup(func() {
		p.kill()
		if r.t.Failed() {
			r.t.Logf("the log:\n%s", p.logs)
		}
	})
	r.waitReady()
	return fmt.Sprintf("/proc/%d/root%s", p.Process.Pid, r.dir)
}

func TestOnAFullDiskPagerIsUnreadyAndSilentUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, onFile, pollingOff)
	filler := r.serveOnSmallDisk() + "/filler"
	if err := os.WriteFile(filler, make([]byte, 5<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	r.waitUntil("pager sees the full disk by itself", func() bool {
		return r.status(r.url+"/readyz") == http.StatusServiceUnavailable
	})

	var acknowledged []int64
	number := int64(0)
	post := func() int {
		number++
		status := r.post(issueOpenedWebhook(number, strings.Repeat("text ", 200)), false)
		if status == http.StatusAccepted {
			acknowledged = append(acknowledged, number)
		}
		return status
	}
	r.waitUntil("a webhook is refused", func() bool { return post() == http.StatusServiceUnavailable })
	for end := time.Now().Add(2500 * time.Millisecond); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		post()
		if status := r.status(r.url + "/readyz"); status != http.StatusServiceUnavailable {
			t.Fatalf("/readyz on a full disk = %d, want 503", status)
		}
	}

	if writes := r.telegram.Writes(); len(writes) > 0 {
		t.Errorf("on a full disk pager wrote to the chat %d times, first by %s", len(writes), writes[0].Method)
	}

	r.must(os.Remove(filler))
	r.waitUntil("pager is ready again", func() bool { return r.status(r.url+"/readyz") == http.StatusOK })
	if status := post(); status != http.StatusAccepted {
		t.Errorf("a webhook once there is room = %d, want 202", status)
	}
	for _, n := range acknowledged {
		r.waitUntil("each acknowledged issue has a card", func() bool { return len(r.cards(fmt.Sprint("Load ", n, "."))) > 0 })
	}
	if cards, topics := len(r.cards()), len(r.telegram.Topics(mainChat)); cards != len(acknowledged) || topics != cards {
		t.Errorf("%d cards in %d topics, want one of each for the %d issues", cards, topics, len(acknowledged))
	}
}
