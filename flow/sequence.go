package flow

import (
	"encoding/base32"
	"encoding/binary"
	"math/rand/v2"

	"github.com/pager/pager/records/store"
)

// next returns a number above that of every stored run and event, whatever the
// clock has done. It follows the clock's nanoseconds, so no counter is stored.
func (e *Engine) next(tx *store.Tx) (int64, error) {
	if e.sequence == 0 {
		last, err := lastSequence(tx)
		if err != nil {
			return 0, err
		}
		e.sequence = last
	}
	e.sequence = max(e.sequence+1, int64(now()))
	return e.sequence, nil
}

func lastSequence(tx *store.Tx) (last int64, err error) {
	for row, err := range runs.Range(tx, store.Span{Reverse: true}) {
		if err == nil {
			last = max(sequenceOf(row.Key), row.Value.Ticket)
			break
		} else if !damaged(err) {
			return 0, err
		}
	}
	newest, err := take(tx, eventsByAge, store.Span{Reverse: true}, 1)
	for _, entry := range newest {
		last = max(last, store.KeyInt(entry.Sort))
	}
	return last, err
}

// A run's id is its sequence number, so that ids sort by age, and two random
// bytes, so that two databases do not hand out the same idempotency keys.
var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")

func newID(sequence int64) string {
	id := binary.BigEndian.AppendUint64(make([]byte, 0, 10), uint64(sequence))
	return idEncoding.EncodeToString(binary.BigEndian.AppendUint16(id, uint16(rand.Uint32())))
}

func sequenceOf(id string) int64 {
	b, err := idEncoding.DecodeString(id)
	if err != nil || len(b) < 8 {
		return 0
	}
	return int64(binary.BigEndian.Uint64(b))
}
