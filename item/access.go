package item

import (
	"fmt"
	"slices"
	"time"
)

// A RepoPart is something in a repository that pager must be able to read.
type RepoPart string

// The parts.
const (
	PartIssues RepoPart = "issues"
	PartPulls  RepoPart = "pulls"
	PartRuns   RepoPart = "runs"
)

// RepoParts returns all the parts.
func RepoParts() []RepoPart { return []RepoPart{PartIssues, PartPulls, PartRuns} }

// ReadThrough reports whether losing the given parts of a repository keeps pager from
// following items of the kind. A kind that has no part of its own is lost only with all of them.
func (k Kind) ReadThrough(parts []RepoPart) bool {
	if part := k.row().readFrom; part != "" {
		return slices.Contains(parts, part)
	}
	return len(parts) == len(RepoParts())
}

// LostAccess is the watched repositories that pager cannot read. However many
// they are, they share one item. A newer LostAccess replaces an older one.
type LostAccess struct {
	Stamp
	Began time.Time        `json:"began,omitzero"` // when the first of the present losses was reported
	Grown time.Time        `json:"grown,omitzero"` // when the newest of the losses was confirmed
	Repos []UnreadableRepo `json:"repos,omitempty"`
	// Dismissed is set if there are more unreadable repositories, for which Done has been pressed.
	Dismissed bool `json:"dismissed,omitempty"`
	// Withheld counts the repositories that [Trouble.Public] has left out.
	Withheld int `json:"-"`
}

// An UnreadableRepo is one repository of a [LostAccess].
type UnreadableRepo struct {
	ID   int64  `json:"id,omitempty"` // zero for a name in the settings that GitHub has never shown
	Name string `json:"name"`
	// Public is false also if that is not known: a repository that has vanished
	// may well have been made private.
	Public  bool        `json:"public,omitempty"`
	Parts   []RepoPart  `json:"parts"`
	Failure CallFailure `json:"failure,omitzero"` // of the first of the parts
}

// Signal returns the signal that replaces what was known.
func (l LostAccess) Signal() Signal {
	return Signal{Kind: KindTrouble, Facts: Facts{Trouble: &Trouble{Access: &l}}}
}

// Total is how many repositories there are, named or not.
func (l LostAccess) Total() int { return len(l.Repos) + l.Withheld }

func (l LostAccess) public() *LostAccess {
	all := l.Repos
	l.Repos = nil
	for _, repo := range all {
		if !repo.Public {
			l.Withheld++
			continue
		}
		repo.Failure = CallFailure{}
		l.Repos = append(l.Repos, repo)
	}
	return &l
}

// need sounds for the first repository. Those that follow only change the card.
// The spelling of its part's key must never change: see [part].
func (l LostAccess) need() Need {
	switch {
	case l.Total() > 0:
		return Need{
			Open:       true,
			Reason:     Because(ReasonAccessLost),
			newest:     Stamp{At: l.Grown, Seq: SeqRead(l.Grown)}.version(),
			newestNews: NewsMinor,
			parts:      []part{{key: fmt.Sprint("since ", l.Began.Unix()), news: NewsAlarm}},
		}
	case l.Dismissed:
		return Need{Ended: true, Reason: Because(ReasonAccessDismissed)}
	default:
		return Need{Ended: true, Reason: Because(ReasonAccessRestored)}
	}
}
