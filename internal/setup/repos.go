package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/item"
)

func (w *wizard) askRepos(ctx context.Context) error {
	q := question{
		prompt: "Repositories [all that " + w.login + " owns]",
		accept: func(answer string) error { return w.acceptRepos(ctx, answer) },
	}
	if existing := w.existing.GitHub.Repos; len(existing) > 0 {
		q.defaultAnswer = strings.Join(existing, " ")
		q.prompt = "Repositories [" + q.defaultAnswer + "]"
	}
	if w.draft.ReposChosen {
		err := q.accept(strings.Join(w.draft.Repos, " "))
		if err == nil || ctx.Err() != nil {
			return err
		}
		w.console.printError(err)
	}
	w.console.print("\nWhich repositories should pager watch? Give owner/name, owner/* or URLs, with spaces between.")
	if err := w.console.ask(ctx, q); err != nil {
		return err
	}
	return w.saveDraft()
}

// acceptRepos stores the answer, if the token can see every repository in it.
func (w *wizard) acceptRepos(ctx context.Context, answer string) error {
	entries := strings.Fields(strings.ReplaceAll(answer, ",", " "))
	for i, typed := range entries {
		entry, err := config.ParseRepoOrOwner(typed)
		if err != nil {
			// err quotes the answer, which may be the token, pasted once too often.
			return errors.New("that is not a repository; write owner/name or owner/*, or paste its URL")
		}
		entries[i] = entry
	}
	watched, err := w.findRepos(ctx, entries)
	if err != nil {
		return err
	}
	w.draft.ReposChosen = true
	w.draft.Repos = entries
	w.watched = watched
	if len(watched) == 1 {
		w.console.printOK("pager will watch %s.", watched[0].Name)
	} else {
		w.console.printOK("pager will watch %s and %d more.", watched[0].Name, len(watched)-1)
	}
	return nil
}

// findRepos returns the repositories that the entries stand for. It fails if an
// entry stands for none.
func (w *wizard) findRepos(ctx context.Context, entries []string) (all []item.Repo, err error) {
	if len(entries) == 0 {
		entries = []string{""} // all that the token's user owns
	}
	for _, entry := range entries {
		found, err := w.github.FindRepos(ctx, entry)
		switch {
		case err != nil && !github.HasStatus(err, http.StatusNotFound):
			return nil, fmt.Errorf("cannot check that: %w", err)
		case len(found) == 0 && entry == "":
			return nil, fmt.Errorf("%s owns no repository that the token can see, forks and archives aside; name some", w.login)
		case len(found) == 0:
			return nil, fmt.Errorf("the token cannot see %s; check the name, and which repositories the token may use", entry)
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b item.Repo) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b item.Repo) bool { return a.ID == b.ID }), nil
}
