package main

import (
	"testing"
)

func TestTheDemoListensOnlyOnLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		runLine(t, "demo --serve --listen "+address).expect(t, exitUsage, "not a loopback address")
	}
}
