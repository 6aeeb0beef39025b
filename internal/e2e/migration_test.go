package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/records/store"
	"github.com/pager/pager/records/store/postgres"
)

func migrationBackups(t testing.TB, dir string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(dir, "format-1-*.backup"))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// hasFormat fails unless the site's store has the format.
func (s *site) hasFormat(want int) {
	s.t.Helper()
	cfg, err := config.LoadLocal("", s.Environ)
	s.must(err)
	var backend store.Backend
	if cfg.Database == "" {
		backend, err = store.OpenFile(filepath.Join(cfg.Data, "pager.db"))
	} else {
		backend, err = postgres.OpenReader(s.t.Context(), cfg.Database.Reveal())
	}
	s.must(err)
	db := store.New(backend)
	defer db.Close()
	got, err := db.Format()
	s.must(err)
	if got != want {
		s.t.Errorf("the store has format %d, want %d", got, want)
	}
}

// restoreReleased restores the release's backup by the command.
func (s *site) restoreReleased() {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "old.backup")
	s.must(os.WriteFile(file, releasedFile(s.t, "pager.backup"), 0o600))
	s.expect([]string{"restore", "--force", file}, 0, "Restored")
}

// keptTheReleasedStore fails unless the data folder has one backup, which is the release's own.
func (s *site) keptTheReleasedStore() {
	s.t.Helper()
	backups := migrationBackups(s.t, s.dir)
	if len(backups) != 1 {
		s.t.Fatalf("the backups from before the migration: %q, want one", backups)
	}
	s.isTheReleasedBackup(backups[0])
}

func (s *site) isTheReleasedBackup(path string) {
	s.t.Helper()
	got, err := os.ReadFile(path)
	s.must(err)
	if !bytes.Equal(got, releasedFile(s.t, "pager.backup")) {
		s.t.Errorf("%s is not the backup that the release wrote of the same store", path)
	}
}

func TestServeMigratesTheReleasedStoreAndDoesItsJob(t *testing.T) {
	s, old := newReleasedSite(t)
	p := s.serve()
	issue := old.app.OpenIssue("visitor", "After the upgrade", "")
	s.until("the new issue has a card", func() bool { return len(s.cards("After the upgrade")) == 1 })
	issue.Close("maintainer")
	confirm, _ := old.card("asks to close").Button(label(old.card("asks to close"), "Confirm"))
	s.telegram.PressData(s.person, old.card("asks to close"), confirm.Data)
	s.until("an old Confirm closes its issue", func() bool { return old.issues["asks to close"].State().Closed })
	p.kill()
	s.hasFormat(store.Format)
	s.keptTheReleasedStore()
}

func TestACommandMigratesAnOldStoreButBackupAndRestoreDoNot(t *testing.T) {
	t.Parallel()
	for name, backend := range map[string]func(testing.TB) string{"file": func(testing.TB) string { return onFile }, "PostgreSQL": onPostgres} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, backend(t))
			copied := filepath.Join(t.TempDir(), "copy.backup")
			s.restoreReleased()
			s.expect([]string{"backup", copied}, 0)
			s.isTheReleasedBackup(copied)
			s.hasFormat(store.FirstFormat)

			s.expect([]string{"items"}, 0, "Migrating the store", "About open issue.")
			s.hasFormat(store.Format)
			s.keptTheReleasedStore()

			s.expect([]string{"backup", copied}, 0)
			s.restoreReleased()
			s.hasFormat(store.FirstFormat)
			s.expect([]string{"restore", "--force", copied}, 0)
			s.hasFormat(store.Format)
		})
	}
}

func TestAnOldDatabaseIsLeftToItsLeaderAndMigratedAtTheTakeover(t *testing.T) {
	t.Parallel()
	database := onPostgres(t)
	s := newSite(t, database)
	s.restoreReleased()
	oldLeader, err := postgres.Open(t.Context(), database[len(onFile):])
	s.must(err)
	defer oldLeader.Close()

	s.launch()
	s.until("the standby is up", func() bool { return s.status(s.url+"/healthz") == 200 })
	s.expect([]string{"items"}, 1, "format 1", "upgrade the leader")
	s.expect([]string{"backup", filepath.Join(t.TempDir(), "copy.backup")}, 0)
	s.hasFormat(store.FirstFormat)

	s.must(oldLeader.Close())
	s.until("the standby leads", func() bool { return s.status(s.url+"/readyz") == 200 })
	s.hasFormat(store.Format)
	s.keptTheReleasedStore()
}

func TestTheBackupFromBeforeAMigrationIsKeptForAWeek(t *testing.T) {
	playReleased(t, copyReleasedStore, func(r *rig, _ released) {
		own := filepath.Join(r.dir, "format-1-mine.backup")
		r.must(store.SaveBackup(own, func(w io.Writer) error { return r.Pager.DB.Backup(w) }))
		r.must(os.Chtimes(own, time.Time{}, time.Now()))
		r.away(7*day - time.Minute)
		equal(r, "backups within the week", len(migrationBackups(t, r.dir)), 2)
		r.away(time.Minute)
		left := migrationBackups(t, r.dir)
		equal(r, "only the operator's own is left", len(left) == 1 && left[0] == own, true)
	}, onFile)
}

func TestAMigrationOnAFullDiskAsksForRoomAndWorksOnceThereIsSome(t *testing.T) {
	install := func(r *rig) {
		copyReleasedStore(r)
		disk := r.addDisk()
		disk.fill()
		r.says(fmt.Sprint(r.Start(r.t.Context())), "migrate the store from format 1", "no space left", "Make room in "+r.dir)
		disk.free()
	}
	playReleased(t, install, func(r *rig, old released) {
		equal(r, "an old item's card", r.record(old.item("open issue").ID).Card.ID, old.card("open issue").ID)
		equal(r, "backups", len(migrationBackups(t, r.dir)), 1)
	}, onFile)
}

func TestDamagedRecordsDoNotHoldUpAMigration(t *testing.T) {
	install := func(r *rig) {
		copyReleasedStore(r)
		for _, table := range []string{"items", "repos", "flow.runs", "flow.steps"} {
			rows := 0
			r.damage(table, func(string) bool {
				rows++
				return rows%3 == 0
			})
		}
	}
	playReleased(t, install, func(r *rig, old released) {
		old.app.OpenIssue("visitor", "After the upgrade", "")
		r.pass(time.Minute)
		r.card("After the upgrade")
		r.card("pager found damage")
	}, onFile)
}

func TestANewStoreHasThePresentFormatAndNoBackup(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		format, err := r.Pager.DB.Format()
		r.must(err)
		equal(r, "the format", format, store.Format)
		equal(r, "backups", len(migrationBackups(t, r.dir)), 0)
	})
}
