package main

import (
	"strings"
	"testing"

	"github.com/pager/pager/flow"
)

func TestRunsShowSaysThatTheCleanUpFailed(t *testing.T) {
	var out strings.Builder
	run := flow.Summary{Status: flow.Stopped, OnStopError: &flow.Failure{Name: flow.NameError, Message: "no answer"}}
	printRun(&out, flow.Detail{Summary: run})
	if want := "its clean-up failed: Error: no answer"; !strings.Contains(out.String(), want) {
		t.Errorf("%q is missing from:\n%s", want, out.String())
	}
}
