package store

// internalPrefix begins the names of the store's own spaces. No table's name begins with
// it, and backups leave those spaces out.
const internalPrefix = "/"

// A Backend keeps named spaces of ordered keys. It knows nothing of tables, indexes or
// shared commits. A space exists once something is put in it.
//
// A space's name has no zero byte. The name and a key together are under 2,600 bytes.
// Package storetest holds the tests that a backend must pass.
type Backend interface {
	// Read begins a snapshot. Several may be open at once, also during a Write.
	Read() (Snapshot, error)
	// Write begins a transaction. The store opens one at a time.
	Write() (Transaction, error)
	// Close waits for open snapshots and releases the database.
	Close() error
}

// A Snapshot is the database as of one commit. One goroutine uses it at a time. The
// caller may keep and change the values that it returns.
type Snapshot interface {
	// Get returns the value of a key, or ErrNotFound.
	Get(space, key string) ([]byte, error)
	// Scan returns a cursor over a span. Several cursors may be in use at once. Most
	// are abandoned long before their end, so a cursor should not read far ahead.
	Scan(space string, span Span) Cursor
	// Spaces returns the sorted names of all spaces that have keys. It may also
	// include empty ones.
	Spaces() ([]string, error)
	// Release ends the snapshot and its cursors.
	Release()
}

// A Cursor returns the next key and value of its span at each call. After the last, it
// returns ErrNotFound.
type Cursor func() (key string, value []byte, err error)

// A Transaction reads the latest commit and then makes the next one. It gets all its
// writes in Commit, so its reads never have to see them.
type Transaction interface {
	Snapshot
	// Commit applies the writes atomically and durably. They are sorted by space and
	// key, and no key appears twice. The backend may keep the values. Release is still
	// called afterwards.
	//
	// Callers take an error to mean that nothing was applied. A backend that cannot be
	// sure of that must refuse every later Write. The file backend refuses them with
	// ErrMustReopen.
	Commit(writes []Write) error
}

// A Confirmer is a Transaction that reads from a cache. When there is nothing to commit,
// the store calls Confirm instead, which fails if another process may have written.
type Confirmer interface {
	Transaction
	Confirm() error
}

// A Write sets a key, or deletes it if Value is nil. The key need not exist.
type Write struct {
	Space, Key string
	Value      []byte
}
