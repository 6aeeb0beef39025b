// Package flow runs ordinary Go functions durably, inside the program that
// defines them, on a [store.DB].
//
// A flow does its work in named steps, and each result is saved. A run that must
// wait leaves memory, and when it is due the function is called again from the
// top: finished steps return their saved results, and the first unfinished one
// goes on. The same happens after a crash. So everything with an effect belongs
// in a step; the code between steps, deferred calls included, runs on every pass.
//
// The engine is built from three mechanisms, all of them rows in the store:
//
//   - a timer for each run, for whatever it next waits for on the clock;
//   - waiting lines, one before each limit that a run must pass;
//   - events, which stop, wake and start runs in the write that emits them.
//
// It keeps these tables:
//
//	flow.runs      run                 -> record; its indexes are the timers and lines
//	flow.steps     run, position       -> entry
//	flow.inputs    run, position       -> an input of a batch that is still open
//	flow.receipts  run, digest, count  -> the result of a start or emit inside a step
//	flow.events    name, key, sequence -> data
package flow
