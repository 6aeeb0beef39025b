// Package telegram is pager's side of the Telegram Bot API: calls, pacing,
// updates and safe HTML.
//
// [Client.Chat] writes to a chat within Telegram's limits. [Client.Poll] and
// [Client.Listen] bring in presses and messages. [Escape] and [Markdown] turn
// outside text into [HTML] that stays text.
//
// No call is retried here. One that fails returns
//
//   - a [*LimitError] if it must wait: nothing happened;
//   - an error matching [ErrUnavailable] if nobody knows what happened;
//   - an [*Error] if Telegram refused, which may match another sentinel; or
//   - the context's error if that ended before the call's turn came.
//
// No error or log line holds the bot's token.
//
// The package promises no stable API.
package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// DefaultAPIURL is Telegram's own Bot API server.
const DefaultAPIURL = "https://api.telegram.org"

const (
	callTimeout = 15 * time.Second // Telegram itself may hold a call for 8 s
	longestSend = time.Minute
	maxReply    = 16 << 20 // well above a full batch of the largest updates
)

// Config holds a client's settings. Only Token is required.
type Config struct {
	Token  string
	APIURL string // default: DefaultAPIURL

	// HTTP carries the calls; each request has its caller's context. Its
	// Timeout is not used, since every call has its own, and redirects are
	// not followed, since the URL holds the token.
	HTTP *http.Client

	// Rate, if positive, replaces all built-in pacing with a limit of this
	// many writes a minute per chat. See [Chat].
	Rate int

	// OnCall, if set, is told of the end of each call. The failure is nil if
	// Telegram has answered, even with a refusal. For a rate limit, retryAt is
	// when that ends.
	OnCall func(method string, failure error, retryAt time.Time)

	Logger *slog.Logger // default: no logs
}

// Client is one bot. It is safe for concurrent use and owns no goroutine.
type Client struct {
	bot          *tgbotapi.BotAPI // copied for each call
	id           int64            // the bot's user id
	username     atomic.Pointer[string]
	http         *http.Client
	log          *slog.Logger
	lastSend     atomic.Int64 // how long the last sendMessage took, as a time.Duration
	refusesTimes atomic.Bool  // the server does not know the tag of [Time]
	pacer        *pacer
	monitor      monitor
	posted       chan postedUpdate // from WebhookHandler to Listen
}

// New returns a client. It makes no call, so it works while Telegram is down.
func New(cfg Config) *Client {
	bot := &tgbotapi.BotAPI{Token: url.PathEscape(cfg.Token)}
	base := strings.TrimRight(cmp.Or(cfg.APIURL, DefaultAPIURL), "/")
	bot.SetAPIEndpoint(strings.ReplaceAll(base, "%", "%%") + "/bot%s/%s")

	hc := *cmp.Or(cfg.HTTP, http.DefaultClient)
	hc.Timeout = 0
	hc.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	prefix, _, _ := strings.Cut(cfg.Token, ":")
	id, _ := strconv.ParseInt(prefix, 10, 64) // Telegram refuses a token without one
	return &Client{
		bot:    bot,
		id:     id,
		http:   &hc,
		log:    cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		pacer:  newPacer(cfg.Rate),
		posted: make(chan postedUpdate),

		monitor: monitor{onCall: cfg.OnCall},
	}
}

// params are a call's parameters. Strings travel as they are, the rest as JSON.
type params map[string]any

func (p params) encode() (tgbotapi.Params, error) {
	form := make(tgbotapi.Params, len(p))
	for name, value := range p {
		if s, ok := value.(string); ok {
			form[name] = s
		} else if err := form.AddInterface(name, value); err != nil {
			return nil, fmt.Errorf("encode %s: %w", name, err)
		}
	}
	return form, nil
}

// call makes one call and decodes its result into result, unless that is nil.
func (c *Client) call(ctx context.Context, method string, p params, result any) error {
	timeout := callTimeout
	if method == "sendMessage" {
		// A send that times out may still arrive, and is then sent again. If Telegram has
		// become slow, every repeat would do the same. So wait twice as long as the last took.
		timeout = min(max(timeout, 2*time.Duration(c.lastSend.Load())), longestSend)
		defer func(began time.Time) { c.lastSend.Store(int64(time.Since(began))) }(time.Now())
	}
	return c.callWithin(ctx, timeout, method, p, result)
}

func (c *Client) callWithin(ctx context.Context, timeout time.Duration, method string, p params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := c.request(ctx, method, p, result)
	c.monitor.noteCall(err)
	c.monitor.callOnCall(method, err)
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	return nil
}

func (c *Client) request(ctx context.Context, method string, p params, result any) error {
	form, err := p.encode()
	if err != nil {
		return err
	}
	ex := &exchange{ctx: ctx, client: c.http}
	bot := *c.bot
	bot.Client = ex
	reply, err := bot.MakeRequest(method, form)
	if err != nil {
		return c.translateError(err, ex)
	}
	if result == nil {
		return nil
	}
	if err := json.Unmarshal(reply.Result, result); err != nil {
		return fmt.Errorf("%w: unreadable result", ErrUnavailable)
	}
	return nil
}

// translateError turns an error of the library into one of ours, free of the token.
func (c *Client) translateError(err error, ex *exchange) error {
	refusal, ok := errors.AsType[*tgbotapi.Error](err)
	switch {
	case ok && refusal.Code == http.StatusTooManyRequests:
		return floodWait(refusal.RetryAfter)
	case ok && refusal.Code != 0:
		return &Error{Code: refusal.Code, Description: c.redact(refusal.Message), MigrateTo: refusal.MigrateToChatID}
	case ex.status == http.StatusTooManyRequests: // from a proxy
		return floodWait(ex.retryAfter)
	case ex.status >= http.StatusInternalServerError:
		return &Error{Code: ex.status, Description: cmp.Or(http.StatusText(ex.status), "Server Error")}
	case ex.status != 0:
		return &noAnswerError{text: fmt.Sprintf("HTTP %d without a Bot API answer", ex.status), cause: err}
	}
	for { // unwrap each url.Error, since its URL holds the token
		withURL, ok := errors.AsType[*url.Error](err)
		if !ok {
			return &noAnswerError{text: c.redact(err.Error()), cause: err}
		}
		err = withURL.Err
	}
}

// redact removes the token from text that a proxy or a transport wrote.
func (c *Client) redact(text string) string {
	token := c.bot.Token
	if token == "" {
		return text
	}
	return strings.NewReplacer(token, "<token>", url.QueryEscape(token), "<token>").Replace(text)
}

// An exchange is the HTTP client for one request of the library. It adds what the library
// lacks: a context, a limit on the size of the reply, and access to the HTTP status.
type exchange struct {
	ctx    context.Context
	client *http.Client

	status     int // 0 if no reply came
	retryAfter int // seconds
}

func (e *exchange) Do(req *http.Request) (*http.Response, error) {
	resp, err := e.client.Do(req.WithContext(e.ctx))
	if err != nil {
		return nil, err
	}
	e.status = resp.StatusCode
	e.retryAfter, _ = strconv.Atoi(resp.Header.Get("Retry-After")) // if it is missing, floodWait waits a second
	resp.Body = http.MaxBytesReader(nil, resp.Body, maxReply)
	return resp, nil
}
