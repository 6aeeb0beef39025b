package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Changes are new values by key, such as "telegram.chat". Nil removes a key.
type Changes map[string]any

const heading = "# Written by \"pager setup\". docs/settings.md explains every key.\n\n"

// Apply writes the changes to a settings file, which need not exist. Its other
// keys stay but its comments do not, so what it held is first copied to name.old.
func (c Changes) Apply(name string) error {
	old, err := readText(name)
	if err == nil {
		err = WriteFile(name+".old", []byte(old))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	document := map[string]any{}
	if err := toml.Unmarshal([]byte(old), &document); err != nil {
		return Problems{syntaxProblem(name, old, err)}
	}
	for key, value := range c {
		put(document, key, value)
	}
	text, err := toml.Marshal(document)
	if err != nil {
		return fmt.Errorf("encode the settings: %w", err)
	}
	return WriteFile(name, append([]byte(heading), text...))
}

// put sets a dotted key in place of any other spelling of it, and of its _file form.
func put(table map[string]any, key string, value any) {
	name, rest, nested := strings.Cut(key, ".")
	inner := map[string]any{}
	for spelling, present := range table {
		if strings.TrimSuffix(canonical(spelling), fileSuffix) != name {
			continue
		}
		if section, ok := present.(map[string]any); ok {
			inner = section
		}
		delete(table, spelling)
	}
	if nested {
		put(inner, rest, value)
		value = inner
	}
	if value != nil {
		table[name] = value
	}
}

// WriteFile replaces a file in one step with one of mode 0600. A folder that it
// has to make gets mode 0700.
func WriteFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return writeBeside(name, data, os.Rename)
}

// writeBeside syncs data to a temporary file of mode 0600, for place to give it its name.
func writeBeside(name string, data []byte, place func(from, to string) error) error {
	f, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return place(f.Name(), name)
}
