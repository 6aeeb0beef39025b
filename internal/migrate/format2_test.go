package migrate

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

func TestAThreadOfFormatOneLosesTheTextThatWasWithdrawn(t *testing.T) {
	const (
		comment = `"at":"2030-01-01T00:00:00Z","seq":70,"by":{"login":"visitor"},"text":"the original","node":"IC_70"`
		edit    = `{"at":"2030-01-02T00:00:00Z","text":"another"}`
		thread  = `{"number":1,"page":{"title":"A bug"},"said":{"verb":"commented",` + comment + `},
			"asks":{"maintainer mentioned":{"verb":"mentioned","name":"maintainer","to":["maintainer"],` + comment + `}},
			"answer":{"at":"2029-01-01T00:00:00Z","seq":60,"verb":"commented","text":"an answer","node":"IC_60"},"edits":`
	)
	for name, c := range map[string]struct {
		edits, quotes      string
		open, wantsDetails bool
	}{
		"untouched": {edits: `{}`, quotes: "the original", open: true},
		"edited":    {edits: `{"70":{"at":"2030-01-02T00:00:00Z","text":"the edit"}}`, quotes: "the edit", open: true},
		"deleted":   {edits: `{"70":{"at":"2030-01-02T00:00:00Z","text":"_(deleted)_"}}`},
		"perhaps edited once": {
			edits:        `{"71":` + edit + `,"72":` + edit + `,"73":` + edit + `,"74":` + edit + `,"75":` + edit + `}`,
			open:         true,
			wantsDetails: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			rec := migrateRecord(t, []byte(`{"id":"i1","kind":"issue","thread":`+thread+c.edits+"}}"))
			it, upgraded := rec.Item, rec.Thread
			if got := it.Quoted(time.Now()).Text; got != c.quotes {
				t.Errorf("it quotes %q, want %q", got, c.quotes)
			}
			open, wantsDetails := it.Need(time.Now()).Open, it.WantsDetails(time.Now())
			if open != c.open || wantsDetails != c.wantsDetails {
				t.Errorf("it is open: %t, and wants details: %t", open, wantsDetails)
			}
			stored, _ := json.Marshal(upgraded)
			for _, text := range []string{"the original", "an answer", "another"} {
				if text != c.quotes && strings.Contains(string(stored), text) {
					t.Errorf("%q is still stored: %s", text, stored)
				}
			}
		})
	}
}

// migrateRecord converts a record of format 1, and fails if any of its fields is lost.
func migrateRecord(t *testing.T, format1 []byte) records.Record {
	t.Helper()
	var old object
	if err := json.Unmarshal(format1, &old); err != nil {
		t.Fatal(err)
	}
	recordToFormat2(old)
	converted, _ := json.Marshal(old)
	decoder := json.NewDecoder(bytes.NewReader(converted))
	decoder.DisallowUnknownFields()
	var rec records.Record
	if err := decoder.Decode(&rec); err != nil {
		t.Fatalf("%v in %s", err, converted)
	}
	completeRecord(&rec)
	return rec
}

func TestEveryFieldOfTheReleasedRecordsHasAPlaceAndNoneIsEnglish(t *testing.T) {
	packed, err := os.Open("../e2e/testdata/released/pager.db.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	data, _ := io.ReadAll(unpacked)
	path := filepath.Join(t.TempDir(), "pager.db")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()

	kinds := map[item.Kind]bool{}
	err = db.View(func(tx *store.Tx) error {
		for row, err := range store.NewTable[json.RawMessage]("items").Range(tx, store.Span{}) {
			if err != nil {
				return err
			}
			rec := migrateRecord(t, row.Value)
			kinds[rec.Kind] = true
			rec.History = nil // its lines are kept as they were
			stored, _ := json.Marshal(rec)
			for _, table := range []map[string]string{verbCodes, runResultCodes, dismissalCodes} {
				for english := range table {
					if bytes.Contains(stored, []byte(`:"`+english+`"`)) {
						t.Errorf("%q is still in %s", english, stored)
					}
				}
			}
		}
		return nil
	})
	if err != nil || len(kinds) != 13 {
		t.Errorf("the store has %d kinds, want the release's 13: %v", len(kinds), err)
	}
}
