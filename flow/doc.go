// Package flow runs ordinary Go functions durably, inside the program that
// defines them, on a [store.DB].
//
// A flow is a function that does its work in named steps. A run is one execution
// of a flow for one input. The result of each step is saved. When a run has to
// wait, it leaves memory, and when it is due its function is called again from the
// top. Each such call is a pass. In a later pass the finished steps return their
// saved results without running, and the first unfinished step does real work. The
// same happens after a crash.
//
// So put everything that has an effect in a step. The code between steps, including
// deferred calls, runs on every pass.
//
// To begin, call [New], [Define] each flow, and call [Engine.Run]. Then start runs
// with [Flow.Start]. The rest of this comment is for those who read the source.
//
// # The life of a run
//
//  1. A start saves the run as [Queued].
//  2. The run goes through one queue for each limit in its [Spec]. The last queue is
//     for a slot, which is the right to work in memory. A run that nothing holds back
//     gets its slot in the transaction that started it.
//  3. With a slot the run is [Working], and a pass calls the flow's function.
//  4. If the function reaches a sleep, a wait, an invoke or a step that must be
//     retried later, the pass saves the run as [Sleeping] and frees the slot. A timer,
//     an event or the end of the invoked run sends it back to the queue for a slot.
//  5. The run ends as [Succeeded], [Failed] or [Stopped]. The same transaction wakes
//     the run that invoked it, advances the queues, and emits its end event.
//  6. A timer deletes the run after [Config.KeepRuns].
//
// # Tables
//
//	flow.runs      run                  -> runRecord
//	flow.steps     run, position        -> stepRecord
//	flow.inputs    run, position        -> one input of a batch that is still collecting
//	flow.receipts  run, digest, count   -> the result of a start or emit inside a step
//	flow.events    name, key, sequence  -> eventRecord
//
// Timers and queues are indexes of flow.runs, so saving a run also sets its timer
// and its place in a queue.
//
// # Goroutines
//
//   - The goroutine that calls [Engine.Run] fires the timers.
//   - Each working run has a pass goroutine, which makes all of the pass's writes
//     except those that a step makes itself.
//   - The flow's function has a goroutine, and so has each try of a step. The pass
//     can abandon either one.
//
// No goroutine polls the queues. The transaction that makes room also moves the next
// run up. The store calls the functions given to Update one at a time, and that is
// all the locking that the queues and slots need.
//
// # Files
//
//	Defining flows     define.go, spec.go, policy.go, trigger.go, registry.go
//	Controlling runs   start.go, run.go, stop.go, retry.go, event.go, query.go, rewrite.go
//	Calls in a flow    step.go, transact.go, wait.go, invoke.go, patch.go, context.go
//	Scheduling runs    engine.go, collect.go, queue.go, slots.go, timers.go, end.go
//	Executing a pass   pass.go, pass_exit.go, try.go, history.go, receipt.go, launch.go
//	Stored data        tables.go, keys.go, run_record.go, run_store.go, step_record.go,
//	                   status.go, sequence.go, timestamp.go, encode.go
//	Errors             errors.go
package flow
