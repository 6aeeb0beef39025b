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
)

// CheckBackup reads a backup to its end, and returns nil if it is intact.
func CheckBackup(r io.Reader) error {
	for _, err := range ReadBackup(r) {
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadBackup iterates over the writes that restore a backup. If the backup's format is
// newer than FirstFormat, the first write sets FormatKey.
//
// The checksum is at the end of the backup, so trust none of the writes until the
// iteration has ended without an error.
func ReadBackup(r io.Reader) iter.Seq2[Write, error] {
	return func(yield func(Write, error) bool) {
		in := backupReader{source: bufio.NewReader(r), sum: sha256.New()}
		format := in.readHeader()
		if in.err == nil && format > FirstFormat {
			if !yield(formatWrite(format), nil) {
				return
			}
		}
		for {
			space := in.readField()
			if len(space) == 0 { // the end marker, or an error
				break
			}
			key := in.readField()
			value := in.readField()
			if in.err != nil {
				break
			}
			if !yield(Write{Space: string(space), Key: string(key), Value: value}, nil) {
				return
			}
		}
		in.verifyChecksum()
		if in.err != nil {
			yield(Write{}, in.err)
		}
	}
}

// A backupReader reads the parts of a backup. It keeps its first error in err, and reads
// nothing after that.
type backupReader struct {
	source io.Reader
	sum    hash.Hash // of everything read so far
	err    error
}

func (r *backupReader) readHeader() (format int) {
	// A file that ends in the middle of the magic counts as a truncated backup.
	magic := r.readBytes(int64(len(backupMagic)))
	if !bytes.HasPrefix([]byte(backupMagic), magic) {
		r.err = ErrNotBackup
	}
	format = int(r.readUint32())
	if r.err == nil {
		r.err = CheckFormat(format)
	}
	return format
}

func (r *backupReader) verifyChecksum() {
	if r.err != nil {
		return
	}
	// Ask for one byte too many, to notice anything that follows the checksum.
	got, err := io.ReadAll(io.LimitReader(r.source, sha256.Size+1))
	if err != nil {
		r.err = err
		return
	}
	if !bytes.Equal(got, r.sum.Sum(nil)) {
		r.err = fmt.Errorf("%w: its checksum is wrong", ErrBadBackup)
	}
}

// readField reads a length and that many bytes. It returns nil after an error.
func (r *backupReader) readField() []byte {
	size := r.readUint32()
	if size > 2*maxValueBytes {
		r.err = fmt.Errorf("%w: a record claims %d bytes", ErrBadBackup, size)
	}
	field := r.readBytes(size)
	if r.err != nil {
		return nil
	}
	return field
}

func (r *backupReader) readUint32() int64 {
	b := r.readBytes(4)
	if r.err != nil {
		return 0
	}
	return int64(binary.BigEndian.Uint32(b))
}

// readBytes reads n bytes, or as many as come before an error. n may be a corrupt
// length, so the buffer grows only as the bytes arrive.
func (r *backupReader) readBytes(n int64) []byte {
	const maxChunk = 64 << 10
	b := []byte{}
	for r.err == nil && int64(len(b)) < n {
		chunk := int(min(n-int64(len(b)), maxChunk))
		b = slices.Grow(b, chunk)
		var read int
		read, r.err = io.ReadFull(r.source, b[len(b):len(b)+chunk])
		b = b[:len(b)+read]
	}
	if errors.Is(r.err, io.EOF) || errors.Is(r.err, io.ErrUnexpectedEOF) {
		r.err = fmt.Errorf("%w: it ends too soon", ErrBadBackup)
	}
	r.sum.Write(b)
	return b
}
