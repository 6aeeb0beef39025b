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

const fileHeading = "# Written by \"pager setup\". docs/settings.md explains every key.\n\n"

// Apply writes the changes to a settings file, which need not exist. Its other
// keys stay but its comments do not, so what it held is first copied to name.old.
func (c Changes) Apply(name string) error {
	old, err := readText(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil {
		if err := WriteFile(name+".old", []byte(old)); err != nil {
			return err
		}
	}
	document := map[string]any{}
	if err := toml.Unmarshal([]byte(old), &document); err != nil {
		return Problems{syntaxProblem(name, old, err)}
	}
	for key, value := range c {
		setKey(document, key, value)
	}
	text, err := toml.Marshal(document)
	if err != nil {
		return fmt.Errorf("encode the settings: %w", err)
	}
	return WriteFile(name, append([]byte(fileHeading), text...))
}

// setKey sets a dotted key in place of any other spelling of it, and of its _file form.
func setKey(table map[string]any, key string, value any) {
	name, rest, nested := strings.Cut(key, ".")
	inner := map[string]any{}
	for spelling, present := range table {
		if strings.TrimSuffix(canonicalKey(spelling), fileSuffix) != name {
			continue
		}
		if section, ok := present.(map[string]any); ok {
			inner = section
		}
		delete(table, spelling)
	}
	if nested {
		setKey(inner, rest, value)
		value = inner
	}
	if value != nil {
		table[name] = value
	}
}

// WriteFile replaces a file atomically, and gives it mode 0600. If it has to
// create the folder, that gets mode 0700.
func WriteFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return writeViaTemp(name, data, os.Rename)
}

// writeViaTemp writes and syncs data to a temporary file of mode 0600 in the same
// folder, and then calls rename to give that file its final name.
func writeViaTemp(name string, data []byte, rename func(from, to string) error) error {
	f, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, writeErr := f.Write(data)
	if err := errors.Join(writeErr, f.Sync(), f.Close()); err != nil {
		return err
	}
	return rename(f.Name(), name)
}
