package records

import (
	"log/slog"
	"sync"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// Records is pager's tables in a database, which it may share with others. It is safe
// for concurrent use.
type Records struct {
	db  *store.DB
	log *slog.Logger

	pendingAdded chan struct{}
	queryAdded   chan struct{}
	titleGone    chan struct{}
	onWake       func()
	escalator    Escalator // may be nil
	holds        holds

	mu      sync.Mutex      // guards damaged
	damaged map[string]bool // the damaged rows that have been logged
}

// New returns the records in db.
func New(db *store.DB, log *slog.Logger) *Records {
	return &Records{
		db:           db,
		log:          log,
		pendingAdded: make(chan struct{}, 1),
		queryAdded:   make(chan struct{}, 1),
		titleGone:    make(chan struct{}, 1),
		onWake:       func() {},
		holds:        holds{byItem: map[item.ID]map[Awaited]*time.Timer{}},
		damaged:      map[string]bool{},
	}
}

// Update runs fn in a write, and returns once that is on disk. See [store.DB.Update].
func (r *Records) Update(fn func(*store.Tx) error) error { return r.db.Update(fn) }

// View runs fn on a snapshot. See [store.DB.View].
func (r *Records) View(fn func(*store.Tx) error) error { return r.db.View(fn) }

// CheckWritable returns an error if a write would fail now, as on a full disk.
func (r *Records) CheckWritable() error { return r.db.CheckWritable() }
