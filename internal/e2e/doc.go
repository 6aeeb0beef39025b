// Package e2e holds the tests of the whole program, and no code.
//
// Most run a pager between the stand-ins in a testing/synctest bubble, where days pass
// at once: start at rig_test.go. The rest run the built binary in real time: start at
// process_test.go.
package e2e
