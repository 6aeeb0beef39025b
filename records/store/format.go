package store

import (
	"errors"
	"fmt"
	"strconv"
)

// A database has a format, which is the version number of the data in it. Only
// [DB.Migrate] changes the format. A backup and a restore preserve it.
const (
	// FirstFormat is the format of a new database.
	FirstFormat = 1
	// Format is the newest format that this version reads. A backend refuses to open
	// a database that has a higher one.
	Format = 2
)

// The format is stored as a decimal number under this space and key, so that it can
// change in the same commit as the data. A backend without the key has FirstFormat.
const (
	FormatSpace = internalPrefix + "store"
	FormatKey   = "format"
)

// CheckFormat returns an error for a format that this program cannot read.
func CheckFormat(format int) error {
	if format > Format {
		return fmt.Errorf("it has format %d and this program reads up to %d: use a newer version", format, Format)
	}
	return nil
}

// Format returns the database's format.
func (db *DB) Format() (format int, err error) {
	err = db.View(func(tx *Tx) error {
		format, err = tx.format()
		return err
	})
	return format, err
}

// Migrate calls fn as Update does, and passes it the database's current format. The same
// commit sets the format to the given one. Migrate does nothing if the database already
// has that format or a newer one.
func (db *DB) Migrate(to int, fn func(tx *Tx, from int) error) error {
	if err := CheckFormat(to); err != nil {
		return fmt.Errorf("the result could not be opened: %w", err)
	}
	return db.Update(func(tx *Tx) error {
		from, err := tx.format()
		if err != nil || from >= to {
			return err
		}
		w := formatWrite(to)
		tx.overlay.put(w.Space, w.Key, w.Value)
		return fn(tx, from)
	})
}

func (tx *Tx) format() (int, error) {
	value, err := tx.get(FormatSpace, FormatKey)
	if errors.Is(err, ErrNotFound) {
		return FirstFormat, nil
	}
	if err != nil {
		return 0, fmt.Errorf("read the format: %w", err)
	}
	return strconv.Atoi(string(value))
}

func formatWrite(format int) Write {
	return Write{Space: FormatSpace, Key: FormatKey, Value: []byte(strconv.Itoa(format))}
}
