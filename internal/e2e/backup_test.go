package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestBackupUnderLoadRestoresWhole(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, chosenBackend(t))
	file := filepath.Join(t.TempDir(), "backup")
	p := r.serve()
	opened, stop := r.flood()
	r.waitUntil("there is load", func() bool { return len(r.cards()) > 20 })
	before := opened.Load()
	r.wantRun([]string{"backup", file}, exitOK, file)
	stop()
	if status := r.status(r.url + "/api/backup"); status != http.StatusUnauthorized {
		t.Errorf("a backup without the token got %d", status)
	}
	p.kill()

	r.Environ = append(r.Environ, "PAGER_DATA="+t.TempDir(), chosenBackend(t))
	r.wantRun([]string{"restore", file}, exitOK, "Restored")
	titles := r.openTitles()
	for i := range max(before, int64(len(titles))) {
		if !slices.Contains(titles, floodTitle(i)) {
			t.Errorf("issue %d is missing from the %d restored; %d were acknowledged before", i, len(titles), before)
		}
	}
	r.serve()
	r.pressIgnore(floodTitle(0))
}

func TestRestoreRefusesABadFileAndOverwritesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t, onFile)
	file, cut, db := filepath.Join(r.home, "backup"), filepath.Join(r.home, "cut"), filepath.Join(r.dir, "pager.db")
	r.wantRun([]string{"backup", file}, exitFailure, "pager has not run yet")
	p := r.serve()
	r.repo.OpenIssue("visitor", "Older", "")
	r.wantRun([]string{"backup", file}, exitOK)
	r.repo.OpenIssue("visitor", "Newer", "")
	r.wantRun([]string{"restore", "--force", file}, exitFailure, "another pager is already using", "stop it first")
	p.kill()

	whole, err := os.ReadFile(file)
	r.must(err)
	r.must(os.WriteFile(cut, whole[:len(whole)/2], 0o600))
	r.wantRun([]string{"restore", "--force", cut}, exitFailure, "cut short", "Nothing was changed")
	r.wantRun([]string{"restore", file}, exitFailure, "already has records", "--force")
	r.wantRun([]string{"backup", db}, exitFailure, "not a backup")
	r.wantRun(args("items"), exitOK, "Older", "Newer")

	r.must(os.WriteFile(db, bytes.Repeat([]byte("noise"), 10_000), 0o600))
	r.wantRun([]string{"restore", file}, exitFailure, "damaged", "--force")
	r.wantRun([]string{"restore", "--force", file}, exitOK)
	if titles := r.openTitles(); !slices.Equal(titles, []string{"Older"}) {
		t.Errorf("restored %q", titles)
	}
	for _, command := range []string{"backup", "restore"} {
		r.wantRun(args(command+" --help"), exitOK, "Example:", "pager "+command)
	}
}

func TestArgumentThatNamesNoFileOrRunIsExplained(t *testing.T) {
	t.Parallel()
	r := newProcessRig(t)
	r.serve()
	for _, name := range []string{"", "-"} {
		r.wantRun([]string{"backup", name}, exitUsage, "name of a file")
	}
	for _, id := range []string{"", " ", ".", ".."} {
		r.wantRun([]string{"runs", "stop", id}, exitUsage, "not a run's id")
	}

	file := filepath.Join(r.home, "backup")
	r.wantRun([]string{"backup", file}, exitOK)
	whole, err := os.ReadFile(file)
	r.must(err)
	piped := r.command("restore", "/dev/stdin")
	piped.Stdin = bytes.NewReader(whole)
	out, code := r.finish(piped)
	refused := code == exitFailure && strings.Contains(out, "not a pipe")
	if runtime.GOOS != "windows" && !refused {
		t.Errorf("restoring from a pipe exited with %d:\n%s", code, out)
	}
}

func TestBackupMovesAnInstallationToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	database := onPostgres(t)
	r := newProcessRig(t, onFile)
	file := filepath.Join(r.home, "backup")
	p := r.serve()
	for i, backend := range []string{database, onFile} {
		title := floodTitle(int64(i))
		r.repo.OpenIssue("visitor", title, "")
		r.waitRecorded(title)
		p.kill()
		r.wantRun([]string{"backup", file}, exitOK)
		r.Environ = append(r.Environ, "PAGER_DATA="+t.TempDir(), backend)
		r.wantRun([]string{"restore", file}, exitOK)
		r.wantRun([]string{"restore", file}, exitFailure, "already has records")
		p = r.serve()
		r.pressIgnore(title)
	}
	r.wantRun(args("audit"), exitOK, "issues/1", "issues/2")
}
