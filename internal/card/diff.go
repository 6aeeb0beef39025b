package card

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// listedFiles is how many files the answer to Diff names.
const listedFiles = 12

// DiffChanged answers Diff if the pull request has changed since the press.
const DiffChanged telegram.HTML = "The pull request has changed since. Press Diff again."

// DiffFailed answers Diff if GitHub could not be read.
func DiffFailed(reason item.Reason) telegram.HTML {
	return "Could not read the diff: " + oneLine(Reason(reason), 200) + "."
}

// Diff returns the answer to Diff: the files that a pull request changes, and as much of
// their patch as fits one message. Workflow files come first, so that none can be buried.
func Diff(it item.Item, changes item.Changes) telegram.HTML {
	isWorkflow, isOther := item.ChangedFile.IsWorkflow, func(f item.ChangedFile) bool { return !f.IsWorkflow() }
	files := slices.Concat(
		slices.DeleteFunc(slices.Clone(changes.Files), isOther),
		slices.DeleteFunc(slices.Clone(changes.Files), isWorkflow),
	)
	refs := it.Thread.Refs
	url := it.Thread.Header.URL + "/files"
	lines := []telegram.HTML{
		"📄 " + telegram.Link(url, oneLine(Summarize(it).Where(), 150)) + " at " + shortSHA(refs.Head),
		workflowWarning(changes.WorkflowChanges(item.Stamp{}, refs)),
	}
	listed := files[:min(len(files), listedFiles)]
	for _, file := range listed {
		lines = append(lines, changedFileLine(file))
	}
	total := len(files)
	if !changes.Complete {
		total = max(total, it.Thread.Size.Files)
	}
	lines = append(lines, andMore(len(listed), total))
	if len(files) == 0 {
		lines = append(lines, "It changes no files.")
	}
	header := telegram.Join("\n", lines...)

	rest := "✂️ " + telegram.Link(url, "The rest is on GitHub")
	patch, whole := patchWithin(files, telegram.MaxText-textLength(telegram.Join("\n\n", header, rest).Visible()))
	if whole {
		rest = ""
	}
	return telegram.Join("\n", header, telegram.DiffBlock(patch), rest)
}

func changedFileLine(file item.ChangedFile) telegram.HTML {
	line := telegram.Code(shortPath(file.Path))
	if file.OldPath != "" {
		line = telegram.Code(shortPath(file.OldPath)) + " → " + line
	}
	if file.Added+file.Removed == 0 { // it is binary, or only its name or mode has changed
		return line
	}
	return line + telegram.Escape(fmt.Sprintf(" +%d −%d", file.Added, file.Removed))
}

// patchWithin returns the whole lines of the files' patches that fit a length, and whether
// that is all that the files change.
func patchWithin(files []item.ChangedFile, room int) (patch string, whole bool) {
	var lines []string
	whole = true
	for _, file := range files {
		if file.Patch == "" {
			whole = whole && file.Added+file.Removed == 0
			continue
		}
		for line := range strings.SplitSeq("=== "+shortPath(file.Path)+"\n"+file.Patch, "\n") {
			line = strings.ReplaceAll(line, "\t", "  ")
			room -= textLength(line) + 1
			if room < 0 {
				return strings.Join(lines, "\n"), false
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n"), whole
}

// textLength counts as Telegram does.
func textLength(text string) int { return len(utf16.Encode([]rune(text))) }
