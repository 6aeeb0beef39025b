package app

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/intake"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// AddPracticeCard stores a practice item while pager is stopped. Its card is sent when
// pager starts, since until then nothing would answer its buttons.
func AddPracticeCard(ctx context.Context, cfg *config.Config, log *slog.Logger) error {
	if err := cfg.PrepareData(); err != nil {
		return err
	}
	db, err := openStore(ctx, cfg)
	if err != nil {
		return err
	}
	in := &intake.Intake{Records: records.New(db, log), Policy: func() item.Policy { return policyOf(cfg, "") }}
	practice := item.Practice{At: time.Now().UTC()}
	err = db.Update(func(tx *store.Tx) error { return in.Apply(tx, item.SourcePractice, practice.Signal()) })
	return errors.Join(err, db.Close())
}
