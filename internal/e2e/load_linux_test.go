package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/time/rate"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/web"
)

var kills = flag.Int("kills", 5, "how often to kill pager under load")

// wantAllOpen fails unless pager has each of the issues.
func (r *processRig) wantAllOpen(numbers []int64) {
	r.t.Helper()
	open := map[string]bool{}
	for _, it := range runJSON[[]web.Item](r, "items") {
		open[it.Ref] = true
	}
	lost := slices.DeleteFunc(slices.Clone(numbers), func(n int64) bool { return open[fmt.Sprint("#", n)] })
	if len(lost) > 0 || len(numbers) == 0 {
		r.t.Errorf("of %d acknowledged issues, these are lost: %v", len(numbers), lost)
	}
}

func TestKillsUnderLoadLoseNothingAcknowledged(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	var (
		last         atomic.Int64
		mu           sync.Mutex
		acknowledged []int64
	)
	for range *kills {
		p := r.serve()
		var senders sync.WaitGroup
		for range 8 {
			senders.Go(func() {
				for range 40 {
					n := last.Add(1)
					if r.post(issueOpenedWebhook(n, ""), false) != http.StatusAccepted {
						return
					}
					mu.Lock()
					acknowledged = append(acknowledged, n)
					mu.Unlock()
				}
			})
		}
		upTo := last.Load() + 20 + rand.Int64N(100)
		r.waitUntil("the load is on", func() bool { return last.Load() > upTo })
		p.kill()
		senders.Wait()
	}
	r.serve()
	r.wantAllOpen(acknowledged)
	r.waitUntil("all are shown", func() bool {
		return !slices.ContainsFunc(runJSON[[]web.Item](r, "items"), func(it web.Item) bool { return it.Card != "shown" })
	})
	items, cards := len(runJSON[[]web.Item](r, "items")), len(r.cards())
	if cards < items || cards > items+*kills {
		t.Errorf("%d cards for %d items; each of %d kills may cause one more", cards, items, *kills)
	}
	t.Logf("%d kills, %d acknowledged, %d stored, %d cards", *kills, len(acknowledged), items, cards)
}

func TestAFullDiskGets503AndThenRecovers(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, onFile)
	p := r.serve()
	limit := func(bytes uint64) {
		r.must(unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(200 << 10) // to pager, a file that may not grow is a disk that is full
	var acknowledged []int64
	status := http.StatusAccepted
	for n := int64(1); status == http.StatusAccepted && n < 5000; n++ {
		status = r.post(issueOpenedWebhook(n, strings.Repeat("x", 1000)), false)
		if status == http.StatusAccepted {
			acknowledged = append(acknowledged, n)
		}
	}
	if status != http.StatusServiceUnavailable {
		t.Fatalf("with no room, a webhook was answered with %d", status)
	}
	limit(1)
	r.post(issueOpenedWebhook(5001, ""), false)
	if ready, healthy := r.status(r.url+"/readyz"), r.status(r.url+"/health"); ready != 503 || healthy != 503 {
		t.Errorf("with no room, /readyz is %d and /health %d", ready, healthy)
	}
	r.wantRun(args("check"), exitFailure, "the store cannot write", "check its free space")

	limit(unix.RLIM_INFINITY)
	r.waitUntil("pager is ready again", func() bool { return r.status(r.url+"/readyz") == http.StatusOK })
	if status := r.post(issueOpenedWebhook(5002, ""), false); status != http.StatusAccepted {
		t.Errorf("with room again, a webhook was answered with %d", status)
	}
	r.wantRun(args("check"), exitOK)
	r.wantAllOpen(append(acknowledged, 5002))
	r.waitUntil("the last is shown", func() bool { return len(r.cards("Load 5002.")) == 1 })
}

func TestHugeSlowAndDeepRequestsTakeBoundedMemoryAndLetARealOneBy(t *testing.T) {
	r := newProcessRig(t)
	p := r.serve()
	for range 200 { // senders that never finish
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
		r.must(err)
		defer conn.Close()
		fmt.Fprint(conn,
			"POST /github HTTP/1.1\r\nHost: pager\r\nX-Hub-Signature-256: sha256=00\r\nContent-Length: 25000000\r\n\r\n{")
	}
	huge := issueOpenedWebhook(1, strings.Repeat("> * ", github.MaxPayload/4-100))
	signed, err := fakehub.HookConfig{URL: r.url + "/github", Secret: webhookSecret}.Request(t.Context(), huge)
	r.must(err)
	var flood sync.WaitGroup
	for i := range 50 {
		flood.Go(func() {
			req := signed.Clone(t.Context())
			req.Body = io.NopCloser(bytes.NewReader(huge.Payload))
			if i >= 4 {
				req.Header.Set("X-Hub-Signature-256", "sha256=00")
			}
			if res, err := r.client.Do(req); err == nil { // one that is turned away may find the connection closed
				res.Body.Close()
			}
		})
	}
	var slowest time.Duration
	for n := range int64(20) {
		began := time.Now()
		if status := r.post(issueOpenedWebhook(2+n, strings.Repeat("[", 60_000)), false); status != http.StatusAccepted {
			t.Errorf("a real webhook was answered with %d", status)
		}
		slowest = max(slowest, time.Since(began))
		time.Sleep(20 * time.Millisecond)
	}
	flood.Wait()
	r.waitUntil("the real ones are shown", func() bool { return len(r.cards("Load 21.")) == 1 })

	t.Logf("the slowest real webhook took %v", slowest)
	r.wantBoundedMemory(p)
}

func (r *processRig) wantBoundedMemory(p server) {
	r.t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	r.must(err)
	peak, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	r.must(err)
	r.t.Logf("the peak was %d MB", peak>>10)
	if peak > 256<<10 && !underRaceDetector() {
		r.t.Errorf("pager took %d MB, want 256 at most", peak>>10)
	}
}

func TestThousandsOfSlowConnectionsTakeBoundedMemoryAndLetRealWebhooksBy(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 15 seconds of real time")
	}
	const (
		connections = 4000
		post        = "POST /github HTTP/1.1\r\nHost: pager\r\nX-Hub-Signature-256: sha256=00\r\nContent-Length: 25000000\r\n"
	)
	longHeader := "Padding: " + strings.Repeat("x", 63<<10) + "\r\n"
	var tinyHeaders strings.Builder
	for i := range 8000 {
		fmt.Fprintf(&tinyHeaders, "%x:\r\n", i)
	}
	for name, sent := range map[string]string{
		"silent":         "",
		"long headers":   post + longHeader,
		"tiny headers":   post + tinyHeaders.String(),
		"slow bodies":    post + longHeader + "\r\n" + strings.Repeat("x", 130<<10),
		"refused bodies": "POST /github HTTP/1.1\r\nHost: pager\r\nContent-Length: 25000000\r\n" + longHeader + "\r\n",
		"idle":           "GET /healthz HTTP/1.1\r\nHost: pager\r\n\r\n",
		"never reading":  strings.Repeat("GET /style.css HTTP/1.1\r\nHost: pager\r\n\r\n", 2),
	} {
		t.Run(name, func(t *testing.T) {
			r := newProcessRig(t)
			p := r.serve()
			r.client.Transport.(*http.Transport).DisableKeepAlives = true // like GitHub, which connects for each delivery
			flooded := make(chan error, 1)
			go func() { flooded <- r.holdConnections(connections, sent) }()

			var slowest time.Duration
			var acknowledged []int64
			for last := false; !last; time.Sleep(20 * time.Millisecond) {
				last = len(flooded) > 0
				n := int64(len(acknowledged) + 1)
				began := time.Now()
				if status := r.post(issueOpenedWebhook(n, strings.Repeat("x", 20_000)), false); status != http.StatusAccepted {
					t.Errorf("a real webhook was answered with %d", status)
				}
				slowest = max(slowest, time.Since(began))
				acknowledged = append(acknowledged, n)
			}
			r.must(<-flooded)
			t.Logf("the slowest of %d real webhooks took %v", len(acknowledged), slowest)
			if slowest > time.Second && !underRaceDetector() {
				t.Errorf("a real webhook took %v, want a second at most", slowest)
			}
			r.wantAllOpen(acknowledged)
			r.wantBoundedMemory(p)
		})
	}
}

// holdConnections opens connections to pager that send a text and then neither
// write nor read until the test ends. It opens 2,000 a second at most.
func (r *processRig) holdConnections(n int, sent string) error {
	pace := rate.NewLimiter(2000, 100)
	for range n {
		if err := pace.Wait(r.t.Context()); err != nil {
			return err
		}
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
		if err != nil {
			return err
		}
		r.t.Cleanup(func() { conn.Close() })
		_, _ = io.WriteString(conn, sent) // pager may have dropped it already
	}
	return nil
}
