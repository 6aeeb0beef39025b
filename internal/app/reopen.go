package app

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

// serveAlone runs pager on a file. What may be a wrong setting is an error before it listens.
func (n *Server) serveAlone(ctx context.Context) error {
	f := &filePager{node: n}
	if err := f.open(ctx); err != nil {
		return err
	}
	defer f.close()
	return n.serve(ctx, f.run)
}

// A filePager is a node's pager on pager.db, and the means to replace it.
type filePager struct {
	node  *Server
	pager *Pager
}

// open opens the file, and has a new pager on it answer the node's requests.
func (f *filePager) open(ctx context.Context) error {
	openFile := f.node.OpenFile
	if openFile == nil {
		openFile = store.OpenFile
	}
	file, err := openFile(storePath(f.node.Config))
	if err != nil {
		return advise(f.node.Config, err)
	}
	db, err := Migrate(file, f.node.Config, f.node.Log)
	if err != nil {
		return err
	}
	p, err := f.node.newPager(ctx, db, NewTransport())
	if err != nil {
		return errors.Join(err, db.Close())
	}
	f.pager = p
	f.node.handler.Store(new(p.Handler()))
	return nil
}

func (f *filePager) close() error { return f.pager.DB.Close() }

// run runs the pager until ctx ends, and replaces it after a failed sync.
func (f *filePager) run(ctx context.Context) error {
	var reopened time.Time
	for {
		err := f.node.runUntilBroken(ctx, f.pager)
		if !errors.Is(err, store.ErrMustReopen) || ctx.Err() != nil {
			return err
		}
		if time.Since(reopened) < reopenAgainAfter {
			return fmt.Errorf("%s failed again soon after it was reopened; check its disk: %w", storePath(f.node.Config), err)
		}
		f.node.Log.Error("The store is being reopened after a failed sync", "error", err)
		if err := f.reopen(ctx); err != nil {
			return fmt.Errorf("reopen %s after a failed sync; check its disk: %w", storePath(f.node.Config), err)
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
func (n *Server) runUntilBroken(ctx context.Context, p *Pager) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-p.DB.Broken():
			stop(p.DB.WriteError())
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
