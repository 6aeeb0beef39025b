package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"slices"
	"strings"
)

// A backup is the same whichever backend it comes from:
//
//	backupMagic
//	the format             4 bytes, big-endian
//	space, key, value ...  in order, each after its length in 4 bytes
//	an empty space
//	SHA-256 of all before
const backupMagic = "pager store backup\n"

var (
	// ErrNotBackup is returned for a file that does not begin as a backup does.
	ErrNotBackup = errors.New("it is not a backup")
	// ErrBadBackup is returned for a backup that is not as it was written.
	ErrBadBackup = errors.New("the backup is cut short or altered")
)

// Backup writes everything as of one commit, damaged records included, while
// writes go on. It is one long View, so w should be a local file and not a socket.
func (db *DB) Backup(w io.Writer) error {
	sum := sha256.New()
	out := bufio.NewWriter(io.MultiWriter(w, sum))
	err := db.View(func(tx *Tx) error {
		format, err := tx.format()
		if err != nil {
			return err
		}
		_, _ = out.Write(binary.BigEndian.AppendUint32([]byte(backupMagic), uint32(format))) // Flush reports errors
		for record, err := range everything(tx.snapshot) {
			if err == nil {
				err = writeFields(out, []byte(record.Space), []byte(record.Key), record.Value)
			}
			if err != nil {
				return err
			}
		}
		return errors.Join(writeFields(out, nil), out.Flush())
	})
	if err == nil {
		_, err = w.Write(sum.Sum(nil))
	}
	return err
}

// Empty reports whether the database has no key at all.
func (db *DB) Empty() (empty bool, err error) {
	err = db.View(func(tx *Tx) error {
		for _, err := range everything(tx.snapshot) {
			return err
		}
		empty = true
		return nil
	})
	return empty, err
}

func everything(snapshot Snapshot) iter.Seq2[Write, error] {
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
			for next := snapshot.Scan(space, Span{}); ; {
				key, value, err := next()
				if errors.Is(err, ErrNotFound) {
					break
				}
				if !yield(Write{space, key, value}, err) || err != nil {
					return
				}
			}
		}
	}
}

// writeFields returns the last error, which in a bufio.Writer is also the first.
func writeFields(out *bufio.Writer, fields ...[]byte) (err error) {
	for _, field := range fields {
		_, _ = out.Write(binary.BigEndian.AppendUint32(out.AvailableBuffer(), uint32(len(field))))
		_, err = out.Write(field)
	}
	return err
}

// CheckBackup reads a backup to its end, and returns nil if it is whole.
func CheckBackup(r io.Reader) error {
	for _, err := range ReadBackup(r) {
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadBackup walks a backup. The checksum comes last, so nothing may be taken
// for true until the walk has ended without an error. A format after
// FirstFormat comes first, as a write to FormatKey.
func ReadBackup(r io.Reader) iter.Seq2[Write, error] {
	return func(yield func(Write, error) bool) {
		in := backupReader{rest: bufio.NewReader(r), sum: sha256.New()}
		format := in.header()
		if in.err == nil && format > FirstFormat && !yield(formatWrite(format), nil) {
			return
		}
		for space := in.field(); len(space) > 0; space = in.field() {
			record := Write{string(space), string(in.field()), in.field()}
			if in.err == nil && !yield(record, nil) {
				return
			}
		}
		if in.trailer(); in.err != nil {
			yield(Write{}, in.err)
		}
	}
}

// A backupReader reads nothing more after its first error.
type backupReader struct {
	rest io.Reader
	sum  hash.Hash
	err  error
}

func (r *backupReader) header() (format int) {
	if magic := r.take(int64(len(backupMagic))); !bytes.HasPrefix([]byte(backupMagic), magic) {
		r.err = ErrNotBackup
	}
	format = int(r.number())
	if r.err == nil {
		r.err = CheckFormat(format)
	}
	return format
}

func (r *backupReader) trailer() {
	if r.err != nil {
		return
	}
	got, err := io.ReadAll(io.LimitReader(r.rest, sha256.Size+1))
	if r.err = err; err == nil && !bytes.Equal(got, r.sum.Sum(nil)) {
		r.err = fmt.Errorf("%w: its checksum is wrong", ErrBadBackup)
	}
}

func (r *backupReader) field() []byte {
	size := r.number()
	if size > 2*maxValue {
		r.err = fmt.Errorf("%w: a record claims %d bytes", ErrBadBackup, size)
	}
	if field := r.take(size); r.err == nil {
		return field
	}
	return nil
}

func (r *backupReader) number() int64 {
	if b := r.take(4); r.err == nil {
		return int64(binary.BigEndian.Uint32(b))
	}
	return 0
}

// take grows its buffer as bytes come, since n may be an altered length.
func (r *backupReader) take(n int64) []byte {
	b := []byte{}
	for r.err == nil && int64(len(b)) < n {
		part := int(min(n-int64(len(b)), 64<<10))
		b = slices.Grow(b, part)
		part, r.err = io.ReadFull(r.rest, b[len(b):][:part])
		b = b[:len(b)+part]
	}
	if errors.Is(r.err, io.EOF) || errors.Is(r.err, io.ErrUnexpectedEOF) {
		r.err = fmt.Errorf("%w: it ends too soon", ErrBadBackup)
	}
	r.sum.Write(b)
	return b
}
