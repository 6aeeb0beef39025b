package catchup

import (
	"slices"
	"testing"
)

func TestWhatManyRepositoriesShareIsOneNote(t *testing.T) {
	got := gapNotes(map[feedOf]gap{
		{1, 4}: {repo: "acme/c", what: "alerts", why: "off"},
		{2, 4}: {repo: "acme/a", what: "alerts", why: "off"},
		{3, 4}: {repo: "acme/b", what: "alerts", why: "off"},
		{4, 4}: {repo: "acme/d", what: "alerts", why: "forbidden"},
	})
	want := []string{"pager cannot poll alerts in acme/a and 2 more (off)", "pager cannot poll alerts in acme/d (forbidden)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
