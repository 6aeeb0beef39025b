package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// ErrNoSettings is joined to the [Problems] when there is no settings file and
// the environment says nothing of Telegram: pager has not been set up.
var ErrNoSettings = errors.New(`pager has no settings yet; run "pager setup", or give these`)

// Load reads and checks all settings. Environ is as [os.Environ] returns it.
//
// The file is the one that [Path] names. It may be absent unless path or
// PAGER_CONFIG asked for it. Bad settings give [Problems]. Load changes nothing
// on disk, so it can be called again to reload.
func Load(path string, environ []string) (*Config, error) {
	l := newLoader(environ)
	if err := l.loadFile(path, environ); err != nil {
		return nil, err
	}
	l.readAll()
	l.checkRequired()
	cfg, err := l.finish()
	mentionsTelegram := l.has("telegram.token") || l.has("telegram.chat")
	if l.cfg.File == "" && !mentionsTelegram {
		return nil, fmt.Errorf("%w:\n%w", ErrNoSettings, err)
	}
	return cfg, err
}

// LoadLocal is [Load] for commands that only need the server or the store. It
// requires no key, and fills only File, Data, Database, Listen, PublicURL,
// Timezone, Health.Token and Admin.Token. The values of other keys are not
// looked at, but an unknown key is still a problem: it may be a misspelling
// of one of these.
func LoadLocal(path string, environ []string) (*Config, error) {
	l := newLoader(environ)
	if err := l.loadFile(path, environ); err != nil {
		return nil, err
	}
	l.apply(l.cfg.localSettings(), l.env, l.file)
	return l.finish()
}

// LoadPartial is [Load] for settings that "pager setup" has yet to complete.
// What they hold must be valid, but any key may be missing, and so may the file.
func LoadPartial(path string, environ []string) (*Config, error) {
	l := newLoader(environ)
	if err := l.loadFile(path, environ); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l.readAll()
	return l.finish()
}

// Path returns where the settings file is, or should be written: path if it is
// not empty, else PAGER_CONFIG, else pager.toml in PAGER_DATA or [DefaultData].
func Path(path string, environ []string) (string, error) {
	env := newEnvironment(environ)
	if name := explicitPath(path, env); name != "" {
		return entry{values: []string{name}}.path()
	}
	findDir := DefaultData
	if data := env.entry("data", variableName("data")); !data.isEmpty() {
		findDir = data.path
	}
	dir, err := findDir()
	return filepath.Join(dir, "pager.toml"), err
}

// explicitPath returns the settings file that the user named, or "".
func explicitPath(path string, env environment) string {
	return cmp.Or(path, env[envPrefix+"CONFIG"])
}

// A loader fills a Config, and gathers the problems on the way.
type loader struct {
	cfg      *Config
	problems Problems

	// The sources of values. Each overrides those below it.
	env     []entry
	aliases []entry // other programs' variables
	file    []entry
}

func newLoader(environ []string) *loader {
	env := newEnvironment(environ)
	return &loader{cfg: &Config{}, problems: env.unknownVariables(), env: env.entries(), aliases: env.aliases()}
}

// loadFile reads the file's entries and reports its unknown keys. A missing file
// is an error only if the user named it.
func (l *loader) loadFile(path string, environ []string) error {
	name, err := Path(path, environ)
	if err != nil {
		return fmt.Errorf("the path of the settings: %w", err)
	}
	l.file, err = readFile(name)
	if errors.Is(err, fs.ErrNotExist) && explicitPath(path, newEnvironment(environ)) == "" {
		return nil
	}
	if err != nil {
		return err
	}
	l.cfg.File = name

	known := fileKeys()
	for _, e := range l.file {
		if !slices.Contains(known, e.key) {
			// An unknown key may be any text, so shorten it and escape its control characters.
			e.key = strings.Trim(fmt.Sprintf("%.60q", e.key), `"`)
			l.report(e, "unknown key; "+keyFix(e.key, known))
		}
	}
	return nil
}

func (l *loader) readAll() {
	l.apply(l.cfg.settings(), l.env, l.aliases, l.file)
	l.readPeople()
	l.readRules()
	l.completeUsers()
	l.checkRotation()
}

// finish returns the Config, or the problems if there are any.
func (l *loader) finish() (*Config, error) {
	if l.cfg.Data == "" {
		dir, err := DefaultData()
		if err != nil {
			l.report(entry{key: "data"}, err.Error())
		}
		l.cfg.Data = dir
	}
	if len(l.problems) > 0 {
		l.problems.sort()
		return nil, l.problems
	}
	return l.cfg, nil
}

func (l *loader) report(e entry, text string) {
	l.problems = append(l.problems, Problem{Where: e.where, Key: e.key, Text: text, line: e.line})
}

// apply sets each setting from the first source that has it, or else to its default.
func (l *loader) apply(settings []setting, sources ...[]entry) {
	for _, s := range settings {
		defaults := []entry{{key: s.key, values: []string{s.defaultValue}}}
		for _, source := range slices.Concat(sources, [][]entry{defaults}) {
			if found := withKeys(source, s.keys()...); len(found) > 0 {
				l.set(s, found)
				break
			}
		}
	}
}

// set uses the first entry, and reports the others as duplicates.
func (l *loader) set(s setting, found []entry) {
	for _, err := range s.set(found[0]) {
		l.report(found[0], err.Error())
	}
	for _, e := range found[1:] {
		l.report(e, "is already set by "+found[0].where+"; keep only one")
	}
}

// tables returns the entries of each [[section]] table in the file.
func (l *loader) tables(section string) [][]entry {
	var tables [][]entry
	for _, e := range l.file {
		if !strings.HasPrefix(e.key, section+".") {
			continue
		}
		if n := len(tables); n > 0 && tables[n-1][0].table == e.table {
			tables[n-1] = append(tables[n-1], e)
		} else {
			tables = append(tables, []entry{e})
		}
	}
	return tables
}

func (l *loader) readRules() {
	for _, table := range l.tables("rules") {
		var rule item.Rule
		l.apply(ruleSettings(&rule), table)
		l.cfg.Rules = append(l.cfg.Rules, rule)
		for _, e := range table {
			if e.isEmpty() { // ignoring an empty condition would make the rule match everything
				l.report(e, "is empty; give it a value, or leave it out")
			}
		}
		if rule.Reason != nil {
			for _, e := range withKeys(table, "rules.chat", "rules.topic") {
				l.report(e, "cannot be in a rule with a reason, since an item's turns share one card; give it a rule of its own")
			}
		}
	}
}
