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

// wantFormat fails unless the store has the format.
func (r *processRig) wantFormat(want int) {
	r.t.Helper()
	cfg, err := config.LoadLocal("", r.Environ)
	r.must(err)
	var backend store.Backend
	if cfg.Database == "" {
		backend, err = store.OpenFile(filepath.Join(cfg.Data, "pager.db"))
	} else {
		backend, err = postgres.OpenReader(r.t.Context(), cfg.Database.Reveal())
	}
	r.must(err)
	db := store.New(backend)
	defer db.Close()
	got, err := db.Format()
	r.must(err)
	if got != want {
		r.t.Errorf("the store has format %d, want %d", got, want)
	}
}

// restoreReleased restores the release's backup by the command.
func (r *processRig) restoreReleased() {
	r.t.Helper()
	file := filepath.Join(r.t.TempDir(), "old.backup")
	r.must(os.WriteFile(file, releasedFile(r.t, "pager.backup"), 0o600))
	r.wantRun([]string{"restore", "--force", file}, 0, "Restored")
}

// wantMigrationBackup fails unless the data folder has one backup, which is the release's own.
func (r *processRig) wantMigrationBackup() {
	r.t.Helper()
	backups := migrationBackups(r.t, r.dir)
	if len(backups) != 1 {
		r.t.Fatalf("the backups from before the migration: %q, want one", backups)
	}
	r.wantReleasedBackup(backups[0])
}

func (r *processRig) wantReleasedBackup(path string) {
	r.t.Helper()
	got, err := os.ReadFile(path)
	r.must(err)
	if !bytes.Equal(got, releasedFile(r.t, "pager.backup")) {
		r.t.Errorf("%s is not the backup that the release wrote of the same store", path)
	}
}

func TestServeMigratesTheReleasedStoreAndDoesItsJob(t *testing.T) {
	r, old := newReleasedProcessRig(t)
	p := r.serve()
	issue := old.app.OpenIssue("visitor", "After the upgrade", "")
	r.waitUntil("the new issue has a card", func() bool { return len(r.cards("After the upgrade")) == 1 })
	issue.Close("maintainer")
	confirm, _ := old.card("asks to close").Button(label(old.card("asks to close"), "Confirm"))
	r.telegram.PressData(r.person, old.card("asks to close"), confirm.Data)
	r.waitUntil("an old Confirm closes its issue", func() bool { return old.issues["asks to close"].State().Closed })
	p.kill()
	r.wantFormat(store.Format)
	r.wantMigrationBackup()
}

func TestACommandMigratesAnOldStoreButBackupAndRestoreDoNot(t *testing.T) {
	t.Parallel()
	for name, backend := range map[string]func(testing.TB) string{
		"file": func(testing.TB) string { return onFile }, "PostgreSQL": onPostgres,
	} {
		t.Run(name, func(t *testing.T) {
			r := newProcessRig(t, backend(t))
			copied := filepath.Join(t.TempDir(), "copy.backup")
			r.restoreReleased()
			r.wantRun([]string{"backup", copied}, 0)
			r.wantReleasedBackup(copied)
			r.wantFormat(store.FirstFormat)

			r.wantRun([]string{"items"}, 0, "Migrating the store", "About open issue.")
			r.wantFormat(store.Format)
			r.wantMigrationBackup()

			r.wantRun([]string{"backup", copied}, 0)
			r.restoreReleased()
			r.wantFormat(store.FirstFormat)
			r.wantRun([]string{"restore", "--force", copied}, 0)
			r.wantFormat(store.Format)
		})
	}
}

func TestAnOldDatabaseIsLeftToItsLeaderAndMigratedAtTheTakeover(t *testing.T) {
	t.Parallel()
	database := onPostgres(t)
	r := newProcessRig(t, database)
	r.restoreReleased()
	oldLeader, err := postgres.Open(t.Context(), database[len(onFile):])
	r.must(err)
	defer oldLeader.Close()

	r.launch()
	r.waitUntil("the standby is up", func() bool { return r.status(r.url+"/healthz") == 200 })
	r.wantRun([]string{"items"}, 1, "format 1", "upgrade the leader")
	r.wantRun([]string{"backup", filepath.Join(t.TempDir(), "copy.backup")}, 0)
	r.wantFormat(store.FirstFormat)

	r.must(oldLeader.Close())
	r.waitUntil("the standby leads", func() bool { return r.status(r.url+"/readyz") == 200 })
	r.wantFormat(store.Format)
	r.wantMigrationBackup()
}

func TestTheBackupFromBeforeAMigrationIsKeptForAWeek(t *testing.T) {
	withReleasedData(t, copyReleasedStore, func(r *rig, _ released) {
		own := filepath.Join(r.dir, "format-1-mine.backup")
		r.must(store.SaveBackup(own, func(w io.Writer) error { return r.Pager.DB.Backup(w) }))
		r.must(os.Chtimes(own, time.Time{}, time.Now()))
		r.restartAfter(7*day - time.Minute)
		wantEqual(r, "backups within the week", len(migrationBackups(t, r.dir)), 2)
		r.restartAfter(time.Minute)
		left := migrationBackups(t, r.dir)
		wantEqual(r, "only the operator's own is left", len(left) == 1 && left[0] == own, true)
	}, onFile)
}

func TestAMigrationOnAFullDiskAsksForRoomAndWorksOnceThereIsSome(t *testing.T) {
	install := func(r *rig) {
		copyReleasedStore(r)
		disk := r.addDisk()
		disk.fill()
		r.wantText(fmt.Sprint(r.Start(r.t.Context())), "migrate the store from format 1", "no space left", "Make room in "+r.dir)
		disk.free()
	}
	withReleasedData(t, install, func(r *rig, old released) {
		wantEqual(r, "an old item's card", r.record(old.item("open issue").ID).Card.ID, old.card("open issue").ID)
		wantEqual(r, "backups", len(migrationBackups(t, r.dir)), 1)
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
	withReleasedData(t, install, func(r *rig, old released) {
		old.app.OpenIssue("visitor", "After the upgrade", "")
		r.advance(time.Minute)
		r.card("After the upgrade")
		r.card("pager found damage")
	}, onFile)
}

func TestANewStoreHasThePresentFormatAndNoBackup(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		format, err := r.Pager.DB.Format()
		r.must(err)
		wantEqual(r, "the format", format, store.Format)
		wantEqual(r, "backups", len(migrationBackups(t, r.dir)), 0)
	})
}
