package migrate

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
)

// convert applies a migration to a row of format 1, and decodes the result as today's type.
func convert[T any](t *testing.T, format1 string, change func(object)) T {
	t.Helper()
	var row object
	if err := json.Unmarshal([]byte(format1), &row); err != nil {
		t.Fatal(err)
	}
	change(row)
	format2, err := json.Marshal(row)
	if err != nil {
		t.Fatal(err)
	}
	var converted T
	if err := json.Unmarshal(format2, &converted); err != nil {
		t.Fatal(err)
	}
	return converted
}

func TestAHookOfFormatOneKeepsTheFactsOfItsSentences(t *testing.T) {
	for format1, want := range map[string]records.Hook{
		`{"id":1}`: {ID: 1},
		`{"broken":"deliveries end in \"Invalid HTTP Response: 404\" (404)"}`: {
			Broken: &records.FailedDelivery{Status: "Invalid HTTP Response: 404", Code: 404},
		},
		`{"broken":"deliveries are acknowledged by something other than this pager"}`: {
			Broken: &records.FailedDelivery{Status: "OK", Code: 200},
		},
		`{"refusal":"GitHub answered 403: No: really"}`: {Refusal: item.CallFailure{Status: 403, Message: "No: really"}},
	} {
		if got := convert[records.Hook](t, format1, hookToFormat2); !reflect.DeepEqual(got, want) {
			t.Errorf("%s became %+v, want %+v", format1, got, want)
		}
	}
}

func TestAThreadThatFormatOneCouldNotReadKeepsItsFailureAndItsDelay(t *testing.T) {
	state := convert[github.PollState](t, `{"cursors":{"feed":{"owed":{
		"#1":{"why":"GitHub answered 502: Bad Gateway","wait":30000000000},
		"#2":{"why":"no answer from GitHub: EOF","wait":120000000000},
		"#3":{"why":"GitHub answered 500: Oops","wait":900000000000}}}}}`, pollStateToFormat2)
	retries := state.Cursors["feed"].Retries
	for key, want := range map[string]struct {
		failures int
		last     item.CallFailure
	}{
		"#1": {failures: 1, last: item.CallFailure{Status: 502, Message: "Bad Gateway"}},
		"#2": {failures: 3, last: item.CallFailure{Message: "no answer from GitHub: EOF"}},
		"#3": {failures: 6, last: item.CallFailure{Status: 500, Message: "Oops"}},
	} {
		if got := retries[key]; got.Failures != want.failures || got.LastFailure != want.last {
			t.Errorf("%s became %+v, want %+v", key, got, want)
		}
	}
}
