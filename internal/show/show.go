// Package show makes the chats match the records. Once pager runs, it is the only code
// that writes to a chat, and all that it writes passes one privacy gate, [Audience].
//
// There is no queue of messages. Saving a changed item marks its record as pending. A
// render then reads the record as it is by that time, and does whatever the chat lacks.
// So ten changes to an item that is waiting for its turn cost one edit.
//
// One render goes through these files:
//
//  1. run.go: [Reconciler.Run] picks the pending item with the best priority, and locks it.
//  2. render.go reads its record, and decides between a new card and an edit. Before
//     either, private_notice.go tells people of their own turns in their private chats.
//  3. send.go sends a new card, in the topic that topic.go finds or makes. Or edit.go
//     edits the card, and notice.go sends a notice if the edit should make a sound.
//     If Telegram refuses a message, fallback.go tries a simpler one.
//  4. record.go stores what the chat now shows, and clears the pending mark.
//  5. cleanup.go deletes replaced messages and renames the topic, later and at the
//     lowest priority.
//
// The schedule renders too, through steps.go: the items that change at a set time, and
// those that Run failed to render. Messages that are not cards go through [Reconciler.SendReply].
//
// The package promises no stable API.
package show

import (
	"log/slog"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/telegram"
)

// A Layout says what gets a topic of its own.
type Layout string

// The layouts.
const (
	ByItem Layout = "item"  // each item
	ByRepo Layout = "repo"  // each repository
	Plain  Layout = "plain" // nothing
)

// Config is what a [Reconciler] works with. Every field is required.
type Config struct {
	Records      *records.Records
	Telegram     *telegram.Client
	Policy       func() item.Policy // called for each render, since the settings can be reloaded
	Layout       Layout
	InQuietHours func(time.Time) bool // reports whether only urgent cards may sound at a time
	// InPersonsQuietHours is InQuietHours for the private notices of one person, given by Telegram id.
	InPersonsQuietHours func(person int64, t time.Time) bool
	Log                 *slog.Logger
}

// A Reconciler renders items. It is safe for concurrent use.
type Reconciler struct {
	records    *records.Records
	telegram   *telegram.Client
	policy     func() item.Policy
	layout     Layout
	quietHours func(time.Time) bool
	log        *slog.Logger

	personsQuietHours func(int64, time.Time) bool

	itemLocks  locks // by item id; held for the whole of a render
	topicLocks locks // by the topic's owner
	listLocks  locks // by the Telegram id of a list's person
	chats      chatCache
	rejections rejectionCache
	unrecorded unrecordedWrites
}

// New returns a Reconciler. It renders nothing until [Reconciler.Run] or one of its steps runs.
func New(cfg Config) *Reconciler {
	return &Reconciler{
		records:           cfg.Records,
		telegram:          cfg.Telegram,
		policy:            cfg.Policy,
		layout:            cfg.Layout,
		quietHours:        cfg.InQuietHours,
		personsQuietHours: cfg.InPersonsQuietHours,
		log:               cfg.Log,
		chats:             chatCache{known: map[int64]chatInfo{}},
		rejections:        rejectionCache{byItem: map[item.ID]rejectedCalls{}},
	}
}

// InQuietHours reports whether t is in the quiet hours, when only urgent messages may sound.
func (r *Reconciler) InQuietHours(t time.Time) bool { return r.quietHours(t) }
