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

// A listing is a row's sort string in one index. A record carries its listings,
// so that Put can remove them without decoding the old value, and whatever has
// become of the sort functions since.
type listing struct{ index, sort string }

// encodeRecord lays out a checksum, the number of listings, each listing as two
// strings with their lengths, and the value.
func encodeRecord(key string, listings []listing, value []byte) []byte {
	b := make([]byte, crc32.Size, crc32.Size+1+48*len(listings)+len(value))
	b = binary.AppendUvarint(b, uint64(len(listings)))
	for _, l := range listings {
		b = appendString(appendString(b, l.index), l.sort)
	}
	b = append(b, value...)
	binary.BigEndian.PutUint32(b, checksum(key, b[crc32.Size:]))
	return b
}

func decodeRecord(key string, b []byte) (listings []listing, value []byte, err error) {
	if len(b) <= crc32.Size || binary.BigEndian.Uint32(b) != checksum(key, b[crc32.Size:]) {
		return nil, nil, errChecksum
	}
	count, n := binary.Uvarint(b[crc32.Size:])
	b = b[crc32.Size+n:]
	listings = make([]listing, count)
	for i := range listings {
		listings[i].index, b = cutString(b)
		listings[i].sort, b = cutString(b)
	}
	return listings, b, nil
}

// checksum covers the key too, so that an altered key is noticed.
func checksum(key string, body []byte) uint32 {
	table := crc32.MakeTable(crc32.Castagnoli) // made once, by the package
	return crc32.Update(crc32.Checksum([]byte(key), table), table, body)
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func cutString(b []byte) (s string, rest []byte) {
	size, n := binary.Uvarint(b)
	return string(b[n:][:size]), b[n:][size:]
}
