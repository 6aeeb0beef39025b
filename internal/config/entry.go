package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pager/pager/item"
)

// An entry is one key and its value as typed, in the file or the environment.
type entry struct {
	key    string   // dotted, in lower case
	values []string // the one value, or the elements of a list
	isList bool     // written as a TOML array
	isBool bool     // written as a TOML boolean

	where string // "pager.toml:12", or the variable's name
	line  int    // zero in the environment
	dir   string // the folder that a relative path starts from
	table int    // the same for all the entries of one [[rules]] or [[people]] table
}

// isEmpty reports whether the value is only spaces and commas.
func (e entry) isEmpty() bool {
	return strings.Trim(item.NormalizeSpaces(strings.Join(e.values, "")), ", \t\r\n") == ""
}

// withKeys returns the entries that give a value to one of the keys.
func withKeys(entries []entry, keys ...string) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		return e.isEmpty() || !slices.Contains(keys, e.key)
	})
}

// path returns the entry's value as a path. A no-break space or an invisible
// character in it is usually an accident of pasting, but may really be part of
// the file's name, so such a path is accepted only if it exists.
func (e entry) path() (string, error) {
	name, err := e.expandPath()
	if err != nil {
		return "", err
	}
	if hidden := describeHiddenChar(Trim(e.values[0])); hidden != "" {
		if _, err := os.Stat(name); err != nil {
			return "", fmt.Errorf("has %s in it, and there is no such file or folder; type the path again", hidden)
		}
	}
	return name, nil
}

// expandPath resolves a leading ~ and a relative path.
func (e entry) expandPath() (string, error) {
	name := filepath.FromSlash(Trim(e.values[0]))
	first, rest, _ := strings.Cut(name, string(filepath.Separator))
	if first == "~" {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name), nil
	}
	return filepath.Join(e.dir, name), nil
}
