package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// A DamagedError reports one record that fails its checksum or does not decode
// into the table's type. The other records are not affected.
type DamagedError struct {
	Table, Key string
	Err        error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("record %q of table %s is damaged: %v", e.Key, e.Table, e.Err)
}

func (e *DamagedError) Unwrap() error { return e.Err }

var errChecksum = errors.New("wrong checksum")

// An indexEntry is a row's sort key in one index. A record includes its entries, so that
// Put can remove them without decoding the old value, and even if the sort functions
// have changed since the row was written.
type indexEntry struct{ index, sortKey string }

// encodeRecord returns the record of a row, which is the row as a backend stores it:
//
//	checksum                  4 bytes
//	number of index entries   uvarint
//	index name, sort key ...  for each entry, each string after its length as a uvarint
//	value                     JSON
func encodeRecord(key string, entries []indexEntry, value []byte) []byte {
	const typicalEntryBytes = 48
	b := make([]byte, crc32.Size, crc32.Size+1+typicalEntryBytes*len(entries)+len(value))
	b = binary.AppendUvarint(b, uint64(len(entries)))
	for _, e := range entries {
		b = appendString(b, e.index)
		b = appendString(b, e.sortKey)
	}
	b = append(b, value...)
	binary.BigEndian.PutUint32(b, checksum(key, b[crc32.Size:]))
	return b
}

func decodeRecord(key string, b []byte) (entries []indexEntry, value []byte, err error) {
	if len(b) <= crc32.Size || binary.BigEndian.Uint32(b) != checksum(key, b[crc32.Size:]) {
		return nil, nil, errChecksum
	}
	count, n := binary.Uvarint(b[crc32.Size:])
	b = b[crc32.Size+n:]
	entries = make([]indexEntry, count)
	for i := range entries {
		entries[i].index, b = cutString(b)
		entries[i].sortKey, b = cutString(b)
	}
	return entries, b, nil
}

// checksum covers the key too, so that an altered key is noticed.
func checksum(key string, body []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // cheap: package crc32 builds this table only once
	return crc32.Update(crc32.Checksum([]byte(key), table), table, body)
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func cutString(b []byte) (s string, rest []byte) {
	size, n := binary.Uvarint(b)
	return string(b[n:][:size]), b[n:][size:]
}
