package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func prepare(t *testing.T, cfg Config) Config {
	t.Helper()
	if err := cfg.PrepareData(); err != nil {
		t.Error(err)
	}
	return cfg
}

func TestTokensAreGeneratedOnceEvenInARace(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "pager")
	results := make([]Config, 4)
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i] = prepare(t, Config{Data: dir}) })
	}
	wg.Wait()
	want := prepare(t, Config{Data: dir})
	for _, got := range results {
		equal(t, got, want)
	}
	stored, err := os.ReadFile(filepath.Join(dir, "admin.token"))
	if err != nil {
		t.Fatal(err)
	}
	admin := want.Admin.Token
	if len(admin) < 26 || admin == want.Health.Token || string(stored) != admin.Reveal()+"\n" {
		t.Errorf("admin.token holds %q; tokens are %q and %q", stored, admin.Reveal(), want.Health.Token.Reveal())
	}
}

func TestAConfiguredTokenIsNeitherReplacedNorWritten(t *testing.T) {
	cfg := prepare(t, Config{Data: t.TempDir(), Admin: Admin{Token: "mine"}})
	files, err := fs.Glob(os.DirFS(cfg.Data), "*")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, cfg.Admin.Token, "mine")
	equal(t, files, []string{"health.token"})
}

func TestAnEmptyTokenFileIsAnError(t *testing.T) {
	cfg := Config{Data: t.TempDir()}
	write(t, filepath.Join(cfg.Data, "admin.token"), "\n")
	if err := cfg.PrepareData(); err == nil || !strings.Contains(err.Error(), "delete it") {
		t.Errorf("got %v", err)
	}
}

func TestTheDataFolderIsClosedUnlessSharedOnPurpose(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	for before, after := range map[fs.FileMode]fs.FileMode{0o755: 0o700, 0o777 | fs.ModeSticky: 0o777} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "admin.token"), "old")
		for name, mode := range map[string]fs.FileMode{".": before, "admin.token": 0o644} {
			if err := os.Chmod(filepath.Join(dir, name), mode); err != nil {
				t.Fatal(err)
			}
		}
		prepare(t, Config{Data: dir})
		for name, want := range map[string]fs.FileMode{".": after, "admin.token": 0o600, "health.token": 0o600} {
			info, err := os.Stat(filepath.Join(dir, name))
			if err != nil {
				t.Fatal(err)
			}
			equal(t, info.Mode().Perm(), want)
		}
	}
}
