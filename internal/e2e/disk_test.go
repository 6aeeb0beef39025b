package e2e

import (
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/pager/pager/records/store"
)

// A testDisk can be filled and freed. While it is full, every commit fails with ENOSPC.
type testDisk struct{ full atomic.Bool }

func (d *testDisk) fill() { d.full.Store(true) }
func (d *testDisk) free() { d.full.Store(false) }

// addDisk puts pager's store on a test disk, and restarts pager if it is running.
func (r *rig) addDisk() *testDisk {
	disk := &testDisk{}
	r.WrapStore = func(backend store.Backend) store.Backend { return diskBackend{backend, disk} }
	r.t.Cleanup(disk.free) // so that pager can stop cleanly
	if r.Pager != nil {
		r.away(0)
	}
	return disk
}

type diskBackend struct {
	store.Backend
	disk *testDisk
}

func (b diskBackend) Write() (store.Transaction, error) {
	tx, err := b.Backend.Write()
	return diskTransaction{tx, b.disk}, err
}

type diskTransaction struct {
	store.Transaction
	disk *testDisk
}

func (tx diskTransaction) Commit(writes []store.Write) error {
	if tx.disk.full.Load() {
		return syscall.ENOSPC
	}
	return tx.Transaction.Commit(writes)
}

func TestAWebhookThatAFullDiskRefusedGetsItsCardOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		disk := r.addDisk()
		disk.fill()
		r.repo.OpenIssue("visitor", "No room", "")
		r.noCard("No room")
		deliveries := r.hook.Deliveries()
		equal(r, "the webhook's status", deliveries[len(deliveries)-1].Code, http.StatusServiceUnavailable)

		disk.free()
		r.pass(time.Hour)
		r.card("No room")
	}, unpolled)
}
