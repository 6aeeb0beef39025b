package store

// internalPrefix begins the names of the store's own spaces, and of no table. Such
// spaces are in no backup.
const internalPrefix = "/"

// A Backend keeps named spaces of ordered keys. It knows nothing of tables,
// indexes or shared commits, and a space exists once something is put in it.
//
// A space's name has no zero byte, and with a key comes to under 2,600 bytes.
// Package storetest holds the tests that a backend must pass.
type Backend interface {
	// Read begins a snapshot. Several may be open, also beside a Write.
	Read() (Snapshot, error)
	// Write begins a transaction. The store opens one at a time.
	Write() (Transaction, error)
	// Close waits for open snapshots and releases the database.
	Close() error
}

// A Snapshot is the database as of one commit, for one goroutine at a time.
// The values it returns belong to the caller.
type Snapshot interface {
	// Get returns the value of a key, or ErrNotFound.
	Get(space, key string) ([]byte, error)
	// Scan walks a span. Several cursors may be in use at once, and most are
	// dropped long before their end.
	Scan(space string, span Span) Cursor
	// Spaces lists, in order, at least the spaces that have keys.
	Spaces() ([]string, error)
	// Release ends the snapshot and its cursors.
	Release()
}

// A Cursor returns the next pair of its span at each call, then ErrNotFound.
type Cursor func() (key string, value []byte, err error)

// A Transaction reads the latest commit and then makes the next one. It gets
// all its writes at the end, so it never has to read them back.
type Transaction interface {
	Snapshot
	// Commit applies the writes atomically and durably. They are sorted by space
	// and key, with no key twice. Release is still called afterwards.
	//
	// Callers take an error to mean that nothing was applied. A backend that
	// cannot be sure of that must refuse every later Write, as the one in a file
	// does with ErrMustReopen.
	Commit(writes []Write) error
}

// A Write sets a key, or deletes it if Value is nil. The key need not exist.
type Write struct {
	Space, Key string
	Value      []byte
}
