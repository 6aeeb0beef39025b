package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store/postgres/pgtest"
)

// With this variable set to a version, the test's program is a replica of the service.
const (
	versionVariable = "ORDERS_TEST_VERSION"
	firstVersion    = "first"
	presentVersion  = "present"
)

func TestMain(m *testing.M) {
	switch os.Getenv(versionVariable) {
	case firstVersion:
		if err := run((*shop).payAndShip); err != nil {
			log.Fatal(err)
		}
	case presentVersion:
		main()
	default:
		m.Run()
	}
}

// A cluster is a database, a provider and the replicas that use them.
type cluster struct {
	*testing.T
	database    string
	provider    *standIn
	providerURL string
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{T: t, database: pgtest.Database(t), provider: &standIn{byKey: map[string]string{}}}
	server := httptest.NewServer(c.provider)
	t.Cleanup(server.Close)
	c.providerURL = server.URL
	return c
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) waitUntil(what string, holds func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatal("gave up waiting until", what)
		}
	}
}

type replica struct {
	*cluster
	process *exec.Cmd
	url     string
}

func (c *cluster) start(version string) *replica {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	c.must(err)
	c.must(listener.Close())
	address := listener.Addr().String()
	cmd := exec.CommandContext(c.Context(), os.Args[0], "-listen", address, "-provider", c.providerURL, "-settle", "@every 1s")
	cmd.Env = append(os.Environ(), versionVariable+"="+version, "DATABASE_URL="+c.database)
	cmd.Stderr = c.Output()
	c.must(cmd.Start())
	c.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it

	r := &replica{cluster: c, process: cmd, url: "http://" + address}
	c.waitUntil("the replica answers", func() bool { return r.request(http.MethodGet, "/leads", nil, new(bool)) == nil })
	return r
}

func (r *replica) end(signal syscall.Signal) {
	r.Helper()
	r.must(r.process.Process.Signal(signal))
	if err := r.process.Wait(); signal != syscall.SIGKILL {
		r.must(err)
	}
}

func (r *replica) request(method, path string, body, answer any) error {
	encoded, err := json.Marshal(body)
	r.must(err)
	req, err := http.NewRequest(method, r.url+path, bytes.NewReader(encoded))
	r.must(err)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s", method, path, res.Status)
	}
	return json.NewDecoder(res.Body).Decode(answer)
}

func (r *replica) waitUntilLeading() {
	r.waitUntil("the replica leads", func() (leads bool) {
		r.must(r.request(http.MethodGet, "/leads", nil, &leads))
		return leads
	})
}

func (r *replica) place(id string, items ...Item) {
	r.Helper()
	r.must(r.request(http.MethodPut, "/orders/"+id, Order{Card: "card-" + id, Items: items}, new(Report)))
}

func (r *replica) decide(id string, approved bool) {
	r.Helper()
	r.must(r.request(http.MethodPost, "/orders/"+id+"/decision", Decision{Approved: approved}, new(Report)))
}

func (r *replica) waitFor(id string, status flow.Status) (report Report) {
	r.Helper()
	r.waitUntil(fmt.Sprintf("order %s is %s", id, status), func() bool {
		r.must(r.request(http.MethodGet, "/orders/"+id, nil, &report))
		return report.Status == status
	})
	return report
}

func (r *replica) wantOutcome(id, want string) {
	r.Helper()
	if got := r.waitFor(id, flow.Succeeded).Outcome; string(got) != want {
		r.Errorf("order %s ended with %s, want %s", id, got, want)
	}
}

const (
	slowItem    = "stool" // the stand-in ships it, but never answers the first call
	soldOutItem = "bow"
)

// A standIn is a provider that does each thing once for an idempotency key. The id of
// an effect is its description.
type standIn struct {
	mu       sync.Mutex
	byKey    map[string]string
	received []string // the effect of each call, repeated ones too
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var c call
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil || c.Item == soldOutItem {
		http.Error(w, "not to be had", http.StatusUnprocessableEntity)
		return
	}
	effect := r.URL.Path[1:] + " " + c.Card + c.Payment + c.Item
	if c.Cents != 0 {
		effect += fmt.Sprint(" ", c.Cents)
	}
	if !c.Until.IsZero() {
		effect += c.Until.Format(time.RFC3339Nano)
	}

	key := r.Header.Get("Idempotency-Key")
	s.mu.Lock()
	_, repeated := s.byKey[key]
	s.byKey[key] = effect
	s.received = append(s.received, effect)
	s.mu.Unlock()
	if c.Item == slowItem && !repeated {
		<-r.Context().Done()
		return
	}
	fmt.Fprint(w, effect)
}

func (s *standIn) calls(effect string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, received := range s.received {
		if received == effect {
			n++
		}
	}
	return n
}

func (s *standIn) orderEffects() []string { return slices.DeleteFunc(s.effects(), isSettlement) }

func (s *standIn) settlements() []string {
	return slices.DeleteFunc(s.effects(), func(effect string) bool { return !isSettlement(effect) })
}

func (s *standIn) effects() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Values(s.byKey))
}

func isSettlement(effect string) bool { return strings.HasPrefix(effect, "settle") }
