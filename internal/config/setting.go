package config

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/pager/pager/item"
)

// fileSuffix turns a secret's key into the key that names a file with the secret
// in it: token becomes token_file.
const fileSuffix = "_file"

// maxQuoted is the length of the longest value that an error message repeats.
// Tokens are longer, so one that was pasted under the wrong key stays out of the log.
const maxQuoted = 30

// A setting ties a key to the field that it fills.
type setting struct {
	key          string
	field        any // a pointer into the Config
	defaultValue string
	store        func(text string) error // parses a value, or one element of a list, into the field

	isList        bool
	splitAtCommas bool // "a, b" means ["a", "b"]
	isBool        bool
	isSecret      bool
	isPath        bool
	exact         bool // special spaces and invisible characters inside the value are not cleaned up
}

// single declares a key that takes one value.
func single[T any](key string, field *T, parse func(string) (T, error)) setting {
	s := setting{key: key, field: field}
	s.store = func(text string) (err error) {
		*field, err = parse(text)
		return err
	}
	switch any(field).(type) {
	case *bool, **bool:
		s.isBool = true
	}
	return s
}

// list declares a key that takes a list, or a string with commas.
func list[T any](key string, field *[]T, parse func(string) (T, error)) setting {
	s := setting{key: key, field: field, isList: true, splitAtCommas: true}
	s.store = func(text string) error {
		element, err := parse(text)
		if err != nil {
			return err
		}
		*field = append(*field, element)
		return nil
	}
	return s
}

// secret declares a key that is never shown, and may be read from a file.
func secret(key string, field *Secret, parse func(string) (string, error)) setting {
	s := single(key, (*string)(field), parse)
	s.isSecret = true
	return s
}

// signingSecret declares a secret that must match GitHub's copy byte for byte.
func signingSecret(key string, field *Secret) setting {
	s := secret(key, field, parseSigningSecret)
	s.exact = true
	return s
}

// pathSetting declares a key that names a file or a folder.
func pathSetting(key string, field *string) setting {
	s := single(key, field, parseText)
	s.isPath = true
	s.exact = true
	return s
}

// withDefault sets the default, written as a user would write it.
func (s setting) withDefault(value string) setting {
	s.defaultValue = value
	return s
}

// keepingCommas is for a list whose elements may have commas in them.
func (s setting) keepingCommas() setting {
	s.splitAtCommas = false
	return s
}

// keys returns the setting's key and, for a secret, its _file form.
func (s setting) keys() []string {
	if s.isSecret {
		return []string{s.key, s.key + fileSuffix}
	}
	return []string{s.key}
}

// set parses an entry that is not empty into the field. It returns an error for
// each value that is wrong.
func (s setting) set(e entry) []error {
	texts, err := s.values(e)
	if err != nil {
		return []error{err}
	}
	var errs []error
	for _, text := range texts {
		text = Trim(text)
		if !s.exact {
			text = item.NormalizeSpaces(text)
		}
		if text == "" {
			continue
		}
		if err := s.store(text); err != nil {
			errs = append(errs, s.redact(err, text))
		}
	}
	return errs
}

// values returns the texts to parse: it reads a secret's file, resolves a path,
// and splits a list at its commas.
func (s setting) values(e entry) ([]string, error) {
	switch {
	case e.isList && !s.isList:
		return nil, errors.New("takes one value, not a list; remove the brackets")
	case e.isBool && !s.isBool:
		return nil, errors.New("cannot be true or false; give it a value, or leave it out")
	case e.key == s.key+fileSuffix:
		text, err := readSecret(e)
		return []string{text}, err
	case s.isPath:
		name, err := e.path()
		return []string{name}, err
	case s.splitAtCommas && !e.isList:
		return strings.FieldsFunc(e.values[0], func(r rune) bool { return r == ',' || r == '\n' }), nil
	}
	return e.values, nil
}

// redact takes the value out of a parser's error if it may be a secret. It relies
// on parsers quoting a value whole, with %q, or not at all.
func (s setting) redact(err error, text string) error {
	if !s.isSecret && len(text) <= maxQuoted {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), strconv.Quote(text), "the value"))
}

// readSecret reads the file that an entry names. Its errors leave the name
// out, since a common mistake is to put the secret itself there.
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
