package e2e

import (
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	const (
		root, module = "../..", "github.com/pager/pager/"
		acting       = "item records records/store internal/card internal/show internal/intake internal/why internal/retry internal/outcome flow github telegram"
	)
	allowed := map[string]string{
		"item":             "",
		"telegram":         "",
		"schedule":         "",
		"health":           "",
		"records/store":    "",
		"github":           "item internal/joblog internal/redact",
		"internal/joblog":  "internal/redact",
		"internal/redact":  "",
		"flow":             "records/store",
		"records":          "item records/store",
		"internal/intake":  "item records records/store",
		"internal/why":     "item records records/store internal/card",
		"internal/search":  "item records records/store internal/card",
		"internal/card":    "item telegram",
		"internal/show":    "item records records/store internal/card telegram schedule",
		"internal/act":     acting + " internal/oncall",
		"internal/oncall":  "item records records/store internal/card internal/show internal/retry flow telegram",
		"internal/control": acting + " schedule health",
		"internal/webhook": "item records records/store internal/intake internal/retry github flow schedule",
		"internal/poll":    "item records records/store internal/intake internal/retry github flow schedule",
		"internal/members": "item records records/store internal/intake github",
		"internal/follow":  "item records records/store internal/intake internal/retry github flow",
		"internal/outcome": "item records records/store internal/card internal/show internal/retry flow telegram",
		"internal/retry":   "flow github telegram",
		"internal/app": acting + " schedule health internal/search records/store/postgres internal/act internal/config internal/poll " +
			"internal/webhook internal/control internal/doctor internal/follow internal/members internal/migrate internal/oncall internal/web",
		"internal/demo": "item health records/store internal/app internal/config internal/sandbox internal/sandbox/fakegram " +
			"internal/sandbox/fakehub internal/sandbox/playground",
		"cmd/pager": "item health flow telegram records/store internal/app internal/config internal/control internal/demo " +
			"internal/doctor internal/oncall internal/setup internal/web internal/why",
		// The stand-ins share nothing with the clients that they are there to test.
		"internal/sandbox":          "",
		"internal/sandbox/fakegram": "",
		"internal/sandbox/fakehub":  "",
	}
	// These import nothing of ours but each other, so any package may use them.
	forAll := []string{
		"internal/backoff", "internal/bearer", "internal/httperr", "internal/markdown", "internal/terminal", "internal/truncate",
	}
	for _, name := range forAll {
		allowed[name] = ""
	}
	for name, may := range allowed {
		pkg, err := build.ImportDir(filepath.Join(root, name), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			imported, ours := strings.CutPrefix(path, module)
			if !ours || slices.Contains(forAll, imported) {
				continue
			}
			if !slices.Contains(strings.Fields(may), imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestInTheBinaryOnlyTheDemoUsesTheStandIns(t *testing.T) {
	t.Parallel()
	const module = "github.com/pager/pager/"
	list, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"cmd/pager").Output()
	if err != nil {
		t.Fatal(err)
	}
	isStandIn := func(path string) bool { return strings.HasPrefix(path, module+"internal/sandbox") }
	var users []string
	for line := range strings.Lines(string(list)) {
		name, imports, _ := strings.Cut(line, " ")
		if !isStandIn(name) && slices.ContainsFunc(strings.Fields(imports), isStandIn) {
			users = append(users, strings.TrimPrefix(name, module))
		}
	}
	if !slices.Equal(users, []string{"internal/demo"}) {
		t.Errorf("the stand-ins are imported by %q, want only internal/demo", users)
	}
}

func TestOnlyShowWritesToAChat(t *testing.T) {
	t.Parallel()
	write := regexp.MustCompile(`\.Chat\(.*telegram\.Priority\w+\)`)
	// Setup and doctor send fixed texts, and the wiring only reads the bot's rights.
	allowed := regexp.MustCompile(`^(internal/(show|setup|doctor)/|internal/app/telegram\.go$)`)
	root, found := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		if write.Match(source) {
			found++
			if !allowed.MatchString(path) {
				t.Errorf("%s takes a chat to write to, past the privacy gate", path)
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("%d files take a chat: %v", found, err)
	}
}
