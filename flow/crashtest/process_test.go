package crashtest

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/records/store"
)

var errCrashed = errors.New("the process has crashed")

// A process is one lifetime of a program with an engine. It is also the backend of its
// store, so that it can simulate a crash by refusing every commit from some point on.
type process struct {
	store.Backend
	crashAt int64 // the number of the first commit to refuse, or 0 for none
	commits atomic.Int64

	db     *store.DB
	engine *flow.Engine
	stop   func() // stops the engine and closes the store
}

func newProcess(backend store.Backend, crashAt int64) *process {
	p := &process{Backend: backend, crashAt: crashAt}
	p.db = store.New(p)
	p.engine = flow.New(p.db, flow.Config{Logger: slog.New(slog.DiscardHandler)})
	return p
}

// startEngine calls Engine.Run in the background, and waits until the engine is idle.
func (p *process) startEngine(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	// Errors from Run and Close are expected, because nothing can be saved after a crash.
	var running sync.WaitGroup
	running.Go(func() { _ = p.engine.Run(ctx) })
	p.stop = func() {
		cancel()
		running.Wait()
		_ = p.db.Close()
	}
	synctest.Wait()
}

func (p *process) crashed() bool { return p.crashAt != 0 && p.commits.Load() >= p.crashAt }

func (p *process) Write() (store.Transaction, error) {
	tx, err := p.Backend.Write()
	return crashingTx{Transaction: tx, process: p}, err
}

type crashingTx struct {
	store.Transaction
	process *process
}

func (tx crashingTx) Commit(writes []store.Write) error {
	tx.process.commits.Add(1)
	if tx.process.crashed() {
		return errCrashed
	}
	return tx.Transaction.Commit(writes)
}
