package store_test

import (
	"context"
	"errors"
	"testing"

	"github.com/pager/pager/records/store"
)

func TestCloseLetsTheLeaderFinishItsWrites(t *testing.T) {
	path := tempPath(t)
	db := open(t, path)
	leads, ended := make(chan struct{}), make(chan error)
	go func() {
		ended <- db.Lead(t.Context(), func(ctx context.Context) error {
			close(leads)
			<-ctx.Done()
			return put(db, "last", "x")
		})
	}()
	<-leads
	noError(t, db.Close())
	if err := <-ended; !errors.Is(err, store.ErrClosed) {
		t.Errorf("Lead = %v, want ErrClosed", err)
	}
	wantKeys(t, open(t, path), "last")
}
