package main

import (
	"context"
	"encoding/binary"
	"errors"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
)

// floor is the four writes of a run of three steps on bare bbolt, with shared commits and
// nothing else: no encoding, no indexes, and no way to resume.
type floor struct {
	db      *bolt.DB
	writes  chan write
	stopped chan struct{}
	last    atomic.Uint64
}

type put struct {
	bucket     string
	key, value []byte
}

type write struct {
	puts []put
	done chan error
}

func openFloor(path string) (*floor, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{InitialMmapSize: 1 << 30})
	if err != nil {
		return nil, err
	}
	f := &floor{db: db, writes: make(chan write, 4*maxWorking), stopped: make(chan struct{})}
	go f.commitAll()
	return f, nil
}

// commitAll commits together whatever has arrived during the last commit.
func (f *floor) commitAll() {
	defer close(f.stopped)
	for first := range f.writes {
		batch := []write{first}
		for range len(f.writes) {
			batch = append(batch, <-f.writes)
		}
		err := f.db.Update(func(tx *bolt.Tx) error { return apply(tx, batch) })
		for _, w := range batch {
			w.done <- err
		}
	}
}

func apply(tx *bolt.Tx, batch []write) error {
	for _, w := range batch {
		for _, p := range w.puts {
			bucket, err := tx.CreateBucketIfNotExists([]byte(p.bucket))
			if err != nil {
				return err
			}
			if err := bucket.Put(p.key, p.value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *floor) write(puts ...put) error {
	done := make(chan error, 1)
	f.writes <- write{puts: puts, done: done}
	return <-done
}

func (f *floor) run(_ context.Context, _ string, size int) error { return startThenWait(size, f.start) }

func (f *floor) start(int) (func() error, error) {
	id := binary.BigEndian.AppendUint64(nil, f.last.Add(1))
	run := func(status string) put { return put{bucket: "runs", key: id, value: []byte(status + input())} }
	step := func(n byte) put { return put{bucket: "steps", key: append(id[:8:8], n), value: []byte("200")} }
	if err := f.write(run("working")); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(f.write(step(1)), f.write(step(2)), f.write(step(3), run("done"))) }()
	return func() error { return <-ended }, nil
}

func (f *floor) close() error {
	close(f.writes)
	<-f.stopped
	return f.db.Close()
}
