package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pager/pager/internal/backoff"
	"github.com/pager/pager/records/store"
)

// A standby's request is a row of pager_requests. The leader sets the row's answer in the
// commit that carries the request out, so that happens once, whoever leads by then.
const (
	// insertRequest can be repeated, for when its own result was lost.
	insertRequest = `
		WITH inserted AS (INSERT INTO pager_requests (id, body) VALUES ($1, $2) ON CONFLICT DO NOTHING)
		SELECT pg_notify('pager_requests', '')`
	selectAnswer  = "SELECT answer FROM pager_requests WHERE id = $1"
	deleteRequest = "DELETE FROM pager_requests WHERE id = $1"

	// selectRequests returns the oldest requests: at least one, and up to 256 or about 8 MB.
	selectRequests = `
		SELECT id, body FROM (
			SELECT id, body, sum(length(body)) OVER (ORDER BY created, id) - length(body) AS bytes_before
			FROM (SELECT * FROM pager_requests WHERE answer IS NULL ORDER BY created LIMIT 256) AS oldest
		) AS measured WHERE bytes_before < 8 << 20`
	// deleteOldRequests is for those whose sender died before it could delete them.
	deleteOldRequests = "DELETE FROM pager_requests WHERE answer IS NOT NULL AND created < now() - interval '1 day'"

	// Without a notification, a sender and the leader look at the table this often anyway.
	requestPollInterval = time.Second
	// withdrawTimeout is how long a sender tries to delete a request that it is done with.
	withdrawTimeout = time.Second
)

// Requests waits until standbys have requests with no answer, and returns the oldest.
//
// A backend from [Open] expects no standbys, and only waits for ctx. So it needs no
// connection for listening, which would also stop the clock of a synctest bubble.
func (b *Backend) Requests(ctx context.Context) ([]store.Request, error) {
	if !b.expectsStandbys {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	arrived, unsubscribe := b.listener.subscribe("")
	defer unsubscribe()
	for {
		var requests []store.Request
		err := b.runOnPool(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
			rows, _ := conn.Query(ctx, selectRequests) // CollectRows reports the error
			requests, err = pgx.CollectRows(rows, pgx.RowToStructByPos[store.Request])
			return err
		})
		if err != nil || len(requests) > 0 {
			return requests, err
		}
		if err := awaitNotification(ctx, arrived); err != nil {
			return nil, err
		}
	}
}

// ask sends a request to the leader, and waits for the answer. While there is no leader,
// or the server is away, it keeps waiting.
func (b *Backend) ask(ctx context.Context, body []byte) (answer []byte, err error) {
	id := rand.Text()
	answered, unsubscribe := b.listener.subscribe(id)
	defer unsubscribe()
	defer b.withdraw(ctx, id)

	sent := false
	for {
		if sent {
			err = b.runOnPool(ctx, queryRow(&answer, selectAnswer, id))
		} else {
			err = b.runOnPool(ctx, exec(insertRequest, id, body))
			sent = err == nil
		}
		if answer != nil || isPermanent(err) {
			return answer, err
		}
		if ctxErr := awaitNotification(ctx, answered); ctxErr != nil {
			return nil, errors.Join(fmt.Errorf("no leader has answered: %w", ctxErr), err)
		}
	}
}

// isPermanent reports whether a statement failed in a way that waiting does not cure.
func isPermanent(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	rejected := ok && pgErr.SeverityUnlocalized == "ERROR"
	return rejected || errors.Is(err, pgx.ErrNoRows) || errors.Is(err, store.ErrClosed)
}

// withdraw deletes a request. If it has no answer yet, a leader that has already read it
// may still carry it out.
func (b *Backend) withdraw(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	_ = b.runOnPool(ctx, exec(deleteRequest, id)) // if this fails, a later leader deletes it
}

func awaitNotification(ctx context.Context, notified <-chan struct{}) error {
	select {
	case <-notified:
	case <-time.After(requestPollInterval):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// A listener passes on the server's notifications. It connects when it is first needed.
type listener struct {
	start func()

	mu sync.Mutex
	// subscribers are by payload, which is a request's id for its answer, and "" for a new request.
	subscribers map[string]chan struct{}
}

func (l *listener) subscribe(payload string) (notified <-chan struct{}, unsubscribe func()) {
	l.start()
	c := make(chan struct{}, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.subscribers[payload] = c
	return c, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.subscribers, payload)
	}
}

func (l *listener) notify(payload string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	signal(l.subscribers[payload])
}

func (l *listener) notifyAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.subscribers {
		signal(c)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default: // one is pending already, or c is nil
	}
}

// listen receives notifications until the backend's term ends.
func (b *Backend) listen() {
	channel := "pager_answers"
	if b.leader != nil {
		channel = "pager_requests"
	}
	for {
		_ = b.listenOnce(channel) // subscribers poll meanwhile, and so see the cause themselves
		if backoff.Sleep(b.term, reconnectPause) != nil {
			return
		}
	}
}

func (b *Backend) listenOnce(channel string) error {
	conn, err := pgx.ConnectConfig(b.term, b.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(b.term)
	if _, err := conn.Exec(b.term, "LISTEN "+channel); err != nil {
		return err
	}
	b.listener.notifyAll() // for what came before LISTEN
	for {
		notification, err := conn.WaitForNotification(b.term)
		if err != nil {
			return err
		}
		b.listener.notify(notification.Payload)
	}
}
