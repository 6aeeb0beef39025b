package item

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A RedAttempt is one failure in a [Workflow.Streak].
type RedAttempt struct {
	Run    Version   `json:"run"`
	At     time.Time `json:"at"`
	Mild   bool      `json:"mild,omitempty"`   // by itself it makes only an ordinary card
	Commit string    `json:"commit,omitempty"` // empty if the failure says little about its commit
	Person string    `json:"person,omitempty"` // see [Run.Person]; empty if Commit is
	Author string    `json:"author,omitempty"` // [Run.PullAuthor], if that is one of the team
	Update string    `json:"update,omitempty"` // see [Run.Update]
}

// RunID returns the id of the attempt's run.
func (a RedAttempt) RunID() int64 { return a.Run[1] }

// Culprit returns the one of the team whose commit it was, or else who pushed it, or "".
func (a RedAttempt) Culprit() string { return cmp.Or(a.Author, a.Person) }

// KeptRedAttempts bounds [Workflow.Streak]; the newest are kept.
const KeptRedAttempts = 100

// keptUpdates bounds [Workflow.Updated].
const keptUpdates = 100

func redAttempt(run Run) RedAttempt {
	attempt := RedAttempt{Run: run.version(), At: run.At, Mild: run.Level() == LevelPage, Update: run.Update}
	if !run.isChore() && !run.Dynamic {
		attempt.Commit = run.Commit
		attempt.Person = run.Person
		attempt.Author = run.PullAuthor
	}
	return attempt
}

// streakOf returns the attempts that still count as red, each once, the oldest first.
func (w Workflow) streakOf(attempts []RedAttempt) []RedAttempt {
	attempts = slices.DeleteFunc(attempts, func(red RedAttempt) bool { return w.isMended(red) || w.excuses(red.Run) })
	// Of two reports of one attempt the later or the graver sorts first, and so is kept.
	slices.SortFunc(attempts, func(a, b RedAttempt) int {
		return cmp.Or(
			a.Run.compare(b.Run), b.At.Compare(a.At), cmp.Compare(a.mildness(), b.mildness()),
			cmp.Compare(b.Commit, a.Commit), cmp.Compare(b.Author, a.Author), cmp.Compare(b.Person, a.Person),
			cmp.Compare(b.Update, a.Update),
		)
	})
	attempts = slices.CompactFunc(attempts, func(a, b RedAttempt) bool { return a.Run == b.Run })
	return last(attempts, KeptRedAttempts)
}

func (a RedAttempt) mildness() int {
	if a.Mild {
		return 1
	}
	return 0
}

// isMended reports whether a pass has followed a failure. All of Dependabot's jobs are
// runs of one workflow, so only a pass of the same update counts for them.
func (w Workflow) isMended(red RedAttempt) bool {
	if red.Update != "" && w.Green.Result == Passed {
		return w.Updated[red.Update].after(red.Run)
	}
	return cmp.Or(red.Run.compare(w.Green.version()), red.At.Compare(w.Green.At)) <= 0
}

// mergeUpdated merges two values of [Workflow.Updated].
func mergeUpdated(a, b map[string]Version) map[string]Version {
	merged := mergeMaps(a, b, func(x, y Version) Version { return slices.MaxFunc([]Version{x, y}, Version.compare) })
	for len(merged) > keptUpdates {
		oldest := ""
		for update, passed := range merged {
			if oldest == "" || merged[oldest].after(passed) {
				oldest = update
			}
		}
		delete(merged, oldest)
	}
	return merged
}

// keptFailures bounds [Workflow.Red] and [Workflow.OtherFailures] together.
const keptFailures = 4

// splitFailures returns the failure that the streak ends with, or else the newest, and a few others.
func (w Workflow) splitFailures(failures []Run) (red Run, others []Run) {
	byVersion := map[Version]Run{}
	for _, run := range failures {
		if run.Result != "" {
			byVersion[run.version()] = newerRun(byVersion[run.version()], run)
		}
	}
	if len(byVersion) == 0 {
		return Run{}, nil
	}
	versions := last(slices.SortedFunc(maps.Keys(byVersion), Version.compare), keptFailures)
	shown := versions[len(versions)-1]
	if w.IsRed() && slices.Contains(versions, w.Streak[len(w.Streak)-1].Run) {
		shown = w.Streak[len(w.Streak)-1].Run
	}
	for _, version := range versions {
		if version != shown {
			others = append(others, byVersion[version])
		}
	}
	return byVersion[shown], others
}

// FirstBreak returns the failure that began the streak. It is zero if the workflow is
// not red, or has failed so often that the first failure is forgotten.
func (w Workflow) FirstBreak() RedAttempt {
	if !w.IsRed() || len(w.Streak) == KeptRedAttempts {
		return RedAttempt{}
	}
	return w.Streak[0]
}

// level is the [Run.Level] of the whole streak: a mild failure does not calm an urgent one.
func (w Workflow) level() Level {
	level := w.Red.Level()
	hasGraveFailure := slices.ContainsFunc(w.Streak, func(red RedAttempt) bool { return !red.Mild })
	if level == LevelPage && hasGraveFailure {
		return LevelUrgent
	}
	return level
}
