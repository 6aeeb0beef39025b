package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// A shape is a kind of work for an engine. Its size is a number of runs, unless its
// description says otherwise.
type shape struct {
	name        string
	description string
	// size is what engines are compared at. If it is 0, each gets as much as it does in -length.
	size int
	// smallSize is compared with ten times as much.
	smallSize int
	// factor is how many times as fast as the fastest peer flow should be.
	factor float64
}

const (
	shapeSteps   = "steps"
	shapeKeyed   = "keyed"
	shapeWait    = "wait"
	shapeFanOut  = "fanout"
	shapeSleeps  = "sleeps"
	shapeLimited = "limited"
	shapeLarge   = "large"
	shapeOneKey  = "onekey"
	shapeLong    = "long"
)

func shapes() []shape {
	return []shape{
		{name: shapeSteps, description: "runs of three saved steps", smallSize: 2000, factor: 10},
		{name: shapeKeyed, description: "such runs, five for each key, one after another", smallSize: 1000, factor: 10},
		{name: shapeWait, description: "runs of a step, a wait that an event ends, and a step", smallSize: 1000, factor: 10},
		{name: shapeFanOut, description: "children of one run, each of one step", size: 1000, smallSize: 1000, factor: 10},
		{name: shapeSleeps, description: "sleeps of 1 ms in one run", size: 2000, smallSize: 200, factor: 2},
		{name: shapeLimited, description: "runs of three steps under a rate limit", smallSize: 1000, factor: 10},
		{name: shapeLarge, description: "runs whose step returns 1 MB", smallSize: 20, factor: 2},
		// These two are only for comparing sizes.
		{name: shapeOneKey, description: "runs of three steps under one key's limit", smallSize: 1000},
		{name: shapeLong, description: "steps in one run", smallSize: 100},
	}
}

func shapeNames() (names []string) {
	for _, s := range shapes() {
		names = append(names, s.name)
	}
	return names
}

func (o options) chosenShapes() []shape {
	return slices.DeleteFunc(shapes(), func(s shape) bool { return !slices.Contains(o.shapes, s.name) })
}

const (
	stepsPerRun = 3
	runsPerKey  = 5
	shortSleep  = time.Millisecond
	// highLimit is never reached, so a shape with a limit measures what keeping count costs.
	highLimit   = 1_000_000
	concurrency = 64   // goroutines that start runs or send requests
	maxWorking  = 1000 // runs that may work at once
)

// A job is the input of a run, in any engine.
type job struct {
	Text string `json:",omitempty"`
	Key  string `json:",omitempty"`
	// Size is the number of children, sleeps or steps, or the bytes of the result.
	Size int `json:",omitempty"`
}

// A jobMaker makes jobs whose keys no earlier ones had.
type jobMaker struct{ keysUsed int }

// jobsFor returns the runs that make up work of a shape and size.
func (m *jobMaker) jobsFor(shape string, size int) []job {
	if shape == shapeFanOut || shape == shapeSleeps || shape == shapeLong {
		return []job{{Size: size}}
	}
	jobs := make([]job, size)
	text := input()
	for i := range jobs {
		jobs[i] = job{Text: text}
		switch shape {
		case shapeKeyed:
			jobs[i].Key = fmt.Sprint("key-", m.keysUsed+i/runsPerKey)
		case shapeWait:
			jobs[i].Key = fmt.Sprint("key-", m.keysUsed+i)
		case shapeLarge:
			jobs[i].Size = 1 << 20
		}
	}
	m.keysUsed += size
	return jobs
}

// input is the input of most runs.
func input() string { return strings.Repeat("x", 200) }

var noise = sync.OnceValue(func() string {
	b := make([]byte, 3<<20)
	_, _ = rand.Read(b) // never fails
	return base64.StdEncoding.EncodeToString(b)
})

// largeResult returns up to 4 MB of text that does not compress.
func largeResult(size int) string { return noise()[:size] }

// An engine does the work of the shapes that it can express.
type engine interface {
	// run does work of a shape and size, and returns once its end is stored.
	run(ctx context.Context, shape string, size int) error
	close() error
}
