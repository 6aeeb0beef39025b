//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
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

func args(line string) []string { return strings.Fields(line) }

func TestAcknowledgedWebhooksSurviveAKillWhileTelegramIsDown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	mend := s.telegram.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
	p := s.serve()
	for i := range 200 {
		s.repo.OpenIssue("visitor", fmt.Sprint("Number ", i, "."), "")
	}
	if i := slices.IndexFunc(s.hook.Deliveries(), func(d fakehub.Delivery) bool { return !d.OK() }); i >= 0 {
		t.Fatalf("delivery %d was not acknowledged", i)
	}
	p.kill()
	mend()
	s.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway}) // nothing can be fetched again
	p = s.serve()
	s.until("all are shown", func() bool { return len(s.cards()) >= 200 })
	s.must(p.Process.Signal(syscall.SIGTERM))
	s.must(p.Wait())
	for i := range 200 {
		if n := len(s.cards(fmt.Sprint("Number ", i, "."))); n != 1 {
			t.Errorf("issue %d has %d cards", i, n)
		}
	}
}

func TestPagerEndsCleanlyWhileBothServicesHang(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.serve()
	s.telegram.Inject(fakegram.Fault{Effect: fakegram.Hang()})
	s.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
	s.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "In flight"})
	s.until("GitHub is asked", func() bool { return len(s.github.Calls("GET", "*/pulls/1")) > 0 })
	s.must(p.Process.Signal(syscall.SIGTERM))
	s.must(p.Wait())
	s.expect(args("items"), exitOK, "In flight", "waiting")
}

// A pipeListener hands out connections in memory, which leave a bubble's clock running.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// The test above has the signal, and this one the clock: what the signal ends is
// the HTTP server and the pager, side by side.
func TestPagerEndsWithinTenSecondsWhileEverythingHangs(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		r.repo.OpenIssue("visitor", "A bug", "")
		r.press(r.card(), "Close")
		r.telegram.Say(r.person, stageChat, 0, "@pager_bot hello") // for which pager looks up its own name
		asking := r.card()
		r.github.Inject(fakehub.Fault{Reply: fakehub.Hang})
		r.telegram.Inject(fakegram.Fault{Effect: fakegram.Hang(), When: func(p fakegram.Params) bool { return p["timeout"] == "" }})
		_, err := r.telegram.Press(r.person, asking, label(asking, "Confirm"))
		r.must(err)
		r.telegram.Say(r.person, stageChat, 0, "/inbox")
		r.telegram.Say(r.person, stageChat, 0, "@pager_bot hello again")
		r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "In flight"})
		r.pass(2 * time.Second)
		working, err := r.Pager.Engine.Runs(flow.Query{Status: flow.Working, Limit: 10})
		r.must(err)
		r.says(fmt.Sprint(working), "close", "text", "react")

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
		r.down()
		r.must(<-served)
		if took := time.Since(began); took >= 10*time.Second {
			r.t.Errorf("pager took %v to end, want under 10 s", took)
		}
	}, "PAGER_SCHEDULE_CRON=@every 1s")
}

func TestSIGHUPReloadsTheRules(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.serve()
	s.must(os.WriteFile(filepath.Join(s.dir, "pager.toml"), []byte("[[rules]]\nkind = 'issue'\naction = 'drop'"), 0o600))
	s.must(p.Process.Signal(syscall.SIGHUP))
	s.until("they are reloaded", func() bool { return strings.Contains(p.logs.String(), "were reloaded") })
	s.expect([]string{"why", s.repo.OpenIssue("visitor", "Dropped", "").URL()}, exitOK, "acme/shop#1 Dropped", "rule 1")
}

func TestAStartThatCannotWorkSaysWhyAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, onFile)
	p := s.serve()
	s.repo.OpenIssue("visitor", "Precious", "")
	s.expect(args("serve"), exitFailure, "another pager is already using "+s.dir)
	p.kill()

	good := s.Environ
	s.Environ = append(slices.Clone(good), "PAGER_TELEGRAM_CHAT=general", "PAGER_SCHEDULE_CRON=0 0 30 2 *")
	s.expect(args("serve"), exitFailure, "PAGER_TELEGRAM_CHAT", "PAGER_SCHEDULE_CRON")
	s.Environ = good

	path := filepath.Join(s.dir, "pager.db")
	whole, err := os.ReadFile(path)
	s.must(err)
	for _, damaged := range [][]byte{{}, whole[:5000], bytes.Repeat([]byte("noise"), 10_000)} {
		s.must(os.WriteFile(path, damaged, 0o600))
		s.expect(args("serve"), exitFailure, path, "damaged", "left as it is")
		if after, _ := os.ReadFile(path); !bytes.Equal(after, damaged) {
			t.Error("the damaged file was changed")
		}
	}
	s.must(os.WriteFile(path, whole, 0o600))
	s.expect(args("items"), exitOK, "Precious")
	if info, err := os.Stat(s.dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the data folder: %v, %v; want mode 0700", info.Mode(), err)
	}
}

func decoded[T any](s *site, line string) (v T) {
	s.t.Helper()
	s.must(json.Unmarshal([]byte(s.expect(args(line+" --json"), exitOK)), &v))
	return v
}

func TestCommandsWorkThroughTheServerAndWithoutIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.expect(args("items"), exitFailure, "pager has not run yet")
	p := s.serve()
	s.expect(args("items --json"), exitOK, "[]")
	issue := s.repo.OpenIssue("visitor", "Red \x1b[31malert", "")
	s.github.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
	for _, button := range []string{"Close", "Confirm"} {
		s.until("there is "+button, func() bool { return len(s.cards()) == 1 && label(s.cards()[0], button) != button })
		time.Sleep(item.DoubleTap)
		_, err := s.telegram.Press(s.person, s.cards()[0], label(s.cards()[0], button))
		s.must(err)
	}
	s.until("a try has failed", func() bool { return len(decoded[[]flow.Summary](s, "runs list --flow close --status Sleeping")) == 1 })
	run := decoded[[]flow.Summary](s, "runs list --flow close")[0].ID

	for _, running := range []bool{true, false} {
		if !running {
			p.kill()
		}
		if items := decoded[[]web.Item](s, "items"); len(items) != 1 || items[0].URL != issue.URL() {
			t.Errorf("items: %+v", items)
		}
		if out := s.expect(args("items"), exitOK, "acme/shop#1", "alert"); strings.Contains(out, "\x1b") {
			t.Errorf("a title's escape reached the terminal: %q", out)
		}
		s.expect(args("why "+issue.URL()), exitOK, "a card was sent")
		s.expect(args("audit"), exitOK, "Maintainer (1001)", "close", "under way")
		s.expect(args("runs show "+run), exitOK, "close: ", "try 1 failed", "502")
		s.expect(args("runs show nothing"), exitFailure, "no such run")
		s.expect(args("runs retry "+run), exitFailure)
		s.expect(args("why banana"), exitUsage, "give the address")
	}
	s.expect(args("runs stop "+run), exitOK, "stopping")
	s.serve()
	s.until("the card says so", func() bool { return len(s.cards("it was stopped")) == 1 })
	s.until("the run has stopped", func() bool { return len(decoded[[]flow.Summary](s, "runs list --flow close --status stopped")) == 1 })
	s.expect(args("runs stop "+run), exitFailure, "already ended")
}

func TestNoTokenGoesToWhateverHasTakenThePortOfAKilledPager(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.serve().kill()
	listener, err := net.Listen("tcp", strings.TrimPrefix(s.url, "http://"))
	s.must(err)
	other := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s came with a token", r.URL)
		}
	})}
	go func() { _ = other.Serve(listener) }() // until it is closed
	defer other.Close()
	s.expect(args("items"), exitOK, "Nothing is open")
	s.expect(args("check"), exitFailure, "no pager is running")
}
