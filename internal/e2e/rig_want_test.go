package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// The assertions. Each logs what differs and fails the test.

// wantEqual fails unless got is want.
func wantEqual[T comparable](r *rig, what string, got, want T) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// wantText fails unless text contains all the parts.
func (r *rig) wantText(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// wantNoText fails if text contains any of the parts.
func (r *rig) wantNoText(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			r.t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

// wantNoCard fails if a card contains all the texts.
func (r *rig) wantNoCard(texts ...string) {
	r.t.Helper()
	r.waitIdle()
	if cards := r.cards(texts...); len(cards) > 0 {
		r.t.Fatalf("a card holds %q, want none:\n%s", texts, cards[0].Text)
	}
}

// wantButtons fails unless a card has exactly these buttons now, named as for [rig.press].
func (r *rig) wantButtons(card fakegram.Message, want ...string) {
	r.t.Helper()
	var got []string
	for _, l := range r.refresh(card).Labels() {
		_, buttonText, _ := strings.Cut(l, " ")
		got = append(got, buttonText)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the card has the buttons %q, want %q", got, want)
	}
}

// wantHealth fails unless "pager check" would exit with the code, and returns what it would
// print.
func (r *rig) wantHealth(code int) string {
	r.t.Helper()
	report := r.health()
	if want := code == exitOK; report.OK != want {
		r.t.Errorf("the report's verdict is %t, want %t:\n%s", report.OK, want, report.Text())
	}
	return report.Text()
}

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

// wantGolden fails unless got equals testdata/NAME.txt. With -update it rewrites that file
// first.
func wantGolden(r *rig, name, got string) {
	r.t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		r.must(os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	r.must(err)
	if got != string(want) {
		r.t.Errorf("%s differs; if this is right, run the test with -update:\n%s", path, got)
	}
}

// oneIf returns 1 for true and 0 for false, for counting.
func oneIf(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

// wantErased fails if a text is in the chat or in a backup, which holds every record.
func (r *rig) wantErased(text string) {
	r.t.Helper()
	r.waitIdle()
	if strings.Contains(r.transcript()+fmt.Sprint(r.telegram.Topics(mainChat)), text) {
		r.t.Errorf("%q is in the chat", text)
	}
	var backup strings.Builder
	r.must(r.Pager.DB.Backup(&backup))
	if before, after, found := strings.Cut(backup.String(), text); found {
		r.t.Errorf("%q is in a backup, between %q and %q", text, before[max(0, len(before)-200):], after[:min(len(after), 50)])
	}
}
