package e2e

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

var (
	declaredTest = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	citedTest    = regexp.MustCompile(`\b(?:Test|Fuzz)[A-Z]\w+`)
	testPattern  = regexp.MustCompile(`\s-(?:run|skip) +'?([^'\s` + "`" + `]+)`)
)

func TestEveryTestThatTheDocsAndCINameExists(t *testing.T) {
	t.Parallel()
	tests, documents := readTestsAndDocuments(t)
	if !citedTest.MatchString(documents["docs/promises.md"]) {
		t.Fatal("docs/promises.md names no test")
	}
	for file, text := range documents {
		for _, name := range citedTest.FindAllString(text, -1) {
			isExample := strings.Contains(text, "func "+name+"(")
			if !isExample && !slices.Contains(tests, name) {
				t.Errorf("%s names %s, which does not exist", file, name)
			}
		}
		for _, pattern := range patternsIn(text) {
			if !slices.ContainsFunc(tests, regexp.MustCompile(pattern).MatchString) {
				t.Errorf("%s selects tests by %q, which matches none", file, pattern)
			}
		}
	}
}

func TestTheManualNamesEveryWebhookEventAndEveryKindOfRule(t *testing.T) {
	t.Parallel()
	_, documents := readTestsAndDocuments(t)
	for page, names := range map[string][]string{"docs/github.md": github.Events(true), "docs/rules.md": item.RuleKinds()} {
		for _, name := range names {
			if !strings.Contains(documents[page], "`"+name+"`") {
				t.Errorf("%s does not name `%s`", page, name)
			}
		}
	}
}

// patternsIn returns each alternative of the -run and -skip flags in a text, without subtests.
func patternsIn(text string) (patterns []string) {
	for _, flag := range testPattern.FindAllStringSubmatch(text, -1) {
		topLevel, _, _ := strings.Cut(flag[1], "/")
		// NAME is a placeholder, and None is meant to match nothing.
		if topLevel != "NAME" && topLevel != "None" {
			patterns = append(patterns, strings.Split(topLevel, "|")...)
		}
	}
	return patterns
}

// readTestsAndDocuments returns the names of all the repository's tests, and the text of
// its Markdown files and its CI script by path.
func readTestsAndDocuments(t *testing.T) (tests []string, documents map[string]string) {
	t.Helper()
	root := os.DirFS("../..")
	documents = map[string]string{}
	err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		isDocument := path.Ext(file) == ".md" || file == ".ci/run"
		if !isDocument && !strings.HasSuffix(file, "_test.go") {
			return nil
		}
		text, err := fs.ReadFile(root, file)
		if err != nil {
			return err
		}
		if isDocument {
			documents[file] = string(text)
			return nil
		}
		for _, match := range declaredTest.FindAllStringSubmatch(string(text), -1) {
			tests = append(tests, match[1])
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tests, documents
}
