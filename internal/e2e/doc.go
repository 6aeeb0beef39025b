// Package e2e holds the tests of the whole program, and no code.
//
// Most run a pager between the stand-ins in a testing/synctest bubble, where days pass
// at once: start at rig_test.go. The rest run the built binary in real time: start at
// process_test.go.
//
// The tests mostly wait for the disk or for a process, so they run in parallel. Two kinds
// do not: those that measure memory or latency, and those that replay the first release's
// story, which seeds the process's random numbers.
package e2e
