package github

import (
	"testing"

	"github.com/pager/pager/item"
)

func TestUpdatesAreGroupedByPackageAndVersion(t *testing.T) {
	for title, want := range map[string]string{
		"Bump left-pad from 1.0.0 to 1.3.0":                          "left-pad 1.3.0",
		"build(deps-dev): bump @types/node from 20.1 to 22.0 in /ui": "@types/node 22.0",
		"Update rake requirement from 12.3 to 13.0":                  "rake 13.0",
		"chore(deps): update dependency left-pad to v1.3.0":          "left-pad 1.3.0",
		"Update module golang.org/x/sync to v0.25.0":                 "golang.org/x/sync 0.25.0",
		"Update actions/checkout action to v5":                       "actions/checkout 5",
		"Bump the tools group with 3 updates":                        "1#7", // an update of its own
	} {
		if got := (&thread{Number: 7}).updateSignals(item.Repo{ID: 1}, title, 0)[0].Dependency.Group; got != want {
			t.Errorf("%q is in the group %q, want %q", title, got, want)
		}
	}
}
