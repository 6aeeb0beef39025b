package flow

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/pager/pager/records/store"
)

// Users' databases hold these JSON names, whatever the Go fields are called.
func TestRecordsKeepTheirStoredNames(t *testing.T) {
	const (
		failure = `{"name":"Error","message":"no"}`
		tries   = `"Tries":[{"at":"2000-01-01T00:00:00Z","name":"Error","message":"no"}],"Forgiven":1`
		target  = `{"Event":"paid","Key":"k"}`
	)
	checkRoundTrip[runRecord](t, `{"Flow":"f","Key":"k","Input":1,"Event":"e","Lineage":["g"],`+
		`"Rules":{"Group":"g","PerKey":1,"PerMinute":2,"Drop":true,"Turns":true,"Priority":3,"Join":true,"OnStop":true},`+
		`"State":"queued","Output":2,"Failure":`+failure+`,"Created":1,"Started":2,"Ended":3,"Wake":4,"Deadline":5,`+
		`"Stage":5,"Ticket":6,"Gathered":7,"Bytes":8,"HoldsKey":true,"Paced":9,"Await":`+target+`,"Awaited":true,`+
		tries+`,"Deaths":2,"Attempts":3,"Culprit":4,"Retried":5,`+
		`"Pardoned":true,"Stopping":true,"Leaving":true,"StopStep":"s","Untold":true}`)
	checkRoundTrip[stepRecord](t, `{"Name":"s","Occurrence":1,"Ended":2,"Value":3,"Failure":`+failure+`,`+
		tries+`,"Until":4,"Progress":5,"Cut":true,"Await":`+target+`,"Heard":6}`)
	checkRoundTrip[runRecord](t, `{"Flow":"f","Tick":1,"State":"queued","Created":1,"Targets":[`+target+`],"WaitSequence":2,`+
		`"Parent":"p","StopsWithParent":true,"StoppedWithParent":true,"CrashShared":true,"CrashStreak":3,"Isolated":true,`+
		`"OnStopFailure":`+failure+`,"EarlierStops":4}`)
	checkRoundTrip[stepRecord](t, `{"Name":"s","TimedOut":true,"FailedRuns":["r"]}`)
	checkRoundTrip[eventRecord](t, `{"Sequence":1,"Data":2,"At":3}`)
	checkRoundTrip[idRecord](t, `{"Run":"r","Expires":1}`)
	checkRoundTrip[scheduleRecord](t, `{"Text":"@daily UTC","Next":1,"Dormant":true}`)
	checkRoundTrip[tally](t, `{"Runs":[1,2,3,4,5,6,7],"ByCode":{"c":1},"OnStopFailed":2}`)

	// Fields that are not set take no room.
	checkRoundTrip[runRecord](t, `{"Flow":"f","State":"queued","Created":1}`)
	checkRoundTrip[stepRecord](t, `{"Name":"s"}`)
}

// checkRoundTrip checks that decoding into a T and encoding again gives the same JSON.
func checkRoundTrip[T any](t *testing.T, stored string) {
	t.Helper()
	var record T
	if err := json.Unmarshal([]byte(stored), &record); err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(record)
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != stored {
		t.Errorf("a %T is written as\n%s\nwant\n%s", record, got, stored)
	}
}

func TestRecordsWithALargeResultReadBackWhole(t *testing.T) {
	result := json.RawMessage(`["` + strings.Repeat("x", largeValue) + `"]`)
	checkEncoder(t, &stepRecord{Name: "s", Ended: 1, Value: result, Progress: json.RawMessage("2")})
	checkEncoder(t, &runRecord{Flow: "f", Input: json.RawMessage("1"), State: Succeeded, Output: result})
}

func checkEncoder[T store.Encoder](t *testing.T, record T) {
	t.Helper()
	var got T
	encoded, err := record.EncodeJSON()
	if err := errors.Join(err, json.Unmarshal(encoded, &got)); err != nil || !reflect.DeepEqual(got, record) {
		t.Errorf("a %T reads back as %+v, %v", record, got, err)
	}
}

func TestStringsDecodeAsTheyWereEncoded(t *testing.T) {
	for _, want := range []string{"", "plain é", `"quoted"`, "<a>\n", `\`} {
		data, err := encode("it", want)
		got, decodeErr := decode[string]("it", data)
		if err := errors.Join(err, decodeErr); err != nil || got != want {
			t.Errorf("%q reads back as %q, %v", want, got, err)
		}
	}
}
