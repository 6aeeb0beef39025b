package item

import "strings"

// Changes are what a pull request changes. They are shown, and never stored.
type Changes struct {
	Files []ChangedFile
	// Complete is set if Files has every changed file. GitHub lists 3,000 at most.
	Complete bool
}

// A ChangedFile is one file of the [Changes].
type ChangedFile struct {
	Path           string
	OldPath        string // if it was renamed
	Added, Removed int    // lines
	// Patch is empty for a binary file, a large one, and those after the first few.
	Patch string
}

// IsWorkflow reports whether the file says what GitHub Actions runs, or did so before it was renamed.
func (f ChangedFile) IsWorkflow() bool {
	isWorkflow := func(path string) bool {
		return strings.HasPrefix(path, ".github/workflows/") || strings.HasPrefix(path, ".github/actions/")
	}
	return isWorkflow(f.Path) || isWorkflow(f.OldPath)
}

// listedWorkflows bounds [WorkflowChanges.Paths].
const listedWorkflows = 3

// WorkflowChanges returns what is stored of the diff of a pull request with the given refs.
func (d Changes) WorkflowChanges(read Stamp, refs PullRefs) WorkflowChanges {
	changes := WorkflowChanges{Stamp: read, Head: refs.Head, Base: refs.Base, Partial: !d.Complete}
	for _, file := range d.Files {
		if !file.IsWorkflow() {
			continue
		}
		changes.Count++
		if len(changes.Paths) < listedWorkflows {
			changes.Paths = append(changes.Paths, file.Path)
		}
	}
	return changes
}
