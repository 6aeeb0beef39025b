package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pager/pager/internal/web"
)

// flood opens issues one after another, until stop is called.
func (s *site) flood() (opened *atomic.Int64, stop func()) {
	var (
		over   atomic.Bool
		opener sync.WaitGroup
	)
	opened = new(atomic.Int64)
	opener.Go(func() {
		for !over.Load() {
			s.repo.OpenIssue("visitor", numbered(opened.Load()), "")
			opened.Add(1)
			time.Sleep(5 * time.Millisecond)
		}
	})
	stop = func() {
		over.Store(true)
		opener.Wait()
	}
	s.t.Cleanup(stop)
	return opened, stop
}

func numbered(i int64) string { return fmt.Sprint("Number ", i, ".") }

// titles are those of the open items.
func (s *site) titles() (titles []string) {
	s.t.Helper()
	var items []web.Item
	s.must(json.Unmarshal([]byte(s.expect(args("items --json"), exitOK)), &items))
	for _, it := range items {
		titles = append(titles, it.Title)
	}
	return titles
}

// pressIgnore presses the button on the one card that holds a text, and waits for its effect.
func (s *site) pressIgnore(text string) {
	s.t.Helper()
	card := s.cards(text)[0]
	_, err := s.telegram.Press(s.person, card, label(card, "Ignore"))
	s.must(err)
	s.until("the press is acted on", func() bool { return label(s.telegram.Message(card.Chat, card.ID), "Undo") != "Undo" })
}

func TestBackupUnderLoadRestoresWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t, chosenBackend(t))
	file := filepath.Join(t.TempDir(), "backup")
	p := s.serve()
	opened, stop := s.flood()
	s.until("there is load", func() bool { return len(s.cards()) > 20 })
	before := opened.Load()
	s.expect([]string{"backup", file}, exitOK, file)
	stop()
	if status := s.status(s.url + "/api/backup"); status != http.StatusUnauthorized {
		t.Errorf("a backup without the token got %d", status)
	}
	p.kill()

	s.Environ = append(s.Environ, "PAGER_DATA="+t.TempDir(), chosenBackend(t))
	s.expect([]string{"restore", file}, exitOK, "Restored")
	titles := s.titles()
	for i := range max(before, int64(len(titles))) {
		if !slices.Contains(titles, numbered(i)) {
			t.Errorf("issue %d is missing from the %d restored; %d were acknowledged before", i, len(titles), before)
		}
	}
	s.serve()
	s.pressIgnore(numbered(0))
}

func TestRestoreRefusesABadFileAndOverwritesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := newSite(t, onFile)
	file, cut, db := filepath.Join(s.home, "backup"), filepath.Join(s.home, "cut"), filepath.Join(s.dir, "pager.db")
	s.expect([]string{"backup", file}, exitFailure, "pager has not run yet")
	p := s.serve()
	s.repo.OpenIssue("visitor", "Older", "")
	s.expect([]string{"backup", file}, exitOK)
	s.repo.OpenIssue("visitor", "Newer", "")
	s.expect([]string{"restore", "--force", file}, exitFailure, "another pager is already using", "stop it first")
	p.kill()

	whole, err := os.ReadFile(file)
	s.must(err)
	s.must(os.WriteFile(cut, whole[:len(whole)/2], 0o600))
	s.expect([]string{"restore", "--force", cut}, exitFailure, "cut short", "Nothing was changed")
	s.expect([]string{"restore", file}, exitFailure, "already has records", "--force")
	s.expect([]string{"backup", db}, exitFailure, "not a backup")
	s.expect(args("items"), exitOK, "Older", "Newer")

	s.must(os.WriteFile(db, bytes.Repeat([]byte("noise"), 10_000), 0o600))
	s.expect([]string{"restore", file}, exitFailure, "damaged", "--force")
	s.expect([]string{"restore", "--force", file}, exitOK)
	if titles := s.titles(); !slices.Equal(titles, []string{"Older"}) {
		t.Errorf("restored %q", titles)
	}
	for _, command := range []string{"backup", "restore"} {
		s.expect(args(command+" --help"), exitOK, "Example:", "pager "+command)
	}
}

func TestArgumentThatNamesNoFileOrRunIsExplained(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.serve()
	for _, name := range []string{"", "-"} {
		s.expect([]string{"backup", name}, exitUsage, "name of a file")
	}
	for _, id := range []string{"", " ", ".", ".."} {
		s.expect([]string{"runs", "stop", id}, exitUsage, "not a run's id")
	}

	file := filepath.Join(s.home, "backup")
	s.expect([]string{"backup", file}, exitOK)
	whole, err := os.ReadFile(file)
	s.must(err)
	piped := s.command("restore", "/dev/stdin")
	piped.Stdin = bytes.NewReader(whole)
	if out, code := s.finish(piped); runtime.GOOS != "windows" && (code != exitFailure || !strings.Contains(out, "not a pipe")) {
		t.Errorf("restoring from a pipe exited with %d:\n%s", code, out)
	}
}

func TestBackupMovesAnInstallationToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	database := onPostgres(t)
	s := newSite(t, onFile)
	file := filepath.Join(s.home, "backup")
	p := s.serve()
	for i, backend := range []string{database, onFile} {
		title := numbered(int64(i))
		s.repo.OpenIssue("visitor", title, "")
		s.untilRecorded(title)
		p.kill()
		s.expect([]string{"backup", file}, exitOK)
		s.Environ = append(s.Environ, "PAGER_DATA="+t.TempDir(), backend)
		s.expect([]string{"restore", file}, exitOK)
		s.expect([]string{"restore", file}, exitFailure, "already has records")
		p = s.serve()
		s.pressIgnore(title)
	}
	s.expect(args("audit"), exitOK, "issues/1", "issues/2")
}

// untilRecorded waits until pager knows of the card that it has sent for a title.
func (s *site) untilRecorded(title string) {
	s.t.Helper()
	s.until("the card is recorded", func() bool {
		return len(s.cards(title)) > 0 && !strings.Contains(s.expect(args("items"), exitOK), "waiting")
	})
}
