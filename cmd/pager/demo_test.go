package main

import (
	"strings"
	"testing"
)

func TestTheDemoListensOnlyOnLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		var out strings.Builder
		code := run(invocation{ctx: t.Context(), stdout: &out, stderr: &out}, []string{"demo", "--serve", "--listen", address})
		if code != exitUsage || !strings.Contains(out.String(), "not a loopback address") {
			t.Errorf("%s: exit %d: %s", address, code, &out)
		}
	}
}
