// Package e2e holds the tests of the whole program, and no other code. They run pager
// between stand-ins for GitHub (fakehub) and Telegram (fakegram), never the real services.
//
// # Finding a test
//
// Each test is named for the behaviour that it checks, and each file for its subject:
// snooze_test.go, privacy_test.go, poll_test.go and so on. docs/promises.md names a test
// for each promise. To list or run the tests about something:
//
//	go test ./internal/e2e -list Merge
//	go test ./internal/e2e -run Merge
//
// Helpers that many files use are in the rig*_test.go files.
//
// # The rig in simulated time
//
// Most tests use a rig (rig_test.go). It runs pager inside the test's process, with a real
// store and an in-memory network, in a [testing/synctest] bubble. The clock starts at
// midnight UTC on 1 January 2000 and jumps whenever all goroutines are blocked, so an hour
// passes in a moment. GitHub has the repository acme/shop, which "maintainer" owns and
// where "visitor" is an outsider. A new test looks like this:
//
//	func TestCloseClosesTheIssue(t *testing.T) {
//		t.Parallel()
//		withPager(t, func(r *rig) {
//			issue := r.repo.OpenIssue("visitor", "A bug", "")
//			card := r.card("A bug")
//			r.wantText(card.Text, "visitor opened it")
//
//			r.press(card, "Close", "Completed")
//			r.advance(time.Minute)
//			wantEqual(r, "closed", issue.State().Closed, true)
//		})
//	}
//
// Settings follow the function, as PAGER_ variables or pieces of pager.toml. withApp,
// withPollingOnly, withTeam and withControlRepo start from other setups. When a test fails,
// the rig prints the chat and pager's log.
//
// # The rig with a real process
//
// A processRig (rig_process_test.go) builds the binary, and runs it in real time against the
// same stand-ins on loopback. It is slower, so use it only for what needs a process: the
// command line, signals, kill -9, memory, and a standby. Wait with waitUntil, never with a
// sleep.
//
// # The simulated month
//
// The month*_test.go files are one test, which looks for the bugs that nobody thought to
// write a test for. From a seed, it makes random activity on GitHub and in the chat, and
// random faults: outages, lost answers, reordered webhooks, restarts and a full disk. A simple
// model says what should be waiting. Every write to the chat is checked for leaks and false
// statements. Fifteen times the faults end, and the chat must then match the model. Start at
// month_test.go; CONTRIBUTING.md says how to run more seeds, or replay one.
//
// The team_month*_test.go files are a second month, for a team with rules, two groups and
// threads in other people's repositories. Its model says whose turn each thread is.
//
// Two more groups have a setup of their own. crash_test.go repeats the main scenarios with a
// crash at every commit and outside call. The released*_test.go files open the data that the
// first release stored: see testdata/released/README.md.
//
// # Running in parallel
//
// The tests mostly wait for the disk or for a process, so they run in parallel. Two kinds
// do not: those that measure memory or latency, and those that replay the first release's
// story, which seeds the process's random numbers.
package e2e
