package show

import (
	"maps"
	"sync"
	"time"

	"github.com/pager/pager/item"
)

// rejectedCalls remembers the calls that have failed while rendering one item.
//
// A rejected call uses up the rate limit like any other, and a busy chat allows only one
// call after each wait. An item that began again after each wait would spend that call on
// the same rejection for ever. With this memory it goes straight to its fallback.
type rejectedCalls struct {
	errs    map[callKey]error
	created time.Time
}

func newRejectedCalls() rejectedCalls {
	return rejectedCalls{errs: map[callKey]error{}, created: time.Now()}
}

// A callKey identifies a call to Telegram, whatever the text of its message.
type callKey struct {
	kind      callKind
	chat      int64
	topic     int64
	message   int64 // the one to edit, delete or reply to
	fallbacks fallbacks
}

type callKind int

const (
	sendCall callKind = iota
	editCall
	deleteCall
	createTopicCall
	checkTopicCall
)

// try makes a call, unless it has been rejected already. Then it returns the same error.
func (r rejectedCalls) try(key callKey, call func() error) error {
	if err := r.errs[key]; err != nil {
		return err
	}
	err := call()
	if err != nil && !mustWait(err) {
		r.errs[key] = err
	}
	return err
}

// rejectionLifetime is how long rejected calls are kept for an item that has to wait.
const rejectionLifetime = 10 * time.Minute

// A rejectionCache keeps rejected calls from a render that has to wait until the item's next render.
type rejectionCache struct {
	mu     sync.Mutex
	byItem map[item.ID]rejectedCalls
}

func (c *rejectionCache) add(id item.ID, rejected rejectedCalls) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(rejected.errs) > 0 {
		c.byItem[id] = rejected
	}
}

// remove takes an item's rejected calls out of the cache. They are empty if it had none.
func (c *rejectionCache) remove(id item.ID) rejectedCalls {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.byItem, func(_ item.ID, r rejectedCalls) bool { return time.Since(r.created) > rejectionLifetime })
	rejected, found := c.byItem[id]
	if !found {
		return newRejectedCalls()
	}
	delete(c.byItem, id)
	return rejected
}
