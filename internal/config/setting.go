package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/item"
)

// fileSuffix marks the form of a secret's key that names a file holding it.
const fileSuffix = "_file"

// longestQuote is the longest value that a message repeats. Tokens are longer,
// so one that was pasted under the wrong key stays out of the log.
const longestQuote = 30

// An entry is one key and its value as typed, in the file or the environment.
type entry struct {
	key    string   // dotted, in lower case
	texts  []string // the value, or the elements of a list
	list   bool     // written as a TOML array
	isBool bool     // written as a TOML boolean

	where string // "pager.toml:12", or the variable
	line  int    // zero in the environment
	dir   string // what a relative path starts from
	table int    // tells one [[rules]] or [[people]] table from the next
}

func (e entry) empty() bool {
	return strings.Trim(item.AsSeen(strings.Join(e.texts, "")), ", \t\r\n") == ""
}

// path returns the entry's value as a path. A file's name may really hold a
// no-break space or the like, so such a path is taken only if it exists.
func (e entry) path() (string, error) {
	name, err := e.expandPath()
	hidden := hiddenIn(Trim(e.texts[0]))
	if err != nil || hidden == "" {
		return name, err
	}
	if _, err := os.Stat(name); err != nil {
		return "", fmt.Errorf("has %s in it, and there is no such file or folder; type the path again", hidden)
	}
	return name, nil
}

// expandPath resolves a leading ~ and a relative path.
func (e entry) expandPath() (string, error) {
	name := filepath.FromSlash(Trim(e.texts[0]))
	if first, rest, _ := strings.Cut(name, string(filepath.Separator)); first == "~" {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name), nil
	}
	return filepath.Join(e.dir, name), nil
}

// A setting ties a key to the field that it fills.
type setting struct {
	key      string
	field    any // a pointer into the Config
	fallback string
	store    func(text string) error // parses a value, or one element of a list

	list, commas   bool // takes a list; and a string with commas is one
	boolean        bool
	secret, isPath bool
	exact          bool // every character counts, so none is taken for another
}

// one declares a key with a single value.
func one[T any](key string, field *T, parse func(string) (T, error)) setting {
	s := setting{key: key, field: field, store: func(text string) (err error) {
		*field, err = parse(text)
		return err
	}}
	switch any(field).(type) {
	case *bool, **bool:
		s.boolean = true
	}
	return s
}

// many declares a key that takes a list, or a string with commas.
func many[T any](key string, field *[]T, parse func(string) (T, error)) setting {
	return setting{key: key, field: field, list: true, commas: true, store: func(text string) error {
		v, err := parse(text)
		if err == nil {
			*field = append(*field, v)
		}
		return err
	}}
}

// secret declares a key that is never shown, and may be read from a file.
func secret(key string, field *Secret, parse func(string) (string, error)) setting {
	s := one(key, (*string)(field), parse)
	s.secret = true
	return s
}

// signingSecret declares a secret that must be the same, byte for byte, somewhere else.
func signingSecret(key string, field *Secret) setting {
	s := secret(key, field, parseSigningSecret)
	s.exact = true
	return s
}

func path(key string, field *string) setting {
	s := one(key, field, parseText)
	s.isPath, s.exact = true, true
	return s
}

// or gives the default, written as a user would.
func (s setting) or(fallback string) setting {
	s.fallback = fallback
	return s
}

func (s setting) keepingCommas() setting {
	s.commas = false
	return s
}

func (s setting) keys() []string {
	if s.secret {
		return []string{s.key, s.key + fileSuffix}
	}
	return []string{s.key}
}

// set stores a value that is not empty, and returns all that is wrong with it.
func (s setting) set(e entry) []error {
	texts, err := s.texts(e)
	if err != nil {
		return []error{err}
	}
	var errs []error
	for _, text := range texts {
		text = Trim(text)
		if !s.exact {
			text = item.AsSeen(text)
		}
		if text == "" {
			continue
		}
		if err := s.store(text); err != nil {
			errs = append(errs, s.discreet(err, text))
		}
	}
	return errs
}

// texts returns what the setting's parser should see of an entry.
func (s setting) texts(e entry) ([]string, error) {
	switch {
	case e.list && !s.list:
		return nil, errors.New("takes one value, not a list; remove the brackets")
	case e.isBool && !s.boolean:
		return nil, errors.New("cannot be true or false; give it a value, or leave it out")
	case e.key == s.key+fileSuffix:
		text, err := readSecret(e)
		return []string{text}, err
	case s.isPath:
		name, err := e.path()
		return []string{name}, err
	case s.commas && !e.list:
		return strings.FieldsFunc(e.texts[0], func(r rune) bool { return r == ',' || r == '\n' }), nil
	}
	return e.texts, nil
}

// discreet takes the value out of a parser's error if it may be a secret.
// Parsers quote a value whole with %q, or not at all.
func (s setting) discreet(err error, text string) error {
	if !s.secret && len(text) <= longestQuote {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), strconv.Quote(text), "the value"))
}

// readSecret reads the file that an entry names. Its errors leave the name
// out, since a common slip is to put the secret itself there.
func readSecret(e entry) (string, error) {
	name, err := e.path()
	if err != nil {
		return "", err
	}
	text, err := readText(name)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the file (%w); give the path of a file that holds the secret", err)
	case Trim(text) == "":
		return "", errors.New("the file is empty; put the secret in it")
	}
	return text, nil
}

// among returns the entries that give the setting a value.
func (s setting) among(entries []entry) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		return e.empty() || !slices.Contains(s.keys(), e.key)
	})
}
