// Package records is what pager remembers. Start with [Record], which is an item together
// with its card, and with [Records.Save].
//
// # Pending renders
//
// Records say what should be in the chat, and package show makes the chat match them. To
// do that for one record is to render it. There is no queue of messages:
//
//  1. A webhook changes an item. [Records.Save] stores it with a [PendingRender], which
//     puts it in an index.
//  2. show takes the first item of that index from [Records.NextPending], reads its
//     record as it is by then, and sends or edits its card.
//  3. [Records.MarkRendered] notes the card, and clears the pending render unless the
//     item has changed again meanwhile.
//
// So ten changes that arrive while an item waits cost one edit, and a restart loses no work.
// paging.go decides whether a render makes a sound. When more items wait than a chat can
// take, they are folded into a storm summary: see [Fold].
//
// # Tables
//
//	items       item id                -> Record; those of one person are indexed by their owner
//	unsettled   repository id, item id -> true: GitHub has yet to settle the item
//	topics      owner, chat            -> Topic; indexed by chat and topic id
//	chats       a group's old id       -> its id since it became a supergroup
//	contacts    Telegram id            -> Contact
//	repos       repository id          -> Repo
//	repo names  lower-case name        -> repository id, for past names too
//	unreadable  repository id or name  -> Unreadable
//	hooks       hook id                -> Hook
//	receipts    what arrived           -> when it was stored; indexed by that time
//	audit       time, item id, button  -> AuditEntry; indexed by item
//	digest      login, item id         -> item.DigestLine; indexed by its time
//	sent lists  chat, message id       -> SentList; indexed by its time
//	absences    "all"                  -> every item.Absence
//	mutes       "all"                  -> every Mute
//	values      name                   -> text
//
//	listing changes     time, random number, item id  -> true: see ListingChange
//	permissions         repository id, login          -> Permission; indexed by expiry
//	permission queries  repository id, login, item id -> PermissionQuery; indexed by age and by order
//
// The items have these indexes. Their names and keys are stored, so a change to either
// needs a migration.
//
//	lag      priority, chat, time   pending renders
//	failed   priority, time         pending renders that have failed before
//	due      step, time             items that will change by themselves
//	listing  chat, section, time    items that are open, or snoozed with Later
//	turn     chat, people, section  the same, by whose turn it is
//	expiry   time                   items that will be deleted
//	anchor   lookup key             for signals that do not name their item
//	card     chat, message id       the item's card
//	notice   chat, message id       the item's last notice
//	fold     chat, group, time      items that are in a storm summary
//	author   chat, login            listed threads that an outsider has opened
//	spam     nothing                items whose prompt names other threads
//	repo     repository id          for a rename or a change of privacy
//	own pull login                  the people's open pull requests
//
//	escalation  under way or over, time  items that have had an escalation
//
// Other packages keep their own tables in the same database.
//
// # Transactions
//
// Methods that take a [store.Tx] are part of the caller's transaction. The others make
// their own, and must not be called inside one.
//
// This package promises no stable API.
package records
