//go:build unix

package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

// With these a card comes only from a webhook, and one that was acknowledged is never sent again.
const (
	noPolling     = "PAGER_GITHUB_POLL=off"
	redeliverSoon = "PAGER_SCHEDULE_CRON=@every 1s"
)

// A pair is a leader and a standby on one database, behind a load balancer.
type pair struct {
	*site
	leader, standby server
	second          *site // the site as the standby has it
	database        string
}

func newPair(t *testing.T) *pair {
	p := &pair{database: pgtest.Database(t)}
	p.site = newSite(t, "PAGER_DATABASE="+p.database, noPolling, redeliverSoon)
	p.second = new(*p.site)
	p.second.stage = stageOf(new(*p.Stage))
	address := freeAddress(t)
	p.second.url, p.second.dir = "http://"+address, t.TempDir()
	p.second.Environ = append(slices.Clone(p.Environ), "PAGER_DATA="+p.second.dir, "PAGER_LISTEN="+address)

	p.leader, p.standby = p.serve(), p.second.launch()
	p.until("the standby is alive", func() bool { return p.status(p.second.url+"/healthz") == http.StatusOK })
	p.second.standsBy()
	p.repo.OpenIssue("visitor", "Old card", "")
	p.untilRecorded("Old card")
	return p
}

func (s *site) standsBy() {
	s.t.Helper()
	for path, want := range map[string]int{"/healthz": 200, "/readyz": 503, "/health": 503, "/github": 503, "/telegram": 503, "/control": 503} {
		if got := s.status(s.url + path); got != want {
			s.t.Errorf("%s of a standby answered %d, want %d", path, got, want)
		}
	}
}

func (s *site) untilReady() {
	s.t.Helper()
	s.until("pager is ready", func() bool { return s.status(s.url+"/readyz") == http.StatusOK })
}

// failOver has a fault strike the leader under load, and checks that the standby
// shows every issue, whether it was acknowledged or fell in the gap.
func (p *pair) failOver(fault func()) {
	opened, stop := p.flood()
	p.until("there is load", func() bool { return len(p.cards()) > 20 })
	stopped := make(chan struct{})
	struck := time.Now()
	fault()
	go func() { stop(); close(stopped) }()
	p.network.Handle(pagerHost, http.HandlerFunc(p.second.forward))
	p.second.untilReady()
	p.t.Logf("the standby took over in %v", time.Since(struck))
	<-stopped
	p.second.showsAll(opened.Load())
	p.second.pressIgnore("Old card")
}

// showsAll fails unless each of the flood's issues has one live card. A card whose
// sending was under way at the fault is sent again, and the first is then dead.
func (s *site) showsAll(opened int64) {
	s.t.Helper()
	for i := range opened {
		s.until(numbered(i)+" has a card", func() bool { return len(s.cards(numbered(i))) > 0 })
	}
	s.untilRecorded(numbered(0))
	for i := range opened {
		if cards := s.cards(numbered(i)); len(cards) > 1 {
			_, err := s.telegram.Press(s.person, cards[0], label(cards[0], "Later"))
			s.must(err)
			s.until(numbered(i)+" has one card", func() bool { return len(s.cards(numbered(i))) == 1 })
		}
	}
}

func lastDelivery(hook *fakehub.Hook) fakehub.Delivery {
	deliveries := hook.Deliveries()
	return deliveries[len(deliveries)-1]
}

func TestStandbyTakesOverFromAKilledLeader(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.second.expect(args("items"), exitOK, "Old card")
	p.second.expect([]string{"backup", p.home + "/backup"}, exitOK)
	p.second.expect([]string{"restore", "--force", p.home + "/backup"}, exitFailure, "another pager leads", "standbys")
	p.second.expect(args("runs stop any"), exitFailure, "another pager leads")
	p.failOver(p.leader.kill)
}

func TestFrozenLeaderIsReplacedAndWritesNothingWhenItWakes(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the server to give up on the leader")
	}
	t.Parallel()
	p := newPair(t)
	p.failOver(func() { p.must(p.leader.Process.Signal(syscall.SIGSTOP)) })

	p.repo.OpenIssue("visitor", "Late", "")
	p.second.untilRecorded("Late")

	// A webhook waits in the frozen leader's socket, to be the first thing that it does.
	other := p.github.AddRepo("acme/other", fakehub.Settings{})
	wake := sync.OnceFunc(func() { _ = p.leader.Process.Signal(syscall.SIGCONT) })
	p.network.Handle("frozen.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { wake() }}
		if r.Header.Get("X-GitHub-Event") == "issues" {
			p.forward(w, r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
		}
	}))
	hook := other.AddHook(fakehub.HookConfig{URL: "http://frozen.test/github", Secret: stageSecret})
	other.OpenIssue("visitor", "For the deposed", "")
	if d := lastDelivery(hook); d.OK() {
		t.Errorf("the deposed leader acknowledged a webhook: %+v", d)
	}
	p.untilLogged(p.leader, "no longer the leader")
	p.standsBy()
	if slices.Contains(p.second.titles(), "For the deposed") {
		t.Error("the deposed leader stored a webhook")
	}

	p.must(p.standby.Process.Signal(syscall.SIGTERM))
	p.must(p.standby.Wait())
	p.untilReady()
	p.pressIgnore("Late") // which only the other has ever had in memory
}

func TestPagerRidesOutARestartOfPostgreSQL(t *testing.T) {
	if testing.Short() {
		t.Skip("it creates and restarts a server of its own")
	}
	t.Parallel()
	database := pgtest.OwnServer(t)
	s := newSite(t, "PAGER_DATABASE="+database.URL, noPolling, redeliverSoon)
	p := s.serve()
	opened, stop := s.flood()
	s.until("there is load", func() bool { return len(s.cards()) > 20 })
	s.must(database.Stop())
	s.repo.OpenIssue("visitor", "In the gap", "")
	stop()
	if d := lastDelivery(s.hook); d.Code != http.StatusServiceUnavailable {
		t.Errorf("a webhook without a database got %d", d.Code)
	}
	s.until("pager is unready", func() bool { return s.status(s.url+"/readyz") == http.StatusServiceUnavailable })
	s.standsBy()

	s.must(database.Start())
	s.untilReady()
	s.showsAll(opened.Load())
	s.untilRecorded("In the gap")
	s.pressIgnore("In the gap")
	s.must(p.Process.Signal(syscall.SIGTERM))
	s.must(p.Wait())
}

func TestWrongDatabaseStopsTheStartAndKeepsThePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t, "PAGER_DATABASE=postgres://pager:sesame@"+freeAddress(t)+"/pager")
	for _, command := range []string{"serve", "items"} {
		if out := s.expect(args(command), exitFailure, "refused", "PAGER_DATABASE"); strings.Contains(out, "sesame") {
			t.Errorf("the password was shown:\n%s", out)
		}
	}
}

func (s *site) untilLogged(p server, text string) {
	s.t.Helper()
	s.until("the log says "+text, func() bool { return strings.Contains(p.logs.String(), text) })
}

func TestWhatSIGHUPLoadedHoldsAcrossChangesOfLeader(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	for s, process := range map[*site]server{p.site: p.leader, p.second: p.standby} {
		file := filepath.Join(s.dir, "pager.toml")
		s.must(os.WriteFile(file, []byte("[[rules]]\nkind = 'issue'\naction = 'drop'"), 0o600))
		s.must(process.Process.Signal(syscall.SIGHUP))
		s.untilLogged(process, "were reloaded")
		s.must(os.WriteFile(file, []byte("[[rules"), 0o600))
		s.must(process.Process.Signal(syscall.SIGHUP))
		s.untilLogged(process, "were not reloaded")
		s.must(os.Remove(file))
	}
	drops := func(s *site) {
		s.untilReady()
		p.network.Handle(pagerHost, http.HandlerFunc(s.forward))
		s.expect([]string{"why", s.repo.OpenIssue("visitor", "Dropped", "").URL()}, exitOK, "rule 1")
	}

	p.must(p.leader.Process.Signal(syscall.SIGSTOP)) // so that it cannot take the lock back
	pgtest.Exec(t, p.database, "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND database = "+
		"(SELECT oid FROM pg_database WHERE datname = current_database())")
	drops(p.second)
	p.must(p.leader.Process.Signal(syscall.SIGCONT))
	p.untilLogged(p.leader, "no longer the leader")
	p.standby.kill()
	drops(p.site)
}

func TestStandbyThatCannotReadTheRecordsKeepsTrying(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	pgtest.Exec(t, p.database, "ALTER TABLE pager_records RENAME TO away")
	p.leader.kill()
	p.untilLogged(p.standby, "pager_records")
	pgtest.Exec(t, p.database, "ALTER TABLE away RENAME TO pager_records")
	p.second.untilReady()
	p.second.pressIgnore("Old card")
}

func TestStandbyWithAKeyThatCannotSignDoesNotStart(t *testing.T) {
	t.Parallel()
	s := newSite(t, onPostgres(t))
	s.serve()
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: []byte("cut short")})
	standby := s.launch("PAGER_DATA="+t.TempDir(), "PAGER_LISTEN="+freeAddress(t),
		"PAGER_GITHUB_TOKEN=", "PAGER_GITHUB_APP_ID=1", "PAGER_GITHUB_APP_KEY="+string(key))
	s.until("it ends or stands by", func() bool { return standby.logs.String() != "" })
	if logs := standby.logs.String(); strings.Contains(logs, "pager is running") || !strings.Contains(logs, "key") {
		t.Errorf("the standby said:\n%s", logs)
	}
}
