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

// redeliverSoon has pager ask for missed webhooks every second. With polling off, a card
// then comes only from a webhook, and an acknowledged webhook is never sent again.
const redeliverSoon = "PAGER_SCHEDULE_CRON=@every 1s"

// A pair is a leader and a standby on one database, behind a load balancer.
type pair struct {
	*processRig
	leader, standby server
	second          *processRig // the standby's rig
	database        string
}

func newPair(t *testing.T, settings ...string) *pair {
	p := &pair{database: pgtest.Database(t)}
	p.processRig = newProcessRig(t, append(settings, "PAGER_DATABASE="+p.database, pollingOff, redeliverSoon)...)
	p.second = new(*p.processRig)
	p.second.fixture = fixtureOf(new(*p.Stage))
	address := freeAddress(t)
	p.second.url, p.second.dir = "http://"+address, t.TempDir()
	p.second.Environ = append(slices.Clone(p.Environ), "PAGER_DATA="+p.second.dir, "PAGER_LISTEN="+address)

	p.leader, p.standby = p.serve(), p.second.launch()
	p.waitUntil("the standby is alive", func() bool { return p.status(p.second.url+"/healthz") == http.StatusOK })
	p.second.wantStandby()
	p.repo.OpenIssue("visitor", "Old card", "")
	p.waitRecorded("Old card")
	return p
}

func (r *processRig) wantStandby() {
	r.t.Helper()
	for path, want := range map[string]int{
		"/healthz": 200, "/readyz": 503, "/health": 503, "/github": 503, "/telegram": 503, "/control": 503,
	} {
		if got := r.status(r.url + path); got != want {
			r.t.Errorf("%s of a standby answered %d, want %d", path, got, want)
		}
	}
}

// failOver has a fault strike the leader under load, and checks that the standby
// shows every issue, whether it was acknowledged or fell in the gap.
func (p *pair) failOver(fault func()) {
	opened, stop := p.flood()
	p.waitUntil("there is load", func() bool { return len(p.cards()) > 20 })
	stopped := make(chan struct{})
	struck := time.Now()
	fault()
	go func() {
		stop()
		close(stopped)
	}()
	p.network.Handle(pagerHost, http.HandlerFunc(p.second.forward))
	p.second.waitReady()
	p.t.Logf("the standby took over in %v", time.Since(struck))
	<-stopped
	p.second.wantFloodShown(opened.Load())
	p.second.pressIgnore("Old card")
}

// wantFloodShown fails unless each of the flood's issues has one live card. A card whose
// sending was under way at the fault is sent again, and the first is then dead.
func (r *processRig) wantFloodShown(opened int64) {
	r.t.Helper()
	for i := range opened {
		r.waitUntil(floodTitle(i)+" has a card", func() bool { return len(r.cards(floodTitle(i))) > 0 })
	}
	r.waitRecorded(floodTitle(0))
	for i := range opened {
		if cards := r.cards(floodTitle(i)); len(cards) > 1 {
			_, err := r.telegram.Press(r.person, cards[0], label(cards[0], "Later"))
			r.must(err)
			r.waitUntil(floodTitle(i)+" has one card", func() bool { return len(r.cards(floodTitle(i))) == 1 })
		}
	}
}

func TestStandbyTakesOverFromAKilledLeader(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	p.second.wantRun(args("items"), exitOK, "Old card")
	p.second.wantRun([]string{"backup", p.home + "/backup"}, exitOK)
	p.second.wantRun([]string{"restore", "--force", p.home + "/backup"}, exitFailure, "another pager leads", "standbys")
	p.second.wantRun(args("runs stop any"), exitFailure, "no such run") // as the leader answers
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
	p.second.waitRecorded("Late")

	// A webhook waits in the frozen leader's socket, to be the first thing that it does.
	other := p.github.AddRepo("acme/other", fakehub.Settings{})
	wake := sync.OnceFunc(func() { _ = p.leader.Process.Signal(syscall.SIGCONT) })
	p.network.Handle("frozen.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { wake() }}
		if r.Header.Get("X-GitHub-Event") == "issues" {
			p.forward(w, r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
		}
	}))
	hook := other.AddHook(fakehub.HookConfig{URL: "http://frozen.test/github", Secret: webhookSecret})
	other.OpenIssue("visitor", "For the deposed", "")
	if d := lastDelivery(hook); d.OK() {
		t.Errorf("the deposed leader acknowledged a webhook: %+v", d)
	}
	p.waitLogged(p.leader, "no longer the leader")
	p.wantStandby()
	if slices.Contains(p.second.openTitles(), "For the deposed") {
		t.Error("the deposed leader stored a webhook")
	}

	p.must(p.standby.Process.Signal(syscall.SIGTERM))
	p.must(p.standby.Wait())
	p.waitReady()
	p.pressIgnore("Late") // which only the other has ever had in memory
}

func TestPagerRidesOutARestartOfPostgreSQL(t *testing.T) {
	if testing.Short() {
		t.Skip("it creates and restarts a server of its own")
	}
	t.Parallel()
	database := pgtest.OwnServer(t)
	r := newProcessRig(t, "PAGER_DATABASE="+database.URL, pollingOff, redeliverSoon)
	p := r.serve()
	opened, stop := r.flood()
	r.waitUntil("there is load", func() bool { return len(r.cards()) > 20 })
	r.must(database.Stop())
	r.repo.OpenIssue("visitor", "In the gap", "")
	stop()
	if d := lastDelivery(r.hook); d.Code != http.StatusServiceUnavailable {
		t.Errorf("a webhook without a database got %d", d.Code)
	}
	r.waitUntil("pager is unready", func() bool { return r.status(r.url+"/readyz") == http.StatusServiceUnavailable })
	r.wantStandby()

	r.must(database.Start())
	r.waitReady()
	r.wantFloodShown(opened.Load())
	r.waitRecorded("In the gap")
	r.pressIgnore("In the gap")
	r.must(p.Process.Signal(syscall.SIGTERM))
	r.must(p.Wait())
}

func TestWrongDatabaseStopsTheStartAndKeepsThePassword(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, "PAGER_DATABASE=postgres://pager:sesame@"+freeAddress(t)+"/pager")
	for _, command := range []string{"serve", "items"} {
		if out := r.wantRun(args(command), exitFailure, "refused", "PAGER_DATABASE"); strings.Contains(out, "sesame") {
			t.Errorf("the password was shown:\n%s", out)
		}
	}
}

func TestWhatSIGHUPLoadedHoldsAcrossChangesOfLeader(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	for r, process := range map[*processRig]server{p.processRig: p.leader, p.second: p.standby} {
		file := filepath.Join(r.dir, "pager.toml")
		r.must(os.WriteFile(file, []byte("[[rules]]\nkind = 'issue'\naction = 'drop'"), 0o600))
		r.must(process.Process.Signal(syscall.SIGHUP))
		r.waitLogged(process, "were reloaded")
		r.must(os.WriteFile(file, []byte("[[rules"), 0o600))
		r.must(process.Process.Signal(syscall.SIGHUP))
		r.waitLogged(process, "were not reloaded")
		r.must(os.Remove(file))
	}
	drops := func(r *processRig) {
		r.waitReady()
		p.network.Handle(pagerHost, http.HandlerFunc(r.forward))
		r.wantRun([]string{"why", r.repo.OpenIssue("visitor", "Dropped", "").URL()}, exitOK, "rule 1")
	}

	p.must(p.leader.Process.Signal(syscall.SIGSTOP)) // so that it cannot take the lock back
	pgtest.Exec(t, p.database, "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND database = "+
		"(SELECT oid FROM pg_database WHERE datname = current_database())")
	drops(p.second)
	p.must(p.leader.Process.Signal(syscall.SIGCONT))
	p.waitLogged(p.leader, "no longer the leader")
	p.standby.kill()
	drops(p.processRig)
}

func TestStandbyThatCannotReadTheRecordsKeepsTrying(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	pgtest.Exec(t, p.database, "ALTER TABLE pager_records RENAME TO away")
	p.leader.kill()
	p.waitLogged(p.standby, "pager_records")
	pgtest.Exec(t, p.database, "ALTER TABLE away RENAME TO pager_records")
	p.second.waitReady()
	p.second.pressIgnore("Old card")
}

func TestStandbyWithAKeyThatCannotSignDoesNotStart(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, onPostgres(t))
	r.serve()
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: []byte("cut short")})
	standby := r.launch("PAGER_DATA="+t.TempDir(), "PAGER_LISTEN="+freeAddress(t),
		"PAGER_GITHUB_TOKEN=", "PAGER_GITHUB_APP_ID=1", "PAGER_GITHUB_APP_KEY="+string(key))
	r.waitUntil("it ends or stands by", func() bool { return standby.logs.String() != "" })
	if logs := standby.logs.String(); strings.Contains(logs, "pager is running") || !strings.Contains(logs, "key") {
		t.Errorf("the standby said:\n%s", logs)
	}
}
