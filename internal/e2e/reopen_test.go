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
	return flakyTx{tx, f}, err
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

// serveOn runs "pager serve" in this process on a disk, and returns where its end is told.
func (s *site) serveOn(disk *flakyDisk) <-chan error {
	cfg, err := config.Load("", s.Environ)
	s.must(err)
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
	s.t.Cleanup(func() {
		stop()
		s.must(<-ended)
	})
	s.until("pager is ready", func() bool { return s.status(s.url+"/readyz") == http.StatusOK })
	s.hook = s.repo.AddHook(stageHook())
	return ended
}

// failSync has a sync fail under a new issue's webhook, and returns the webhook's status.
func (s *site) failSync(disk *flakyDisk, title string) int {
	disk.failNextWebhook.Store(true)
	s.repo.OpenIssue("visitor", title, "")
	deliveries := s.hook.Deliveries()
	return deliveries[len(deliveries)-1].Code
}

func (s *site) untilReopened(disk *flakyDisk) {
	s.until("pager has reopened its store", func() bool { return disk.opened.Load() == 2 && s.status(s.url+"/readyz") == http.StatusOK })
}

func TestAfterAFailedSyncPagerReopensItsStoreAndGoesOnFromWhatIsStored(t *testing.T) {
	t.Parallel()
	s, disk := newSite(t, onFile, unpolled), &flakyDisk{}
	s.serveOn(disk)
	if status := s.failSync(disk, "In doubt"); status != http.StatusServiceUnavailable {
		t.Errorf("the webhook in doubt got %d, want 503", status)
	}
	s.untilReopened(disk)

	s.repo.OpenIssue("visitor", "Afterwards", "")
	s.until("both issues have cards", func() bool { return len(s.cards("In doubt")) > 0 && len(s.cards("Afterwards")) > 0 })
	if cards, topics := len(s.cards()), len(s.telegram.Topics(stageChat)); cards != 2 || topics != 2 {
		t.Errorf("%d cards in %d topics, want 2 in 2", cards, topics)
	}
}

func TestPagerEndsWithAnErrorIfReopeningDoesNotHelp(t *testing.T) {
	t.Parallel()
	for want, trouble := range map[string]func(*site, *flakyDisk){
		"the disk is gone": func(s *site, disk *flakyDisk) {
			disk.gone.Store(true)
			s.failSync(disk, "First")
		},
		"failed again soon after it was reopened": func(s *site, disk *flakyDisk) {
			s.failSync(disk, "First")
			s.untilReopened(disk)
			s.failSync(disk, "Second")
		},
	} {
		t.Run(want, func(t *testing.T) {
			s, disk := newSite(t, onFile, unpolled), &flakyDisk{}
			ended := s.serveOn(disk)
			trouble(s, disk)
			s.until("pager ends", func() bool { return len(ended) > 0 })
			if err := <-ended; err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("pager ended with %v, want an error that says %q", err, want)
			}
		})
	}
}
