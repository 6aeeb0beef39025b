package fakegram

import (
	"fmt"
	"net/http"
	"time"
)

// SetLimits turns the rate limits on or off. They allow 20 writes in any minute
// to a group, 30 in any second overall, and about one a second to a chat,
// taken as 6 in any 5 seconds. See [Server.Writes] for what counts.
func (s *Server) SetLimits(on bool) {
	defer s.change()()
	s.limits.off = !on
}

// Floods returns how many writes the rate limits have refused. Those that a
// [Fault] refused are not counted.
func (s *Server) Floods() int {
	defer s.lock()()
	return s.limits.floods
}

type limits struct {
	off     bool
	floods  int
	overall writeTimes
	chats   map[int64]writeTimes
}

// reserve counts a write and returns 0, or else returns how long it must wait.
func (l *limits) reserve(chat int64) time.Duration {
	if l.off {
		return 0
	}
	wait := max(l.overall.wait(30, time.Second), l.chats[chat].wait(6, 5*time.Second))
	if chat < 0 {
		wait = max(wait, l.chats[chat].wait(20, time.Minute))
	}
	if wait > 0 {
		l.floods++
		return wait
	}
	if l.chats == nil {
		l.chats = map[int64]writeTimes{}
	}
	l.overall = append(l.overall, time.Now())
	l.chats[chat] = append(l.chats[chat], time.Now())
	return 0
}

// writeTimes holds when writes arrived, oldest first.
type writeTimes []time.Time

// wait returns how long until one more write would leave at most n within span.
func (h writeTimes) wait(n int, span time.Duration) time.Duration {
	if len(h) < n {
		return 0
	}
	return time.Until(h[len(h)-n].Add(span))
}

func flood(wait time.Duration) *reply {
	seconds := int((wait + time.Second - 1) / time.Second)
	r := refuse(http.StatusTooManyRequests, fmt.Sprintf("Too Many Requests: retry after %d", seconds))
	r.parameters = object{"retry_after": seconds}
	return r
}
