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
	l, err := newLoader(path, environ)
	if err != nil {
		return nil, err
	}
	l.read()
	l.require()
	cfg, err := l.finish()
	if l.cfg.File == "" && !l.has("telegram.token") && !l.has("telegram.chat") {
		return nil, fmt.Errorf("%w:\n%w", ErrNoSettings, err)
	}
	return cfg, err
}

// LoadLocal is [Load] for commands that only need the server or the store. It
// demands nothing, and fills only File, Data, Database, Listen, PublicURL,
// Timezone, Health.Token and Admin.Token. The values of other keys are not
// looked at, but an unknown key is still a problem: it may be one of these.
func LoadLocal(path string, environ []string) (*Config, error) {
	l, err := newLoader(path, environ)
	if err != nil {
		return nil, err
	}
	l.apply(l.cfg.localSettings(), l.env, l.file)
	return l.finish()
}

// LoadPartial is [Load] for settings that are still being made. What they hold
// must be valid, but anything may be missing, the file too.
func LoadPartial(path string, environ []string) (*Config, error) {
	l, err := newLoader(path, environ)
	if err != nil && (l == nil || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	l.read()
	return l.finish()
}

// Path returns where the settings file is, or should be written: path if it is
// not empty, else PAGER_CONFIG, else pager.toml in PAGER_DATA or [DefaultData].
func Path(path string, environ []string) (string, error) {
	env := newEnvironment(environ)
	if name := cmp.Or(path, env[prefix+"CONFIG"]); name != "" {
		return entry{texts: []string{name}}.path()
	}
	locate := DefaultData
	if e := env.entry("data", variable("data")); !e.empty() {
		locate = e.path
	}
	dir, err := locate()
	return filepath.Join(dir, "pager.toml"), err
}

// A loader fills a Config, and gathers the problems on the way.
type loader struct {
	cfg                *Config
	file, env, aliases []entry
	problems           Problems
}

// newLoader also returns a loader with the error for a file that cannot be read.
func newLoader(path string, environ []string) (*loader, error) {
	env := newEnvironment(environ)
	l := &loader{cfg: &Config{}, env: env.entries(), aliases: env.aliases(), problems: env.strays()}
	name, err := Path(path, environ)
	if err != nil {
		return nil, fmt.Errorf("the path of the settings: %w", err)
	}
	l.file, err = readFile(name)
	switch {
	case err == nil:
		l.cfg.File = name
	case !errors.Is(err, fs.ErrNotExist) || cmp.Or(path, env[prefix+"CONFIG"]) != "":
		return l, err
	}
	known := fileKeys()
	for _, e := range l.file {
		if !slices.Contains(known, e.key) {
			e.key = strings.Trim(fmt.Sprintf("%.60q", e.key), `"`) // it may be any text
			l.report(e, "unknown key; "+keyFix(e.key, known))
		}
	}
	return l, nil
}

func (l *loader) read() {
	l.apply(l.cfg.settings(), l.env, l.aliases, l.file)
	l.people()
	l.rules()
	l.users()
}

func (l *loader) finish() (*Config, error) {
	if l.cfg.Data == "" {
		var err error
		if l.cfg.Data, err = DefaultData(); err != nil {
			l.report(entry{key: "data"}, err.Error())
		}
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

// apply sets each setting from the first layer that has it, or its default.
func (l *loader) apply(settings []setting, layers ...[]entry) {
	for _, s := range settings {
		fallback := []entry{{key: s.key, texts: []string{s.fallback}}}
		for _, layer := range slices.Concat(layers, [][]entry{fallback}) {
			if found := s.among(layer); len(found) > 0 {
				l.set(s, found)
				break
			}
		}
	}
}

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

func (l *loader) rules() {
	for _, table := range l.tables("rules") {
		var rule item.Rule
		l.apply(ruleSettings(&rule), table)
		l.cfg.Rules = append(l.cfg.Rules, rule)
		for _, e := range table {
			if e.empty() { // taking it as unset would make the rule match everything
				l.report(e, "is empty; give it a value, or leave it out")
			}
		}
	}
}
