package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pager/pager/item"
)

func TestAddingAPersonKeepsTheFileOrSaysWhatToDo(t *testing.T) {
	const base = "# mine\n[telegram]\ntoken = '1:a'\nchat = -5\nusers = [1]\n[github]\ntoken = 't' # no final newline"
	for name, tc := range map[string]struct{ file, variable, wantError string }{
		"a sole user":            {file: base},
		"a table":                {file: base + "\r\n[[people]]\r\ntelegram = 1\r\ngithub = 'ann'\r\n"},
		"people on one line":     {file: "people = '1:ann'\n" + base, wantError: "add 2:bob to it"},
		"people in a variable":   {file: base, variable: "PAGER_PEOPLE=1:ann", wantError: "add 2:bob to PAGER_PEOPLE"},
		"a login that is listed": {file: "people = '1:Bob'\n" + base, wantError: "Bob is in the settings already"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "pager.toml")
			if err := WriteFile(path, []byte(tc.file)); err != nil {
				t.Fatal(err)
			}
			environ := []string{"PAGER_DATA=" + t.TempDir(), tc.variable}
			cfg, err := Load(path, environ)
			if err != nil {
				t.Fatal(err)
			}
			err = cfg.AddPeople(item.Team{{Telegram: 1, GitHub: "ann"}}, item.Person{Telegram: 2, GitHub: "bob"})
			text, _ := os.ReadFile(path)
			if tc.wantError != "" {
				if err == nil || !strings.Contains(err.Error(), tc.wantError) || string(text) != tc.file {
					t.Errorf("got %v, and the file %q", err, text)
				}
				return
			}
			cfg, loadErr := Load(path, environ)
			if err != nil || loadErr != nil || len(cfg.People) != 2 || !strings.HasPrefix(string(text), tc.file) {
				t.Errorf("got %v and %v, and the file %q", err, loadErr, text)
			}
		})
	}
}
