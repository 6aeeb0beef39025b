package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/pager/pager/records/store"
)

// reopenAgainAfter is how long a reopened file must last to be reopened once more. A
// disk that fails more often is for the supervisor and the operator to hear of.
const reopenAgainAfter = time.Minute

// A fileOpener opens pager.db.
type fileOpener func() (store.Backend, error)

// serveAlone runs pager on a file. What may be a wrong setting is an error before it listens.
func (n *node) serveAlone(open fileOpener) error {
	f := &filePager{node: n, openFile: open}
	if err := f.open(n.in.ctx); err != nil {
		return err
	}
	defer f.close()
	return n.serve(f.run)
}

// A filePager is a node's pager on pager.db, and the means to replace it.
type filePager struct {
	node     *node
	openFile fileOpener
	pager    *pager
}

// open opens the file, and has a new pager on it answer the node's requests.
func (f *filePager) open(ctx context.Context) error {
	file, err := f.openFile()
	if err != nil {
		return err
	}
	db, err := migrated(file, f.node.cfg, f.node.log)
	if err != nil {
		return err
	}
	p, err := f.node.newPager(ctx, db, outbound())
	if err != nil {
		return errors.Join(err, db.Close())
	}
	f.pager = p
	f.node.handler.Store(new(p.handler()))
	return nil
}

func (f *filePager) close() error { return f.pager.db.Close() }

// run runs the pager until ctx ends, and replaces it after a failed sync.
func (f *filePager) run(ctx context.Context) error {
	var reopened time.Time
	for {
		err := f.node.runUntilBroken(ctx, f.pager)
		if !errors.Is(err, store.ErrMustReopen) || ctx.Err() != nil {
			return err
		}
		if time.Since(reopened) < reopenAgainAfter {
			return fmt.Errorf("%s failed again soon after it was reopened; check its disk: %w", storePath(f.node.cfg), err)
		}
		f.node.log.Error("The store is being reopened after a failed sync", "error", err)
		if err := f.reopen(ctx); err != nil {
			return fmt.Errorf("reopen %s after a failed sync; check its disk: %w", storePath(f.node.cfg), err)
		}
		reopened = time.Now()
	}
}

// reopen builds every part anew, since the commit in doubt may be stored while the
// old parts have undone it in memory.
func (f *filePager) reopen(ctx context.Context) error {
	var reopening http.Handler = http.HandlerFunc(answerWhileReopening)
	f.node.handler.Store(&reopening)
	if err := f.close(); err != nil {
		return err
	}
	return f.open(ctx)
}

// runUntilBroken runs p until ctx ends, or until its store must be reopened.
func (n *node) runUntilBroken(ctx context.Context, p *pager) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-p.db.Broken():
			stop(p.db.WriteError())
		case <-ctx.Done():
		}
	}()
	err := n.run(ctx, p)
	if cause := context.Cause(ctx); errors.Is(cause, store.ErrMustReopen) {
		return cause
	}
	return err
}

func answerWhileReopening(w http.ResponseWriter, r *http.Request) {
	answerUnavailable(w, r, "the store is being reopened after a failed sync")
}
