// Package records is what pager remembers. It keeps these tables:
//
//	items       item id          -> Record: the item, its card, and what is owed
//	unsettled   repository, item -> nothing: the item waits on something there
//	topics      chat, owner      -> Topic
//	chats       a chat's old id  -> its id since it became a supergroup
//	repos       repository id    -> Repo
//	repo names  lower-case name  -> repository id, for past names too
//	hooks       hook id          -> Hook
//	receipts    what arrived     -> when it was stored
//	audit       time, item id    -> Entry
//	values      name             -> text
//
// Records say what should be in the chat. An item that is ahead of its card, or
// will change at a known time, is in an index, which is all the queue there is.
//
// Methods that take a [store.Tx] are part of the caller's transaction. The
// others make their own, and must not be called inside one.
package records

import (
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"sync"

	"github.com/pager/pager/records/store"
)

// Records is pager's tables in a database, which it may share with others.
type Records struct {
	db  *store.DB
	log *slog.Logger

	pendingAdded chan struct{}
	onWake       func()

	mu      sync.Mutex
	damaged map[string]bool
}

// New returns the records in db.
func New(db *store.DB, log *slog.Logger) *Records {
	return &Records{db: db, log: log, pendingAdded: make(chan struct{}, 1), onWake: func() {}, damaged: map[string]bool{}}
}

// Update runs fn in a write, and returns once that is on disk. See [store.DB.Update].
func (r *Records) Update(fn func(*store.Tx) error) error { return r.db.Update(fn) }

// View runs fn on a snapshot. See [store.DB.View].
func (r *Records) View(fn func(*store.Tx) error) error { return r.db.View(fn) }

// CheckWritable returns an error if a write would fail now, as on a full disk.
func (r *Records) CheckWritable() error { return r.db.CheckWritable() }

// OnWake has fn called after each commit that sets an item's wake time. Call it
// before anything is written.
func (r *Records) OnWake(fn func()) { r.onWake = fn }

// NotifyWake calls what was given to [Records.OnWake], for a wake time kept elsewhere.
func (r *Records) NotifyWake() { r.onWake() }

// DamagedCount counts the unreadable records that this process has come across.
func (r *Records) DamagedCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.damaged)
}

// isDamage reports whether err is one damaged record, and if so takes note of it.
func (r *Records) isDamage(err error) bool {
	damage, ok := errors.AsType[*store.DamagedError](err)
	if !ok {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if name := fmt.Sprintf("%s %q", damage.Table, damage.Key); !r.damaged[name] && len(r.damaged) < 10_000 {
		r.damaged[name] = true
		r.log.Error("A record is damaged", "record", name, "error", damage.Err)
	}
	return true
}

// Lookup returns the zero value for a row that is missing or damaged. It is for
// the tables whose rows can be learned again.
func Lookup[V any](r *Records, tx *store.Tx, table *store.Table[V], key string) (V, error) {
	v, err := table.Get(tx, key)
	if errors.Is(err, store.ErrNotFound) || r.isDamage(err) {
		var zero V
		return zero, nil
	}
	return v, err
}

// Read returns what fn makes of a snapshot of the records.
func Read[V any](r *Records, fn func(*store.Tx) (V, error)) (v V, err error) {
	err = r.View(func(tx *store.Tx) error {
		v, err = fn(tx)
		return err
	})
	return v, err
}

// values collects up to limit rows, passing over damaged ones.
func values[V any](r *Records, rows iter.Seq2[store.Row[V], error], limit int) (all []V, err error) {
	for row, err := range rows {
		switch {
		case r.isDamage(err):
		case err != nil || len(all) == limit:
			return all, err
		default:
			all = append(all, row.Value)
		}
	}
	return all, nil
}

// All is the limit that means none.
const All = -1

// Keys collects the keys of up to limit entries of an index.
func Keys[K ~string](entries iter.Seq2[store.Entry, error], limit int) (all []K, err error) {
	for entry, err := range entries {
		if err != nil || len(all) == limit {
			return all, err
		}
		all = append(all, K(entry.Key))
	}
	return all, nil
}

var named = store.NewTable[string]("values")

// Value returns a named value, or "".
func (r *Records) Value(tx *store.Tx, name string) (string, error) { return Lookup(r, tx, named, name) }

// SetValue stores a named value.
func (r *Records) SetValue(tx *store.Tx, name, value string) error { return named.Put(tx, name, value) }
