package item_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pager/pager/item"
)

var updateSeals = flag.Bool("update", false, "rewrite testdata/seals.txt")

// Ids, lookup keys, the keys of parts and seals are in stores and in cards that exist.
// A new kind or button adds lines to testdata/seals.txt. No line there may change.
func TestIDsKeysAndSealsNeverChange(t *testing.T) {
	lost := own(item.LostAccess{Began: noon, Grown: noon, Repos: []item.UnreadableRepo{{Name: "acme/shop"}}}.Signal())
	var got strings.Builder
	covered := map[item.Kind]bool{}
	for _, c := range []struct {
		name  string
		steps []step
	}{
		{"issue", []step{issue, comments("visitor", "ann"), routed(item.Routing{Level: item.LevelUrgent})}},
		{"discussion", []step{opens(item.KindDiscussion, "visitor"), presses(item.Later)}},
		{"comment", []step{issue, types(ann, "Thanks")}},
		{"pull", []step{pullRequest, holdsRun}},
		{"merge", []step{pullRequest, hasChecks(item.Checks{Failed: []string{"lint"}}), presses(item.Merge), asInFormat1}},
		{"merge method", []step{pullRequest, checksPend, asksToMerge(item.Merge)}},
		{"merge when green", []step{pullRequest, checksPend, asksToMerge(item.MergeWhenGreen)}},
		{"close", []step{issue, presses(item.Close)}},
		{"label", []step{issue, presses(item.Label), hasLabels("bug")}},
		{"spam", []step{issue, presses(item.Spam), alsoOpened(8, shop), chooses(item.Spam, item.AllSpam)}},
		{"request changes", []step{pullRequest, presses(item.RequestChanges), types(ann, "No")}},
		{"workflow", []step{runs(1, item.Passed), runs(2, item.Failed)}},
		{"deployment", []step{deploymentWaits(true)}},
		{"alerts", []step{alert(1, "low"), alert(2, "critical")}},
		{"dismissal", []step{alert(1, "low"), presses(item.Dismiss)}},
		{"advisory", []step{advisory(""), waits(6 * day)}},
		{"dependency", []step{update("")}},
		{"token", []step{tokenExpiresIn(7 * day)}},
		{"question", []step{question}},
		{"report", []step{report}},
		{"practice", []step{own(item.Practice{At: noon, Urgent: true}.Signal())}},
		{"failed run", []step{failedRun}},
		{"lost access", []step{lost}},
		{"notification", []step{own(item.Notification{Stamp: item.Stamp{At: noon}, ID: "7"}.Signal(item.Repo{}).OwnedBy(annAsOwner))}},
		{"storm", []step{storm(30), func(s *story) { s.it.Storm.GrownFor = nil }}}, // as format 1 stored it
		{"storm with turns", []step{storm(30)}},
		{"tags", []step{fails(item.Workflow{ID: 3, Branch: item.AllTags}, item.Run{Tag: "v1.0.0"})}},
		{"outside check", []step{fails(item.Workflow{Check: "ci/outside", Branch: "main"}, item.Run{Default: true})}},
		{"failed deployment", []step{fails(item.Workflow{Environment: "Staging"}, item.Run{Stage: item.StageOther})}},
	} {
		s := tell(t, c.steps...)
		covered[s.it.Kind] = true
		fmt.Fprintf(&got, "%s: id %s, lookup key %q, seen %v\n", c.name, s.it.ID, s.it.LookupKey(), s.it.Need(s.now).Seen())
		for _, offer := range s.it.Offers(s.opts, s.now) {
			fmt.Fprintf(&got, "\t%s %q %s\n", offer.Button, offer.Choice, offer.Seal())
		}
	}
	for _, kind := range item.Kinds() {
		if !covered[kind] {
			t.Errorf("the kind %q has no case in this test, so nothing keeps its id from changing", kind)
		}
	}
	const path = "testdata/seals.txt"
	if *updateSeals {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got.String() != string(want) {
		t.Errorf("%s differs. Lines may be added, with -update, and none may go.\nadded:\n%sgone:\n%s",
			path, linesNotIn(got.String(), string(want)), linesNotIn(string(want), got.String()))
	}
}

// linesNotIn returns the lines that text has more often than other does.
func linesNotIn(text, other string) string {
	left := map[string]int{}
	for line := range strings.Lines(other) {
		left[line]++
	}
	var extra strings.Builder
	for line := range strings.Lines(text) {
		left[line]--
		if left[line] < 0 {
			extra.WriteString(line)
		}
	}
	return extra.String()
}
