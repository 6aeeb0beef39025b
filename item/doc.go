// Package item decides what needs a person. It is made of pure functions: it does no
// I/O, and is told the time. It has no wording either, only codes, which package card
// puts into words.
//
// # Where to start
//
// An [Item] is one thing that may need a person, such as an issue or a failing
// workflow. Two things change it:
//
//   - A [Signal] is something that GitHub said. [Item.Apply] merges it into the item's
//     facts. The order in which signals arrive does not matter: see [Version].
//   - A [Press] is a press on a button of the item's card. [Item.Press] accepts it only
//     if the card would still have that button: see [Offer].
//
// Whether an item needs someone is never stored. [Item.Need] works it out from the
// facts each time, and [Item.Status] then counts in what people have pressed.
//
// # An example
//
//  1. A visitor opens an issue. Apply stores the opening. No maintainer has replied
//     since, so the need is open and the status is [StatusOpen].
//  2. Ann presses Done. Press stores a [Snooze] with what was waiting then, as a [Seen].
//     The need is still open, and the status is [StatusDone].
//  3. The visitor comments. That is [News] compared with what Ann saw, so the snooze no
//     longer holds. The status is [StatusOpen] again.
//  4. Ann replies on GitHub. The need is no longer open, and the status is [StatusSettled].
//
// # Files
//
// kind.go and button.go hold the tables of kinds and of buttons. The facts of each kind
// have a file of their own, such as thread.go or workflow.go.
//
// This package promises no stable API.
package item
