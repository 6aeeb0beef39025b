// Package fakehub is a stateful stand-in for GitHub, shared by the tests and
// the demo. It is written from GitHub's API description and shares no type
// with any client.
//
//	hub := fakehub.New(client) // client carries the webhooks
//	hub.AddToken(fakehub.Token{Value: "owner-token", Login: "owner"})
//	repo := hub.AddRepo("owner/app", fakehub.Settings{})
//	hook := repo.AddHook(fakehub.HookConfig{URL: receiverURL, Secret: "secret"})
//	issue := repo.OpenIssue("visitor", "It crashes", "On start.")
//
// # Serving
//
// A [Hub] is an [http.Handler] that opens no socket and starts no goroutine.
// Serve it with httptest or, in a synctest bubble, on a sandbox.Network under an
// http:// address, since its links and redirects say https only over TLS. The
// API is at the root of the host, with GraphQL at /graphql; every repository
// route also answers under /repositories/{id}. The tables in routes.go list
// them, and anything else is 404. Every GET but a search has an ETag. Bodies hold the fields
// that matter to a bot, not all that GitHub sends.
//
// # Changing state
//
// Methods of [Repo] and of the things in it do what a person or GitHub would.
// Their "by" is a login: accounts exist once they are named, a login ending in
// "[bot]" is a Bot, and "" is a deleted account. These methods check no
// permission and, unless they say otherwise, no state. REST and GraphQL writes
// check both and then run the same code.
//
// Either way the webhooks are delivered before the method returns or the call
// is answered, with no lock held, so a receiver may call the API. A [Hook] can
// hold them back, drop, alter and resend them. Everything is safe for concurrent
// use.
//
// # Inspecting state and injecting faults
//
// Each thing has a State method that returns a copy. [Hub.Calls] lists the
// calls received, and [Hub.Inject] makes chosen ones fail.
//
// # Time
//
// Times are whole seconds from [time.Now], and a repository's never go back.
// Unless [Quirks.TimesTie] is set, a thing's updated_at rises with each change,
// so a burst of changes runs a few seconds ahead of the clock.
//
// The package promises no stable API.
package fakehub

import (
	"net/http"
	"sync"
	"time"
)

const (
	// WebURL starts every html_url.
	WebURL = "https://github.com"
	// APIURL starts the API addresses inside bodies. It cannot resolve, so a
	// client that follows one reaches nobody. Link and Location headers name the
	// host that was asked.
	APIURL = "https://api.github.test"
)

// Hub is one GitHub.
type Hub struct {
	client *http.Client
	mux    *http.ServeMux

	mu         sync.Mutex // guards the fields below, and everything they lead to
	lastID     int64
	quirks     Quirks
	ids        map[string]int64 // of accounts, labels and the like, which exist as soon as they are named
	orgs       map[string]bool
	teams      map[string]*orgTeam // by lower-case org/slug
	tokens     map[string]Token
	rateLimits map[string]*rateLimit
	mostUsed   map[string]float64 // see [Hub.MostUsed]
	perHour    int
	maxNodes   int // see [Hub.SetGraphQLCapacity]
	repos      []*Repo
	hooks      []*Hook
	apps       []*App
	appOwners  map[*App]string
	outbox     []queuedWebhook
	faults     []*Fault
	received   []Call

	notifications []*notification
	pollInterval  time.Duration
}

// Quirks chooses between behaviours that GitHub does not document. A client
// should work with any of them.
type Quirks struct {
	RemergeSucceeds  bool // merging a merged pull request is 200, not 405
	RerunIsRequested bool // a rerun sends "requested" before "in_progress"
	TimeoutHasNoCode bool // a delivery that timed out has status_code 0, not 504
	TimesTie         bool // changes within one second all get that second
	ETagPerToken     bool // an ETag matches only for the token that got it

	// These depend on how a repository is set up, or are reported of some and not of others.
	AdminsBypass           bool // an admin's plain merge goes through whatever the rules and the merge queue say
	RulesAreClassic        bool // a branch's rules are classic protection, and not rulesets
	QueueReportsBlocked    bool // with a merge queue, a pull request that is ready for it is "blocked"
	RollupCountsReplaced   bool // statusCheckRollup also counts the runs that newer ones have replaced
	WorkflowRefusalIsVague bool // the refusal to merge a workflow file does not say why
}

// New returns an empty GitHub that delivers its webhooks through client. The
// client may be nil if no hook is added.
func New(client *http.Client) *Hub {
	h := &Hub{
		client:     client,
		lastID:     3_000_000_000, // ids do not fit a 32-bit int
		ids:        map[string]int64{},
		orgs:       map[string]bool{},
		teams:      map[string]*orgTeam{},
		tokens:     map[string]Token{},
		rateLimits: map[string]*rateLimit{},
		mostUsed:   map[string]float64{},
		perHour:    5000,
		maxNodes:   maxNodeIDs,

		appOwners: map[*App]string{},
	}
	h.mux = h.routes()
	return h
}

// SetQuirks replaces the hub's quirks.
func (h *Hub) SetQuirks(q Quirks) {
	defer h.lock()()
	h.quirks = q
}

// lock takes the hub's one lock. The function it returns releases the lock and
// then delivers the webhooks that were emitted meanwhile. Exported methods take
// the lock; unexported ones expect it held unless they say otherwise.
func (h *Hub) lock() (unlock func()) {
	h.mu.Lock()
	return func() {
		outbox := h.outbox
		h.outbox = nil
		h.mu.Unlock()
		for _, p := range outbox {
			p.hook.Send(p.webhook)
		}
	}
}

func (h *Hub) newID() int64 {
	h.lastID++
	return h.lastID
}

// idOf returns the id of a named thing, such as a user. It assigns one on first use.
func (h *Hub) idOf(kind, name string) int64 {
	key := kind + " " + lower(name)
	if h.ids[key] == 0 {
		h.ids[key] = h.newID()
	}
	return h.ids[key]
}
