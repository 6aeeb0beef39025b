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

// PrepareData creates the data folder with mode 0700, or tightens it. It then
// fills Health.Token and Admin.Token, where the settings left them empty, from
// the files health.token and admin.token in it, which it generates with mode
// 0600 if they are absent. Processes that race get the same tokens.
func (c *Config) PrepareData() error {
	if err := os.MkdirAll(c.Data, 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	if err := tighten(c.Data, 0o700); err != nil {
		return fmt.Errorf("protect the data folder: %w", err)
	}
	return errors.Join(
		fillToken(&c.Health.Token, filepath.Join(c.Data, "health.token")),
		fillToken(&c.Admin.Token, filepath.Join(c.Data, "admin.token")),
	)
}

// tighten closes a file or folder to other users, if that is up to pager. It is
// not for one that is shared on purpose, like /tmp, or that someone else owns,
// like a container's volume.
func tighten(name string, mode fs.FileMode) error {
	info, err := os.Stat(name)
	if err != nil || info.Mode().Perm()&^mode == 0 || info.Mode()&fs.ModeSticky != 0 {
		return err
	}
	if err := os.Chmod(name, mode); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func fillToken(token *Secret, name string) error {
	if *token != "" {
		return nil
	}
	err := tighten(name, 0o600)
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
	if text, err = ParseToken(Trim(text)); err != nil {
		return fmt.Errorf("%s holds no token; delete it, and pager makes a new one", name)
	}
	*token = Secret(text)
	return nil
}

// createOnce makes a file with mode 0600 appear whole, unless it already exists.
func createOnce(name, text string) error {
	return writeBeside(name, []byte(text), func(from, to string) error {
		if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
			return nil
		}
		return os.Rename(from, to) // this file system has no links
	})
}
