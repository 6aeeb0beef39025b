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
//  4. If the function reaches a sleep, a wait or a step that must be retried later, the
//     pass saves the run as [Sleeping] and frees the slot. A timer, an event or the end
//     of another run sends it back to the queue for a slot. pause.go tells which waits
//     are too short to leave memory for.
//  5. The run ends as [Succeeded], [Failed] or [Stopped]. The same transaction wakes
//     the runs that await it, advances the queues, and emits its end event.
//  6. A timer deletes the run after [Config.KeepRuns].
//
// # Tables
//
//	flow.runs       run                       -> runRecord
//	flow.steps      run, position             -> stepRecord
//	flow.inputs     run, position             -> one input of a batch that is still collecting
//	flow.receipts   run, digest, count        -> the result of a start or emit inside a step
//	flow.events     name, key, sequence       -> eventRecord
//	flow.waits      name, key, sequence, run  -> nothing; the name is empty in a wait for a run
//	flow.wakeups    name, key                 -> the sequence of the last wait that is still to be woken
//	flow.ids        flow or event, id         -> idRecord
//	flow.schedules  flow, name                -> scheduleRecord
//	flow.counts     flow                      -> tally
//
// Timers and queues are indexes of flow.runs, so saving a run also sets its timer
// and its place in a queue. [Engine.saveRun] keeps its waits and the counts in step too.
//
// # Goroutines
//
//   - The goroutine that calls [Engine.Run] fires the timers.
//   - Each working or parked run has a pass goroutine, which makes all of the pass's writes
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
// Read them in this order. The first three rows are the core.
//
//	Starting runs      define.go, spec.go, start.go, run_record.go, run_store.go, engine.go
//	Scheduling runs    queue.go, permits.go, slots.go, timers.go, end.go
//	Executing a pass   pass.go, pass_exit.go, history.go, step.go, try.go, launch.go, policy.go
//	Waiting            pause.go, wait.go, wake.go, invoke.go, map.go
//	Other calls        transact.go, patch.go, context.go, receipt.go, hook.go, errors.go
//	Other starts       event.go, trigger.go, registry.go, collect.go, option.go, ids.go,
//	                   schedule.go, cron.go
//	Controlling runs   run.go, stop.go, retry.go, query.go, counts.go, rewrite.go, replica.go
//	Upkeep             crash.go, sweep.go
//	Stored data        tables.go, keys.go, step_record.go, status.go, sequence.go,
//	                   timestamp.go, encode.go
package flow
