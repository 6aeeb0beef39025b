package github

import (
	"regexp"
	"strings"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// An update is what the title and the body of a bot's pull request say.
type update struct {
	name   string // the package and its new version; empty unless the title names one of each
	change item.VersionChange
}

// versionPattern matches a version, or a constraint such as "~> 3.13", ">= 1.0, < 3" or "^1 || ^2".
const (
	oneVersionPattern = `(?:[~^<>=!]+ ?|\x60)?[\w.+*-]*\d[\w.+*:-]*\x60?` // \x60 is the backtick around a commit
	versionPattern    = oneVersionPattern + `(?:(?:, ?| \|\| | )(?:[~^<>=!]+ ?)[\w.+*-]+|(?: \|\| )[\w.+*-]+)*`
)

var (
	// updateTitle finds the package and the versions in Dependabot's "Bump x from 1 to 2" and
	// "Update x requirement from ~> 1 to ~> 2", and in Renovate's "Update dependency x to v2"
	// and "Update Helm release x to v2", after any commit prefix.
	updateTitle = regexp.MustCompile(`(?i)\b(?:bump|update) (?:dependency |module )?(\S+(?: \S+){0,3}?)` +
		`(?: action| digest| docker tag| requirement)?(?: from (` + versionPattern + `))? to (` + versionPattern + `)`)
	// dependabotChange matches Dependabot's line for each of several packages.
	dependabotChange = regexp.MustCompile("^Updates `[^`]+`(?: from (.+?))?(?: to (.+))?$")
	// renovateChange matches the cell "Change" of Renovate's table.
	renovateChange = regexp.MustCompile("`([^`]+)` (?:->|→) `([^`]+)`")
)

func parseUpdate(title, body string) update {
	var u update
	changes := changesIn(body)
	if match := updateTitle.FindStringSubmatch(title); match != nil {
		named := versionChange(match[2], match[3])
		u.name = match[1] + " " + named.To
		if named.From != "" || len(changes) == 0 {
			changes = []item.VersionChange{named}
		}
	}
	var sizes []item.UpdateSize
	sameVersions := true
	for _, change := range changes {
		sizes = append(sizes, change.Size)
		sameVersions = sameVersions && change == changes[0]
	}
	if len(changes) > 0 && sameVersions {
		u.change = changes[0]
	}
	title = strings.ToLower(title)
	u.change.Size = item.WorstSize(sizes)
	if strings.Contains(title, "(major)") {
		u.change.Size = item.SizeMajor
	}
	u.change.Security = strings.Contains(title, "[security]") || strings.Contains(body, "disable automated security fix PRs")
	return u
}

// changesIn returns a change for each package that a body lists.
func changesIn(body string) []item.VersionChange {
	if strings.Contains(body, "\nUpdates `") {
		return dependabotChanges(body)
	}
	return renovateChanges(body)
}

func dependabotChanges(body string) (changes []item.VersionChange) {
	for line := range strings.Lines(body) {
		if match := dependabotChange.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			changes = append(changes, versionChange(match[1], match[2]))
		}
	}
	return changes
}

// renovateChanges reads the first table. What follows that is release notes, which others have written.
func renovateChanges(body string) (changes []item.VersionChange) {
	const headerRows = 2
	rows := 0
	for line := range strings.Lines(body) {
		if !strings.HasPrefix(line, "|") {
			if rows > 0 {
				break
			}
			continue
		}
		rows++
		if rows > headerRows {
			changes = append(changes, rowChange(line))
		}
	}
	return changes
}

// rowChange reads a row of Renovate's table. Its size is unknown if the row has no versions.
func rowChange(row string) (change item.VersionChange) {
	if match := renovateChange.FindStringSubmatch(strings.ReplaceAll(row, `\|`, "|")); match != nil {
		change = versionChange(match[1], match[2])
	}
	if strings.Contains(row, "| major |") {
		change.Size = item.SizeMajor
	}
	return change
}

func versionChange(from, to string) item.VersionChange {
	const maxVersion = 40
	tidy := func(version string) string {
		return truncate.Runes(strings.TrimPrefix(strings.Trim(version, "`"), "v"), maxVersion)
	}
	return item.VersionChange{From: tidy(from), To: tidy(to), Size: item.SizeOf(from, to)}
}
