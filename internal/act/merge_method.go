package act

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records/store"
)

// parallelReads is how many of a dependency update's repositories are read at once.
const parallelReads = 4

// readMergeOptions returns the options that all the pull requests on an item's card have.
// If they cannot be read it returns none, so that a merge can be confirmed while GitHub is down.
func (a *Actor) readMergeOptions(ctx context.Context, it item.Item) item.MergeOptions {
	client, err := a.clientFor(it.Dialogue.Prompt.By.ID, it)
	if err != nil {
		return item.MergeOptions{}
	}
	var options item.MergeOptions
	if it.Thread != nil {
		options, err = client.MergeOptions(ctx, it.Repo, it.Thread.Refs.Base, it.Thread.Header.Node)
	} else {
		options, err = readUpdateOptions(ctx, client, it.Dependency.Listed())
	}
	if err != nil {
		a.Log.Warn("Could not read the merge methods", "item", it.ID, "error", github.WithoutMessage(err))
		return item.MergeOptions{}
	}
	return options
}

// readUpdateOptions returns the options that a dependency update's pull requests have in common.
func readUpdateOptions(ctx context.Context, client *github.Client, pulls []item.UpdatePull) (item.MergeOptions, error) {
	each := make([]item.MergeOptions, len(pulls))
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, pull := range pulls {
		reads.Go(func() (err error) {
			each[i], err = client.MergeOptions(ctx, pull.Repo, pull.Base, "")
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return item.MergeOptions{}, err
	}
	common := item.MergeOptions{Methods: item.MergeMethods(), Queue: true}
	for _, options := range each {
		if options.Queue {
			continue
		}
		common.Queue = false
		common.Methods = slices.DeleteFunc(common.Methods, func(m string) bool { return !slices.Contains(options.Methods, m) })
	}
	return common, nil
}

// mergeMethodKey names the stored value that has the merge method last chosen for a repository.
func mergeMethodKey(repo item.Repo) string { return fmt.Sprint("merge method ", repo.ID) }

// rememberMergeMethod stores a method for the repositories on an item's card.
func (a *Actor) rememberMergeMethod(tx *store.Tx, it item.Item, method string) error {
	for _, repo := range mergedRepos(it) {
		if err := a.Records.SetValue(tx, mergeMethodKey(repo), method); err != nil {
			return err
		}
	}
	return nil
}

// mergedRepos returns the repositories in which an item's Merge would merge.
func mergedRepos(it item.Item) []item.Repo {
	if it.Dependency == nil {
		return []item.Repo{it.Repo}
	}
	var repos []item.Repo
	for _, pull := range it.Dependency.Listed() {
		repos = append(repos, pull.Repo)
	}
	return repos
}

// rememberedMergeMethod returns the method that was last chosen for the repositories on an
// item's card. It returns "" if none was, or if different ones were.
func (a *Actor) rememberedMergeMethod(tx *store.Tx, it item.Item) (string, error) {
	var methods []string
	for _, repo := range mergedRepos(it) {
		method, err := a.Records.Value(tx, mergeMethodKey(repo))
		if err != nil {
			return "", err
		}
		if method != "" && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	if len(methods) != 1 {
		return "", nil
	}
	return methods[0], nil
}
