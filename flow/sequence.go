package flow

import (
	"encoding/base32"
	"encoding/binary"
	"math/rand/v2"

	"github.com/pager/pager/records/store"
)

// nextSequence returns a number that is above those of all stored runs and events, even
// if the clock has been set back. Normally the number is the current timestamp, so no
// counter has to be stored. Call it inside Update.
func (e *Engine) nextSequence(tx *store.Tx) (int64, error) {
	if err := e.skipSequenceTo(tx, int64(now())-1); err != nil {
		return 0, err
	}
	e.lastSequence++
	return e.lastSequence, nil
}

// skipSequenceTo makes nextSequence return only numbers above n.
func (e *Engine) skipSequenceTo(tx *store.Tx, n int64) error {
	if e.lastSequence == 0 {
		last, err := lastStoredSequence(tx)
		if err != nil {
			return err
		}
		e.lastSequence = last
	}
	e.lastSequence = max(e.lastSequence, n)
	return nil
}

// lastStoredSequence returns the highest sequence number in the newest readable run
// and the newest event.
func lastStoredSequence(tx *store.Tx) (int64, error) {
	var last int64
	for row, err := range runs.Range(tx, store.Span{Reverse: true}) {
		if isDamaged(err) {
			continue
		}
		if err != nil {
			return 0, err
		}
		last = max(sequenceOf(row.Key), row.Value.QueueSequence)
		break
	}
	newest, err := scanIndex(tx, eventsByAge, store.Span{Reverse: true}, 1)
	if err != nil {
		return 0, err
	}
	if len(newest) > 0 {
		last = max(last, store.KeyInt(newest[0].Sort))
	}
	return last, nil
}

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz")

// newRunID encodes a sequence number and two random bytes. The number makes ids sort by
// age. The random bytes keep two databases from giving out the same idempotency keys.
func newRunID(sequence int64) string {
	id := make([]byte, 0, 10)
	id = binary.BigEndian.AppendUint64(id, uint64(sequence))
	id = binary.BigEndian.AppendUint16(id, uint16(rand.Uint32()))
	return idEncoding.EncodeToString(id)
}

// sequenceOf returns the sequence number in a run's id, or 0 if the id is malformed.
func sequenceOf(id string) int64 {
	b, err := idEncoding.DecodeString(id)
	if err != nil || len(b) < 8 {
		return 0
	}
	return int64(binary.BigEndian.Uint64(b))
}
