package intake

import (
	"fmt"
	"slices"

	"github.com/pager/pager/item"
)

// One dependency update usually has one card for all repositories. But if the rules send
// some repositories to another chat, say, their pull requests need a card of their own.
// Each such card is a variant of the update: see [item.Dependency.Variant].

// isUpdate reports whether a signal's pull request is part of a dependency update. Package
// github sends such a signal for every pull request, since it does not know the settings.
// One that is on a card stays on it until it ends, even if its bot leaves the settings.
func (b batch) isUpdate(s item.Signal) (bool, error) {
	pull := s.Dependency.All()[0]
	if pull.ByRenovate || b.policy.IsUpdater(pull.Bot) {
		return true, nil
	}
	ids, err := b.records.FindByLookupKey(b.tx, item.Subject{Facts: s.Facts}.LookupKey())
	if err != nil {
		return false, err
	}
	for _, id := range ids {
		rec, err := b.records.Get(b.tx, id)
		if err != nil {
			return false, err
		}
		if rec.Dependency != nil && rec.Dependency.Pulls[pull.Key()].Number != 0 {
			return true, nil
		}
	}
	return false, nil
}

// withVariant returns the signal for the variant that the rules put its pull request in.
func (b batch) withVariant(s item.Signal, repoNames []string) item.Signal {
	routing := b.policy.Route(item.Item{}.Apply(s, nil), repoNames)
	if routing.Rule == 0 {
		return s
	}
	update := *s.Dependency
	// The variant is part of the item's id, so its spelling must never change.
	update.Variant = fmt.Sprint(routing.Level, " ", routing.Chat, routing.Topic)
	s.Dependency = &update
	return s
}

// removeFromOtherVariants takes the signal's pull request off any card that earlier rules put it on.
func (b batch) removeFromOtherVariants(s item.Signal) error {
	ids, err := b.records.FindByLookupKey(b.tx, item.Subject{Facts: s.Facts}.LookupKey())
	if err != nil {
		return err
	}
	leaving := s
	leaving.Dependency = s.Dependency.Leaving()
	isInSignal := func(pull item.UpdatePull) bool {
		_, found := s.Dependency.Pulls[pull.Key()]
		return found
	}
	for _, id := range ids {
		if id == s.ID() {
			continue
		}
		rec, err := b.records.Get(b.tx, id)
		if err != nil {
			return err
		}
		if rec.ID == "" || !slices.ContainsFunc(rec.Dependency.Open(), isInSignal) {
			continue
		}
		rec.Item = rec.Apply(leaving, nil).WithRepo(s.Repo)
		if err := b.intake.save(b.tx, rec); err != nil {
			return err
		}
	}
	return nil
}
