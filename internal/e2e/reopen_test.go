package e2e

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records/store"
)

// A flakyDisk fails a commit as pager.db does when only the last sync fails: the
// commit is stored, its callers get an error, and the file takes no more writes.
type flakyDisk struct {
	failNextWebhook atomic.Bool
	gone            atomic.Bool
	opened          atomic.Int64
}

type flakyFile struct {
	store.Backend
	disk   *flakyDisk
	unsure error
}

type flakyTx struct {
	store.Transaction
	file *flakyFile
}

func (f *flakyFile) Write() (store.Transaction, error) {
	if f.unsure != nil {
		return nil, f.unsure
	}
	tx, err := f.Backend.Write()
	return flakyTx{Transaction: tx, file: f}, err
}

func (tx flakyTx) Commit(writes []store.Write) error {
	if err := tx.Transaction.Commit(writes); err != nil {
		return err
	}
	for _, w := range writes {
		if w.Space == "receipts" && tx.file.disk.failNextWebhook.Swap(false) {
			tx.file.unsure = fmt.Errorf("%w: input/output error", store.ErrMustReopen)
		}
	}
	return tx.file.unsure
}

// serveOn runs "pager serve" in this process on a disk, and returns a channel for its result.
func (r *processRig) serveOn(disk *flakyDisk) <-chan error {
	cfg, err := config.Load("", r.Environ)
	r.must(err)
	server := app.Server{Config: cfg, Log: slog.New(slog.DiscardHandler)}
	server.OpenFile = func(path string) (store.Backend, error) {
		if disk.gone.Load() {
			return nil, errors.New("the disk is gone")
		}
		disk.opened.Add(1)
		file, err := store.OpenFile(path)
		return &flakyFile{Backend: file, disk: disk}, err
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		ended <- server.Run(ctx)
	}()
	r.t.Cleanup(func() {
		stop()
		r.must(<-ended)
	})
	r.waitReady()
	r.hook = r.repo.AddHook(hookConfig())
	return ended
}

// failSync has a sync fail under a new issue's webhook, and returns the webhook's status.
func (r *processRig) failSync(disk *flakyDisk, title string) int {
	disk.failNextWebhook.Store(true)
	r.repo.OpenIssue("visitor", title, "")
	return lastDelivery(r.hook).Code
}

func (r *processRig) waitReopened(disk *flakyDisk) {
	r.waitUntil("pager has reopened its store", func() bool {
		return disk.opened.Load() == 2 && r.status(r.url+"/readyz") == http.StatusOK
	})
}

func TestAfterAFailedSyncPagerReopensItsStoreAndGoesOnFromWhatIsStored(t *testing.T) {
	t.Parallel()
	r, disk := newProcessRig(t, onFile, pollingOff), &flakyDisk{}
	r.serveOn(disk)
	if status := r.failSync(disk, "In doubt"); status != http.StatusServiceUnavailable {
		t.Errorf("the webhook in doubt got %d, want 503", status)
	}
	r.waitReopened(disk)

	r.repo.OpenIssue("visitor", "Afterwards", "")
	r.waitUntil("both issues have cards", func() bool { return len(r.cards("In doubt")) > 0 && len(r.cards("Afterwards")) > 0 })
	if cards, topics := len(r.cards()), len(r.telegram.Topics(mainChat)); cards != 2 || topics != 2 {
		t.Errorf("%d cards in %d topics, want 2 in 2", cards, topics)
	}
}

func TestPagerEndsWithAnErrorIfReopeningDoesNotHelp(t *testing.T) {
	t.Parallel()
	for want, trouble := range map[string]func(*processRig, *flakyDisk){
		"the disk is gone": func(r *processRig, disk *flakyDisk) {
			disk.gone.Store(true)
			r.failSync(disk, "First")
		},
		"failed again soon after it was reopened": func(r *processRig, disk *flakyDisk) {
			r.failSync(disk, "First")
			r.waitReopened(disk)
			r.failSync(disk, "Second")
		},
	} {
		t.Run(want, func(t *testing.T) {
			r, disk := newProcessRig(t, onFile, pollingOff), &flakyDisk{}
			ended := r.serveOn(disk)
			trouble(r, disk)
			r.waitUntil("pager ends", func() bool { return len(ended) > 0 })
			if err := <-ended; err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("pager ended with %v, want an error that says %q", err, want)
			}
		})
	}
}
