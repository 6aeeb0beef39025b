package github

import (
	"testing"

	"github.com/pager/pager/item"
)

func updateOf(title, body string) []item.Signal {
	return (&thread{Number: 7, Body: body}).updateSignals(item.Repo{ID: 1}, title, 0)
}

func TestUpdatesAreGroupedByPackageAndVersion(t *testing.T) {
	for title, want := range map[string]string{
		"Bump left-pad from 1.0.0 to 1.3.0":                          "left-pad 1.3.0",
		"build(deps-dev): bump @types/node from 20.1 to 22.0 in /ui": "@types/node 22.0",
		"Bump vite from 5.0.1 to 5.0.2 in the npm group":             "vite 5.0.2",
		"Bump lib from `a1b2c3d` to `e4f5a6b`":                       "lib e4f5a6b",
		"Update rake requirement from 12.3 to 13.0":                  "rake 13.0",
		"Update rake requirement from ~> 12.0 to ~> 13.0":            "rake ~> 13.0",
		"Update rspec requirement to ~> 3.13":                        "rspec ~> 3.13",
		"Update rspec requirement to ~> 4.0":                         "rspec ~> 4.0",
		"Update pg requirement from >= 1.0, < 2 to >= 1.0, < 3":      "pg >= 1.0, < 3",
		"Update django requirement from <5,>=4 to >=4,<6 in /api":    "django >=4,<6",
		"Update twig/twig requirement from ^2.0 to ^2.0 || ^3.0":     "twig/twig ^2.0 || ^3.0",
		"chore(deps): update dependency left-pad to v1.3.0":          "left-pad 1.3.0",
		"Update dependency lodash to v4.17.21 [SECURITY]":            "lodash 4.17.21",
		"Update module golang.org/x/sync to v0.25.0":                 "golang.org/x/sync 0.25.0",
		"Update actions/checkout action to v5":                       "actions/checkout 5",
		"Update redis Docker tag to v8":                              "redis 8",
		"Update Helm release redis to v19":                           "Helm release redis 19",
		"Update Terraform aws to v6 - autoclosed":                    "Terraform aws 6",
		"Update react monorepo to v19 (major)":                       "react monorepo 19",
		"Bump the tools group with 3 updates":                        "1#7", // an update of its own
		"Update all dependencies to latest":                          "1#7",
	} {
		if got := updateOf(title, "")[0].Dependency.Group; got != want {
			t.Errorf("%q is in the group %q, want %q", title, got, want)
		}
	}
}

func TestAnUpdateIsMinorOnlyIfEveryPackageIsKnownToBe(t *testing.T) {
	const (
		group = "Bump the tools group with 2 updates"
		minor = "Bumps the tools group.\n\nUpdates `a` from 1.0.0 to 1.1.0\n"
		table = "Updates:\n\n| Package | Update | Change |\n|---|---|---|\n| a | minor | `1.0.0` → `1.1.0` |\n"
	)
	for _, tc := range []struct {
		title, body string
		want        item.VersionChange
	}{
		{"Bump a from 4.17.21 to 5.0.0", "", item.VersionChange{From: "4.17.21", To: "5.0.0", Size: item.SizeMajor}},
		{"Bump a from 1.9 to 1.10", "", item.VersionChange{From: "1.9", To: "1.10", Size: item.SizeMinor}},
		{"Bump a from 0.3.1 to 0.3.2", "", item.VersionChange{From: "0.3.1", To: "0.3.2", Size: item.SizeMinor}},
		{"Bump a from 0.3.1 to 0.4.0", "", item.VersionChange{From: "0.3.1", To: "0.4.0"}},
		{"Bump a from 1234567 to 7654321", "", item.VersionChange{From: "1234567", To: "7654321"}},
		{"Update a requirement from <5,>=4 to >=4,<6", "", item.VersionChange{From: "<5,>=4", To: ">=4,<6", Size: item.SizeMajor}},
		{"Update dependency a to v1.1.0", "", item.VersionChange{To: "1.1.0"}},
		{"Update dependency a to v1.1.0", table, item.VersionChange{From: "1.0.0", To: "1.1.0", Size: item.SizeMinor}},
		{"Update tools", table + "| b | patch | `2.0.0` -> `2.0.1` |\n\n| x | `1` -> `9` |", item.VersionChange{Size: item.SizeMinor}},
		{"Update tools", table + "| b | lockFileMaintenance | All locks refreshed |", item.VersionChange{}},
		{"Update tools", table + "| b | major | `jammy` -> `noble` |", item.VersionChange{Size: item.SizeMajor}},
		{"Update tools (major)", "", item.VersionChange{Size: item.SizeMajor}},
		{group, minor + "Updates `b` from 1.0.0 to 2.0.0", item.VersionChange{Size: item.SizeMajor}},
		{group, minor + "Updates `b` from 3.0.0 to 3.0.1", item.VersionChange{Size: item.SizeMinor}},
		{group, minor + "Updates `b` to 3.0.1", item.VersionChange{}},
		{group, "", item.VersionChange{}},
		{"Update tools [SECURITY]", "", item.VersionChange{Security: true}},
		{"Bump a and b", "You can disable automated security fix PRs for this repo", item.VersionChange{Security: true}},
	} {
		if got := updateOf(tc.title, tc.body)[0].Dependency.First().Change; got != tc.want {
			t.Errorf("%q with the body %q: got %+v, want %+v", tc.title, tc.body, got, tc.want)
		}
	}
}

func TestAPullRequestLeavesTheGroupThatTheFirstReleaseGaveIt(t *testing.T) {
	signals := updateOf("Update rspec requirement to ~> 3.13", "")
	leaving := signals[len(signals)-1]
	if leaving.Dependency.Group != "rspec ~>" || leaving.Dependency.First().Ended != item.Moved || leaving.LookupKey == "" {
		t.Errorf("got %+v with the lookup key %q", leaving.Dependency, leaving.LookupKey)
	}
	if signals := updateOf("Bump left-pad from 1.0.0 to 1.3.0", ""); len(signals) != 1 {
		t.Errorf("a pull request whose group is the same gave %d signals", len(signals))
	}
}
