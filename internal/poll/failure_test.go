package poll

import (
	"errors"
	"log/slog"
	"slices"
	"testing"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

func TestAFailureThatManyRepositoriesShareIsOneNote(t *testing.T) {
	failures := failureLog{log: slog.New(slog.DiscardHandler), byRepo: map[int64]map[string]feedFailure{}}
	alerts := github.Feed{Name: "alerts"}
	failures.note(item.Repo{ID: 1, Name: "acme/c"}, alerts, errors.New("off"))
	failures.note(item.Repo{ID: 2, Name: "acme/a"}, alerts, errors.New("off"))
	failures.note(item.Repo{ID: 3, Name: "acme/b"}, alerts, errors.New("off"))
	failures.note(item.Repo{ID: 4, Name: "acme/d"}, alerts, errors.New("forbidden"))
	want := []string{"pager cannot poll alerts in acme/a and 2 more (off)", "pager cannot poll alerts in acme/d (forbidden)"}
	if got := failures.notes(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
