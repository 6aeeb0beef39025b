package item

import (
	"math"
	"slices"
	"time"
)

// A Version says which of two facts about the same thing is newer. Its numbers are
// compared from left to right, and the greater is the newer. What they mean depends
// on the fact:
//
//	a comment, or anything else with a Stamp   {Unix time, Stamp.Seq, 0}
//	a workflow run                             {run number, run id, attempt}
//
// Webhooks come late, twice and out of order. So a merge keeps the fact with the greater
// version, and never simply the one that arrived last.
//
// Versions are printed into seals (see [Offer]), so a fact's version must never change.
type Version [3]int64

func (v Version) compare(other Version) int { return slices.Compare(v[:], other[:]) }
func (v Version) after(other Version) bool  { return v.compare(other) > 0 }

// versioned is any fact that has a [Version].
type versioned interface{ version() Version }

// A Stamp is the [Version] of a fact that is ordered by GitHub's clock. That clock counts
// whole seconds, so Seq orders the facts within one second. If an issue is opened,
// labelled and closed at 12:00:00, and pager then reads it, its header has these
// stamps, the oldest first:
//
//	opened    {12:00:00, SeqFirst}
//	labeled   {12:00:00, SeqChange}
//	closed    {12:00:00, SeqEnd}
//	the read  {12:00:00, SeqRead(now)}
type Stamp struct {
	At time.Time `json:"at,omitzero"`
	// Seq is one of the constants, the result of [SeqRead], or a comment's id.
	Seq int64 `json:"seq,omitempty"`
}

// The values of [Stamp.Seq] for what webhooks say.
const (
	SeqFirst  = 0             // an opening: nothing can come before it
	SeqChange = 1             // any other change
	SeqEnd    = 2             // a closing: it is taken to follow a change, until GitHub has been asked
	SeqGone   = math.MaxInt64 // a deletion or a transfer: nothing can come after it
)

// SeqRead is the [Stamp.Seq] of what GitHub answered when it was asked at the given
// time. It is newer than the other changes of that second, and than earlier answers.
func SeqRead(at time.Time) int64 { return at.UnixNano() }

func (s Stamp) version() Version {
	if s.At.IsZero() {
		return Version{0, s.Seq}
	}
	return Version{s.At.Unix(), s.Seq}
}

func (s Stamp) after(other Stamp) bool { return s.version().after(other.version()) }

// ties reports whether two facts are of the same second, and either could have come first.
func (s Stamp) ties(other Stamp) bool {
	return s.At.Equal(other.At) && s.Seq != SeqFirst && other.Seq != SeqFirst
}
