// Package fakegram is a stateful stand-in for Telegram's Bot API, for tests
// and the demo. It serves one bot and refuses what Telegram refuses, in
// Telegram's words.
//
// A [Server] is an [http.Handler] with no socket or goroutine of its own, and
// it holds no lock while it waits, so it works in a synctest bubble if it is
// made there. Its Go methods play the other parts:
//
//   - the owner of a chat: [Server.AddChat], [Server.Kick], [Server.DeleteTopic];
//   - a person in it: [Server.Press], [Server.Say], [Server.Reply];
//   - a test that observes: [Server.Shown], [Server.Topics], [Server.Calls], [Server.Wait];
//   - the network and outages: [Server.Inject].
//
// Naming a chat, topic or message that never existed in a method that changes
// something is a mistake in the test, and panics.
//
// The Bot API methods are those that pager and its tests use; any other gets a 404. Most refusals
// follow from the server's state. Use [Refuse] for the rest: those of other methods,
// those about media, and those whose cause is not known, such as BUTTON_URL_INVALID.
// Every message and call is kept for as long as the server is.
//
// The package promises no stable API.
package fakegram

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Token is a well-formed token for those who do not care which.
const Token = "7000000001:stand-in-token-that-opens-nothing"

// BotUsername is the bot's username.
const BotUsername = "pager_bot"

// Server is Telegram, as one bot sees it. It is safe for concurrent use.
type Server struct {
	bot User

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced at each change
	token    string
	chats    map[int64]*chat
	presses  map[string]*press
	commands []Command
	calls    []Call
	faults   []*activeFault
	limits   limits
	queue    queue
	webhook  webhook
}

// New returns a server with no chats and with rate limits on. The bot's user
// id is the number that token starts with.
func New(token string) *Server {
	prefix, _, _ := strings.Cut(token, ":")
	id, _ := strconv.ParseInt(prefix, 10, 64)
	return &Server{
		bot:     User{ID: id, Name: "pager", Username: BotUsername, Bot: true},
		changed: make(chan struct{}),
		token:   token,
		chats:   map[int64]*chat{},
		presses: map[string]*press{},
		queue:   queue{nextID: 500_000_001},
	}
}

// SetToken makes token the only one that works, as revoking the old one does.
func (s *Server) SetToken(token string) {
	defer s.change()()
	s.token = token
}

// Changed returns a channel that is closed at the next change or call. Take it
// before looking at the state, or a change in between is missed.
func (s *Server) Changed() <-chan struct{} {
	defer s.lock()()
	return s.changed
}

// Wait returns once done reports true, which it asks now and after each change
// or call, or returns ctx's error. Done may use the server's accessors.
func (s *Server) Wait(ctx context.Context, done func() bool) error {
	for {
		changed := s.Changed()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// lock takes the lock, and returns the function that releases it.
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// change is like lock, but releasing it also wakes those in [Server.Wait].
func (s *Server) change() (unlock func()) {
	s.mu.Lock()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

// ServeHTTP serves /bot<token>/<method>.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, isBot := strings.CutPrefix(r.URL.Path, "/bot")
	token, name, _ := strings.Cut(path, "/")
	if !isBot || !strings.Contains(token, ":") {
		refuse(http.StatusNotFound, "Not Found").write(w)
		return
	}
	p, err := readParams(w, r)
	if err != nil {
		badRequest("can't parse the request").write(w)
		return
	}
	m := findMethod(name)
	index := s.record(Call{Method: m.name, Params: p, At: time.Now()})
	perform := func() *reply { return s.perform(r.Context(), token, m, p) }

	var out *reply
	if effect := s.matchFault(m.name, p); effect != nil {
		out = effect(r.Context(), perform)
	} else {
		out = perform()
	}
	s.recordReply(index, out)
	out.write(w)
}

func (s *Server) perform(ctx context.Context, token string, m method, p Params) *reply {
	if !s.accepts(token) {
		return refuse(http.StatusUnauthorized, "Unauthorized")
	}
	if m.name == getUpdates {
		return s.getUpdates(ctx, p)
	}
	defer s.change()()
	if m.serve == nil {
		return refuse(http.StatusNotFound, "Not Found: method not found")
	}
	if m.write {
		if wait := s.limits.reserve(p.Int("chat_id")); wait > 0 {
			return flood(wait)
		}
	}
	return m.serve(s, p)
}

func (s *Server) accepts(token string) bool {
	defer s.lock()()
	return token == s.token
}

// method is a Bot API method. Its serve runs under the lock.
type method struct {
	name  string
	write bool // counts against the chat's rate limit
	serve func(*Server, Params) *reply
}

// getUpdates is the one method that waits, so it takes the lock itself.
const getUpdates = "getUpdates"

var methods = []method{
	{name: getUpdates},
	{name: "getMe", serve: (*Server).getMe},
	{name: "getChat", serve: (*Server).getChat},
	{name: "getChatMember", serve: (*Server).getChatMember},
	{name: "setMyCommands", serve: (*Server).setMyCommands},
	{name: "answerCallbackQuery", serve: (*Server).answerCallbackQuery},
	{name: "setWebhook", serve: (*Server).setWebhook},
	{name: "deleteWebhook", serve: (*Server).deleteWebhook},
	{name: "getWebhookInfo", serve: (*Server).getWebhookInfo},
	{name: "sendMessage", write: true, serve: (*Server).sendMessage},
	{name: "editMessageText", write: true, serve: (*Server).editMessageText},
	{name: "editMessageReplyMarkup", write: true, serve: (*Server).editMessageReplyMarkup},
	{name: "deleteMessage", write: true, serve: (*Server).deleteMessage},
	{name: "setMessageReaction", write: true, serve: (*Server).setMessageReaction},
	{name: "createForumTopic", write: true, serve: (*Server).createForumTopic},
	{name: "editForumTopic", write: true, serve: (*Server).editForumTopic},
	{name: "deleteForumTopic", write: true, serve: (*Server).deleteForumTopic},
}

func findMethod(name string) method {
	for _, m := range methods {
		if strings.EqualFold(m.name, name) {
			return m
		}
	}
	return method{name: name}
}
