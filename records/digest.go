package records

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// keptDigestLines is how long news without a turn is kept if no digest takes it, as during an absence.
const keptDigestLines = 28 * 24 * time.Hour

var (
	digestByAge = store.NewIndex("age", func(line item.DigestLine) (string, bool) { return store.TimeKey(line.At), true })
	digestLines = store.NewTable("digest", digestByAge)
)

func digestPrefix(person string) string { return person + " " }

// AddDigestLines stores news without a turn. A person has one line for each item, the newest.
func (r *Records) AddDigestLines(tx *store.Tx, lines ...item.DigestLine) error {
	for _, line := range lines {
		key := digestPrefix(line.Person) + string(line.Item)
		stored, err := Lookup(r, tx, digestLines, key)
		if err != nil {
			return err
		}
		if stored.At.After(line.At) {
			continue
		}
		if err := digestLines.Put(tx, key, line); err != nil {
			return err
		}
	}
	return nil
}

// DigestLines returns a person's news without a turn from a time on, the newest first.
// person is a lower-case login. Whoever shows a line must check who may see its item.
func (r *Records) DigestLines(person string, since time.Time) ([]item.DigestLine, error) {
	return Read(r, func(tx *store.Tx) (lines []item.DigestLine, err error) {
		stored, err := values(r, digestLines.Range(tx, store.Prefix(digestPrefix(person))), All)
		if err != nil {
			return nil, err
		}
		for _, line := range stored {
			if line.At.Before(since) {
				continue
			}
			rec, err := r.Get(tx, line.Item)
			if err != nil {
				return nil, err
			}
			if rec.ID != "" && rec.BelongsInDigest(line, time.Now()) {
				lines = append(lines, line)
			}
		}
		slices.SortFunc(lines, func(a, b item.DigestLine) int { return b.At.Compare(a.At) })
		return lines, nil
	})
}

func expiredDigestLines(tx *store.Tx, now time.Time) iter.Seq2[store.Entry, error] {
	return digestByAge.Range(tx, before(now.Add(-keptDigestLines)))
}

// RemoveDigestLines removes lines that have been shown, unless newer ones have replaced them.
func (r *Records) RemoveDigestLines(tx *store.Tx, lines ...item.DigestLine) error {
	for _, line := range lines {
		key := digestPrefix(line.Person) + string(line.Item)
		stored, err := Lookup(r, tx, digestLines, key)
		if err != nil {
			return err
		}
		if stored.At.After(line.At) {
			continue
		}
		if err := digestLines.Delete(tx, key); err != nil {
			return err
		}
	}
	return nil
}

// byOwnPull has the people's open pull requests that are no drafts.
var byOwnPull = store.NewIndex("own pull", func(rec Record) (string, bool) {
	if rec.Thread == nil || !rec.Thread.IsPersonsOpenPull() {
		return "", false
	}
	return digestPrefix(strings.ToLower(rec.Thread.Header.Author.Login)), true
})

// OpenPullsBy returns up to limit of a person's open pull requests that are no drafts.
// person is a lower-case login.
func (r *Records) OpenPullsBy(tx *store.Tx, person string, limit int) ([]Record, error) {
	ids, err := Keys[item.ID](byOwnPull.Range(tx, store.Prefix(digestPrefix(person))), limit)
	if err != nil {
		return nil, err
	}
	return r.getAll(tx, ids)
}
