//go:build unix

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/internal/web"
	"github.com/pager/pager/item"
)

func TestAcknowledgedWebhooksSurviveAKillWhileTelegramIsDown(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	fix := r.telegram.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
	p := r.serve()
	for i := range 200 {
		r.repo.OpenIssue("visitor", fmt.Sprint("Number ", i, "."), "")
	}
	if i := slices.IndexFunc(r.hook.Deliveries(), func(d fakehub.Delivery) bool { return !d.OK() }); i >= 0 {
		t.Fatalf("delivery %d was not acknowledged", i)
	}
	p.kill()
	fix()
	r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway}) // nothing can be fetched again
	p = r.serve()
	r.waitUntil("all are shown", func() bool { return len(r.cards()) >= 200 })
	r.must(p.Process.Signal(syscall.SIGTERM))
	r.must(p.Wait())
	for i := range 200 {
		if n := len(r.cards(fmt.Sprint("Number ", i, "."))); n != 1 {
			t.Errorf("issue %d has %d cards", i, n)
		}
	}
}

func TestPagerEndsCleanlyWhileBothServicesHang(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	p := r.serve()
	r.telegram.Inject(fakegram.Fault{Effect: fakegram.Hang()})
	r.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
	r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "In flight"})
	r.waitUntil("GitHub is asked", func() bool { return len(r.github.Calls("GET", "*/pulls/1")) > 0 })
	r.must(p.Process.Signal(syscall.SIGTERM))
	r.must(p.Wait())
	r.wantRun(args("items"), exitOK, "In flight", "waiting")
}

// A pipeListener hands out connections in memory, which leave a bubble's clock running.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// The test above has the signal, and this one the clock: what the signal ends is
// the HTTP server and the pager, side by side.
func TestPagerEndsWithinTenSecondsWhileEverythingHangs(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		r.repo.OpenIssue("visitor", "A bug", "")
		r.press(r.card(), "Close")
		r.telegram.Say(r.person, mainChat, 0, "@pager_bot hello") // for which pager looks up its own name
		asking := r.card()
		r.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
		r.telegram.Inject(fakegram.Fault{Effect: fakegram.Hang(), When: func(p fakegram.Params) bool { return p["timeout"] == "" }})
		_, err := r.telegram.Press(r.person, asking, label(asking, "Completed"))
		r.must(err)
		r.telegram.Say(r.person, mainChat, 0, "/inbox")
		r.telegram.Say(r.person, mainChat, 0, "@pager_bot hello again")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "In flight"})
		r.advance(2 * time.Second)
		working, err := r.Pager.Engine.Runs(flow.Query{Status: flow.Working, Limit: 10})
		r.must(err)
		r.wantText(fmt.Sprint(working), "close", "text", "react")

		ctx, terminate := context.WithCancel(r.t.Context())
		listener, served, handler := make(pipeListener), make(chan error), r.Pager.Handler()
		go func() { served <- app.ServeListener(ctx, listener, handler, r.Log) }()
		stalled, conn := net.Pipe()
		defer stalled.Close()
		listener <- conn
		_, err = io.WriteString(stalled, "POST /control HTTP/1.1\r\nHost: pager\r\nContent-Length: 100\r\n\r\n{")
		r.must(err)
		synctest.Wait()

		began := time.Now()
		terminate()
		r.stop()
		r.must(<-served)
		if took := time.Since(began); took >= 10*time.Second {
			r.t.Errorf("pager took %v to end, want under 10 s", took)
		}
	}, "PAGER_SCHEDULE_CRON=@every 1s")
}

func TestSIGHUPReloadsTheRules(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	p := r.serve()
	r.must(os.WriteFile(filepath.Join(r.dir, "pager.toml"), []byte("[[rules]]\nkind = 'issue'\naction = 'drop'"), 0o600))
	r.must(p.Process.Signal(syscall.SIGHUP))
	r.waitUntil("they are reloaded", func() bool { return strings.Contains(p.logs.String(), "were reloaded") })
	r.wantRun([]string{"why", r.repo.OpenIssue("visitor", "Dropped", "").URL()}, exitOK, "acme/shop#1 Dropped", "rule 1")
}

func TestAStartThatCannotWorkSaysWhyAndLosesNothing(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, onFile)
	p := r.serve()
	r.repo.OpenIssue("visitor", "Precious", "")
	r.wantRun(args("serve"), exitFailure, "another pager is already using "+r.dir)
	p.kill()

	good := r.Environ
	r.Environ = append(slices.Clone(good), "PAGER_TELEGRAM_CHAT=general", "PAGER_SCHEDULE_CRON=0 0 30 2 *")
	r.wantRun(args("serve"), exitFailure, "PAGER_TELEGRAM_CHAT", "PAGER_SCHEDULE_CRON")
	r.Environ = good

	path := filepath.Join(r.dir, "pager.db")
	whole, err := os.ReadFile(path)
	r.must(err)
	for _, damaged := range [][]byte{{}, whole[:5000], bytes.Repeat([]byte("noise"), 10_000)} {
		r.must(os.WriteFile(path, damaged, 0o600))
		r.wantRun(args("serve"), exitFailure, path, "damaged", "left as it is")
		if after, _ := os.ReadFile(path); !bytes.Equal(after, damaged) {
			t.Error("the damaged file was changed")
		}
	}
	r.must(os.WriteFile(path, whole, 0o600))
	r.wantRun(args("items"), exitOK, "Precious")
	if info, err := os.Stat(r.dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the data folder: %v, %v; want mode 0700", info.Mode(), err)
	}
}

func TestCommandsWorkThroughTheServerAndWithoutIt(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	r.wantRun(args("items"), exitFailure, "pager has not run yet")
	p := r.serve()
	r.wantRun(args("items --json"), exitOK, "[]")
	issue := r.repo.OpenIssue("visitor", "Red \x1b[31malert", "")
	r.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
	for _, button := range []string{"Close", "Completed"} {
		r.waitUntil("there is "+button, func() bool { return len(r.cards()) == 1 && label(r.cards()[0], button) != button })
		time.Sleep(item.DoubleTap)
		_, err := r.telegram.Press(r.person, r.cards()[0], label(r.cards()[0], button))
		r.must(err)
	}
	r.waitUntil("a try has failed", func() bool {
		return len(runJSON[[]flow.Summary](r, "runs list --flow close --status Sleeping")) == 1
	})
	run := runJSON[[]flow.Summary](r, "runs list --flow close")[0].ID

	for _, running := range []bool{true, false} {
		if !running {
			p.kill()
		}
		if items := runJSON[[]web.Item](r, "items"); len(items) != 1 || items[0].URL != issue.URL() {
			t.Errorf("items: %+v", items)
		}
		if out := r.wantRun(args("items"), exitOK, "acme/shop#1", "alert"); strings.Contains(out, "\x1b") {
			t.Errorf("a title's escape reached the terminal: %q", out)
		}
		r.wantRun(args("why "+issue.URL()), exitOK, "a card was sent")
		r.wantRun(args("audit"), exitOK, "Maintainer (1001)", "Close", "under way")
		r.wantRun(args("runs show "+run), exitOK, "close: ", "try 1 failed", "502")
		r.wantRun(args("runs show nothing"), exitFailure, "no such run")
		r.wantRun(args("runs retry "+run), exitFailure)
		r.wantRun(args("why banana"), exitUsage, "give the address")
	}
	r.wantRun(args("runs stop "+run), exitOK, "stopping")
	r.serve()
	r.waitUntil("the card says so", func() bool { return len(r.cards("it was stopped")) == 1 })
	r.waitUntil("the run has stopped", func() bool {
		return len(runJSON[[]flow.Summary](r, "runs list --flow close --status stopped")) == 1
	})
	r.wantRun(args("runs stop "+run), exitFailure, "already ended")
}

func TestNoTokenGoesToWhateverHasTakenThePortOfAKilledPager(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	r.serve().kill()
	listener, err := net.Listen("tcp", strings.TrimPrefix(r.url, "http://"))
	r.must(err)
	other := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "" {
			t.Errorf("%s came with a token", req.URL)
		}
	})}
	go func() { _ = other.Serve(listener) }() // until it is closed
	defer other.Close()
	r.wantRun(args("items"), exitOK, "Nothing is open")
	r.wantRun(args("check"), exitFailure, "no pager is running")
}
