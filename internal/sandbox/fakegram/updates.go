package fakegram

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"
)

const (
	maxPoll  = 50 // seconds
	maxBatch = 100
)

// queue holds the updates that the bot has not confirmed.
type queue struct {
	nextID  int64
	updates []*update
	allowed []string // empty means all
	polls   int      // how many have begun; only the last may wait
}

type update struct {
	id      int64
	body    object
	order   orderKey
	expires time.Time

	// For a webhook.
	failures int
	retryAt  time.Time
}

// orderKey is shared by the updates that must reach a webhook in order: one chat's
// messages, or one person's presses.
type orderKey struct {
	kind string
	id   int64
}

func (q *queue) add(kind string, owner int64, payload any) {
	if len(q.allowed) > 0 && !slices.Contains(q.allowed, kind) {
		return
	}
	life := 24 * time.Hour
	if kind == "callback_query" {
		life = 150 * time.Second
	}
	q.updates = append(q.updates, &update{
		id:      q.nextID,
		body:    object{"update_id": q.nextID, kind: payload},
		order:   orderKey{kind: kind, id: owner},
		expires: time.Now().Add(life),
	})
	q.nextID++
}

// pending drops what has expired and returns the rest.
func (q *queue) pending() []*update {
	now := time.Now()
	q.updates = slices.DeleteFunc(q.updates, func(u *update) bool { return now.After(u.expires) })
	return q.updates
}

// confirm applies the offset of a poll. A negative one keeps only that many of the
// newest updates. One that is far ahead of every id is ignored.
func (q *queue) confirm(offset int64) {
	if offset < 0 {
		q.updates = q.updates[max(0, int64(len(q.updates))+offset):]
	} else if offset <= q.nextID+10 {
		q.updates = slices.DeleteFunc(q.updates, func(u *update) bool { return u.id < offset })
	}
}

// allow applies allowed_updates, which stays as it was if it is not given.
func (q *queue) allow(p Params) {
	var kinds []string
	if p.decode("allowed_updates", &kinds) == nil && kinds != nil {
		q.allowed = kinds
	}
}

// Pending returns how many updates the bot has yet to confirm. Messages are
// kept for 24 hours, presses for 150 seconds.
func (s *Server) Pending() int {
	defer s.lock()()
	return len(s.queue.pending())
}

// SendUpdate queues an update whose one field, such as "message", holds any
// valid JSON: for shapes that the other methods do not make.
func (s *Server) SendUpdate(field, payload string) {
	defer s.change()()
	s.queue.add(field, 0, json.RawMessage(payload))
}

// RestartUpdateIDs gives the next update this id, as Telegram picks any after a
// quiet week. Ids start above 500,000,000. It fails while updates are pending.
func (s *Server) RestartUpdateIDs(next int64) error {
	defer s.change()()
	if len(s.queue.pending()) > 0 {
		return errors.New("update ids cannot restart while updates are pending")
	}
	s.queue.nextID = next
	return nil
}

func (s *Server) getUpdates(ctx context.Context, p Params) *reply {
	poll, r := s.beginPoll(p)
	if r != nil {
		return r
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(p.Int("timeout"), maxPoll))*time.Second)
	defer cancel()
	limit := int(min(max(cmp.Or(p.Int("limit"), maxBatch), 1), maxBatch))
	err := s.Wait(ctx, func() bool {
		r = s.pollResult(poll, limit)
		return r != nil
	})
	if err != nil { // the poll timed out
		return success([]object{})
	}
	return r
}

func (s *Server) beginPoll(p Params) (int, *reply) {
	defer s.change()()
	if s.webhook.url != "" {
		return 0, conflict("can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
	}
	s.queue.allow(p)
	s.queue.confirm(p.Int("offset"))
	s.queue.polls++
	return s.queue.polls, nil
}

// pollResult returns the answer to a poll, or nil while it should wait.
func (s *Server) pollResult(poll, limit int) *reply {
	defer s.lock()()
	pending := s.queue.pending()
	switch {
	case s.webhook.url != "":
		return conflict("terminated by setWebhook request")
	case poll != s.queue.polls:
		return conflict("terminated by other getUpdates request; make sure that only one bot instance is running")
	case len(pending) == 0:
		return nil
	}
	var batch []object
	for _, u := range pending[:min(len(pending), limit)] {
		batch = append(batch, u.body)
	}
	return success(batch)
}

func conflict(why string) *reply { return refuse(http.StatusConflict, "Conflict: "+why) }
