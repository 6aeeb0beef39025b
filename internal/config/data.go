package config

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// DefaultData returns the data folder for settings that name none: pager in
// the user's configuration folder.
func DefaultData() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no default data folder (%w); set PAGER_DATA", err)
	}
	return filepath.Join(dir, "pager"), nil
}

// PrepareData creates the data folder with mode 0700, or restricts it to that.
//
// If the settings left Health.Token or Admin.Token empty, it reads the token from
// the file health.token or admin.token in that folder. It generates such a file,
// with mode 0600, if it is absent. Processes that race get the same tokens.
func (c *Config) PrepareData() error {
	if err := os.MkdirAll(c.Data, 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	if err := restrictMode(c.Data, 0o700); err != nil {
		return fmt.Errorf("protect the data folder: %w", err)
	}
	return errors.Join(
		fillToken(&c.Health.Token, filepath.Join(c.Data, "health.token")),
		fillToken(&c.Admin.Token, filepath.Join(c.Data, "admin.token")),
	)
}

// restrictMode closes a file or folder to other users. It leaves alone one that is
// shared on purpose, like /tmp, and one that someone else owns, like a container's volume.
func restrictMode(name string, mode fs.FileMode) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	tooOpen := info.Mode().Perm()&^mode != 0
	shared := info.Mode()&fs.ModeSticky != 0
	if !tooOpen || shared {
		return nil
	}
	if err := os.Chmod(name, mode); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// fillToken reads an empty token from the named file, which it generates if need be.
func fillToken(token *Secret, name string) error {
	if *token != "" {
		return nil
	}
	err := restrictMode(name, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		err = createOnce(name, rand.Text()+"\n")
	}
	if err != nil {
		return fmt.Errorf("prepare %s: %w", name, err)
	}
	text, err := readText(name)
	if err != nil {
		return fmt.Errorf("read a generated token: %w", err)
	}
	text, err = ParseToken(Trim(text))
	if err != nil {
		return fmt.Errorf("%s holds no token; delete it, and pager makes a new one", name)
	}
	*token = Secret(text)
	return nil
}

// createOnce atomically creates a file with mode 0600, unless it already exists.
// It uses a hard link, which unlike a rename never replaces a file.
func createOnce(name, text string) error {
	return writeViaTemp(name, []byte(text), func(from, to string) error {
		if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
			return nil
		}
		return os.Rename(from, to) // this file system has no links
	})
}
