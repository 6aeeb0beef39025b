package store

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"strings"
)

// backupMagic begins a backup. The layout is the same for every backend:
//
//	backupMagic
//	format                 4 bytes, big-endian
//	space, key, value ...  for each key in order, each field after its length in 4 bytes
//	end marker             a field of length 0 in place of a space
//	checksum               SHA-256 of everything before it
const backupMagic = "pager store backup\n"

var (
	// ErrNotBackup is returned for a file that does not begin as a backup does.
	ErrNotBackup = errors.New("it is not a backup")
	// ErrBadBackup is returned for a backup that is truncated or has been changed.
	ErrBadBackup = errors.New("the backup is cut short or altered")
)

// Backup writes a backup of the latest commit, including damaged records. Updates
// continue meanwhile. The backup is one long View, so w should be something fast, such
// as a local file, and not a socket.
func (db *DB) Backup(w io.Writer) error {
	sum := sha256.New()
	err := db.View(func(tx *Tx) error { return writeBackupBody(io.MultiWriter(w, sum), tx) })
	if err != nil {
		return err
	}
	_, err = w.Write(sum.Sum(nil))
	return err
}

// writeBackupBody writes all of a backup except its checksum.
func writeBackupBody(w io.Writer, tx *Tx) error {
	format, err := tx.format()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	header := binary.BigEndian.AppendUint32([]byte(backupMagic), uint32(format))
	if _, err := out.Write(header); err != nil {
		return err
	}
	for write, err := range scanAll(tx.snapshot) {
		if err != nil {
			return err
		}
		if err := writeFields(out, []byte(write.Space), []byte(write.Key), write.Value); err != nil {
			return err
		}
	}
	if err := writeFields(out, nil); err != nil { // the end marker
		return err
	}
	return out.Flush()
}

// writeFields writes each field after its length.
func writeFields(out *bufio.Writer, fields ...[]byte) error {
	for _, field := range fields {
		length := binary.BigEndian.AppendUint32(out.AvailableBuffer(), uint32(len(field)))
		if _, err := out.Write(length); err != nil {
			return err
		}
		if _, err := out.Write(field); err != nil {
			return err
		}
	}
	return nil
}

// Empty reports whether the database has no key at all.
func (db *DB) Empty() (empty bool, err error) {
	err = db.View(func(tx *Tx) error {
		for _, err := range scanAll(tx.snapshot) {
			return err // nil if there is a first key
		}
		empty = true
		return nil
	})
	return empty, err
}

// scanAll iterates over the keys of all tables and indexes, each as the Write that
// would restore it.
func scanAll(snapshot Snapshot) iter.Seq2[Write, error] {
	return func(yield func(Write, error) bool) {
		spaces, err := snapshot.Spaces()
		if err != nil {
			yield(Write{}, err)
			return
		}
		for _, space := range spaces {
			if strings.HasPrefix(space, internalPrefix) {
				continue
			}
			cursor := snapshot.Scan(space, Span{})
			for {
				key, value, err := cursor()
				if errors.Is(err, ErrNotFound) {
					break
				}
				if err != nil {
					yield(Write{}, err)
					return
				}
				if !yield(Write{Space: space, Key: key, Value: value}, nil) {
					return
				}
			}
		}
	}
}
