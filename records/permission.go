package records

import (
	"iter"
	"math"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// GitHub's messages call a private member of an organisation an outsider. This file keeps
// GitHub's answers about who has write access, and the questions that are still to be
// asked. All logins are in lower case.

// keptPermissions is how long an answer is trusted, and how long a question may wait.
const keptPermissions = 24 * time.Hour

// A Permission is GitHub's answer about one login in one repository.
type Permission struct {
	CanWrite bool      `json:"can_write,omitempty"`
	Expires  time.Time `json:"expires"`
}

// A PermissionQuery says that an item waits for a [Permission].
type PermissionQuery struct {
	Repo     int64     `json:"repo"`
	Login    string    `json:"login"`
	Item     item.ID   `json:"item"`
	Added    time.Time `json:"added"`
	Failures int       `json:"failures,omitempty"`
}

func permissionKey(repo int64, login string) string { return store.IntKey(repo) + login + " " }

func (q PermissionQuery) key() string { return permissionKey(q.Repo, q.Login) + string(q.Item) }

var (
	permissionsByExpiry = store.NewIndex("expiry", func(p Permission) (string, bool) { return store.TimeKey(p.Expires), true })
	permissions         = store.NewTable("permissions", permissionsByExpiry)

	queriesByAge = store.NewIndex("age", func(q PermissionQuery) (string, bool) { return store.TimeKey(q.Added), true })
	// The newest query goes first, since its card may not have been sent yet. One that has
	// failed goes behind all that have not.
	queriesInOrder = store.NewIndex("order", func(q PermissionQuery) (string, bool) {
		return store.IntKey(int64(q.Failures)) + store.IntKey(math.MaxInt64-q.Added.UnixNano()), true
	})
	permissionQueries = store.NewTable("permission queries", queriesByAge, queriesInOrder)
)

func expiredPermissions(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
	return permissionsByExpiry.Range(tx, before(now))
}

func expiredQueries(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
	return queriesByAge.Range(tx, before(now.Add(-keptPermissions)))
}

// Permission returns GitHub's answer about a login, and whether there is one that has not expired.
func (r *Records) Permission(tx *store.Tx, repo int64, login string) (p Permission, known bool, err error) {
	p, err = Lookup(r, tx, permissions, permissionKey(repo, login))
	if err != nil || !p.Expires.After(time.Now()) {
		return Permission{}, false, err
	}
	return p, true, nil
}

// SetPermission stores GitHub's answer about a login. It deletes the queries that waited
// for it, and returns them.
func (r *Records) SetPermission(tx *store.Tx, repo int64, login string, canWrite bool) ([]PermissionQuery, error) {
	key := permissionKey(repo, login)
	p := Permission{CanWrite: canWrite, Expires: time.Now().UTC().Add(keptPermissions)}
	answered, err := values(r, permissionQueries.Range(tx, store.Prefix(key)), All)
	if err != nil {
		return nil, err
	}
	for _, q := range answered {
		if err := permissionQueries.Delete(tx, q.key()); err != nil {
			return nil, err
		}
	}
	return answered, permissions.Put(tx, key, p)
}

// AddPermissionQuery stores a query, and reports whether its item was not yet waiting for that answer.
func (r *Records) AddPermissionQuery(tx *store.Tx, q PermissionQuery) (isNew bool, err error) {
	stored, err := Lookup(r, tx, permissionQueries, q.key())
	if err != nil || stored.Item != "" {
		return false, err
	}
	tx.AfterCommit(r.notifyQuery)
	return true, permissionQueries.Put(tx, q.key(), q)
}

// QueryAdded delivers after a commit that stored a new query. Several such commits may
// deliver only once.
func (r *Records) QueryAdded() <-chan struct{} { return r.queryAdded }

func (r *Records) notifyQuery() {
	select {
	case r.queryAdded <- struct{}{}:
	default:
	}
}

// PostponePermissionQuery puts a query that has failed behind the others.
func (r *Records) PostponePermissionQuery(tx *store.Tx, q PermissionQuery) error {
	q.Failures++
	return permissionQueries.Put(tx, q.key(), q)
}

// NextPermissionQuery returns the query to ask next. Its Item is "" if there is none.
func (r *Records) NextPermissionQuery(tx *store.Tx) (PermissionQuery, error) {
	for entry, err := range queriesInOrder.Range(tx, store.Span{}) {
		if err != nil {
			return PermissionQuery{}, err
		}
		q, err := Lookup(r, tx, permissionQueries, entry.Key)
		if err != nil || q.Item != "" { // a damaged row is left for the sweep
			return q, err
		}
	}
	return PermissionQuery{}, nil
}
