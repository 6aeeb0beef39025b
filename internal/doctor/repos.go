package doctor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

// A credential's permissions are mostly the same everywhere, and probing them
// costs a dozen calls, so only the first few repositories are probed.
const maxProbedRepos = 5

// findRepos sets c.repos, and reports each entry of github.repos that matches nothing.
func (c *checker) findRepos(ctx context.Context) {
	entries := c.in.Settings.GitHub.Repos
	if len(entries) == 0 {
		entries = []string{""} // the credential's own repositories
	}
	for _, entry := range entries {
		found, err := c.in.GitHub.FindRepos(ctx, entry)
		switch {
		case err != nil && !github.HasStatus(err, http.StatusNotFound, http.StatusForbidden):
			c.githubFailed("list the repositories", err)
		case len(found) == 1 && c.isForeign(ctx, entry):
			c.findings.add(Note,
				"the token's owner has no role in "+entry+", so only what asks for a person whom pager follows pages there",
				"to hear of everything in it, use the token of someone who has a role there, or give it a webhook")
		case len(found) > 0:
			c.repos = append(c.repos, found...)
		case entry != "":
			c.findings.add(Problem, "the credential cannot see "+entry, "correct the name in github.repos, or "+c.accessFix(entry))
		case c.in.Settings.GitHub.WebhookSecret != "" && !c.in.GitHub.IsApp():
			c.findings.add(Note, "the credential has no repositories of its own, so only those that send webhooks are watched",
				nameReposFix)
		default:
			c.findings.add(Problem, "nothing is watched: the credential has no repositories of its own", nameReposFix+c.privateAppHint())
		}
	}
	slices.SortFunc(c.repos, func(a, b item.Repo) int { return cmp.Compare(a.Name, b.Name) })
	c.repos = slices.CompactFunc(c.repos, func(a, b item.Repo) bool { return a.ID == b.ID })
	if len(c.repos) > 0 {
		c.findings.ok("pager watches %s", listSome(repoNames(c.repos)))
	}
}

const nameReposFix = "name repositories in github.repos, or install the App on some"

func repoNames(repos []item.Repo) (all []string) {
	for _, repo := range repos {
		all = append(all, repo.Name)
	}
	return all
}

// allRepos returns c.repos and those that only send webhooks, sorted by name.
func (c *checker) allRepos() []item.Repo {
	repos := slices.Clone(c.repos)
	for _, stored := range c.in.Stored {
		isListed := slices.ContainsFunc(c.repos, func(repo item.Repo) bool { return repo.ID == stored.ID })
		if !isListed && !stored.Delivered.IsZero() {
			repos = append(repos, stored.Repo)
		}
	}
	slices.SortFunc(repos, func(a, b item.Repo) int { return cmp.Compare(a.Name, b.Name) })
	return repos
}

// checkReviewThreads finds the repositories in which pager may not ask which review threads are resolved.
func (c *checker) checkReviewThreads(ctx context.Context) {
	repos := c.allRepos()
	var refusedIn []string
	var refusal error
	for _, repo := range repos[:min(len(repos), maxProbedRepos)] {
		err := c.in.GitHub.TryReviewThreads(ctx, repo)
		if github.Denied(err) {
			refusedIn = append(refusedIn, repo.Name)
			refusal = err
		} else if err != nil {
			c.githubFailed("check the review threads in "+repo.Name, err)
			return
		}
	}
	if refusal != nil {
		c.findings.add(Note,
			fmt.Sprintf("GitHub refuses the GraphQL query for the review threads in %s (%v), so resolving one does not end its turn",
				listSome(refusedIn), refusal),
			c.grantFix("pull_requests")+"; behind a proxy, let /graphql through")
	}
}

func (c *checker) checkPermissions(ctx context.Context) {
	probed := c.repos[:min(len(c.repos), maxProbedRepos)]
	var missing []github.MissingPermission
	reposWith := map[github.MissingPermission][]string{}
	for _, repo := range probed {
		found, err := c.in.GitHub.MissingPermissions(ctx, repo)
		if err != nil {
			c.githubFailed("check the permissions in "+repo.Name, err)
			return
		}
		for _, lacked := range slices.DeleteFunc(found, c.isHarmless) {
			lacked.Refusal = "" // GitHub's words may differ between repositories, but the permission is the same
			if !slices.Contains(missing, lacked) {
				missing = append(missing, lacked)
			}
			reposWith[lacked] = append(reposWith[lacked], repo.Name)
		}
	}
	for _, lacked := range missing {
		if lacked.Permission == "checks" && c.fineGrained() {
			c.findings.ok("a fine-grained token cannot read single check runs, so cards show workflow runs, statuses and the overall state")
			continue
		}
		c.findings.add(permissionLevel(lacked), fmt.Sprintf("the credential may not read %s in %s", lacked.What, listSome(reposWith[lacked])),
			c.grantFix(lacked.Permission))
	}
	if len(missing) == 0 {
		c.findings.ok("the credential may read all that pager needs in %s", listSome(repoNames(probed)))
	}
}

// isHarmless reports whether pager can do without a permission. A pager that only
// polls does not need to read webhooks.
func (c *checker) isHarmless(lacked github.MissingPermission) bool {
	return lacked.Permission == "repository_hooks" && c.in.Settings.GitHub.WebhookSecret == ""
}

// permissionLevel says how much a missing permission matters. Checks and statuses only add
// detail to a card, and polling makes up for webhooks that cannot be redelivered.
func permissionLevel(lacked github.MissingPermission) Level {
	if slices.Contains([]string{"checks", "statuses", "repository_hooks"}, lacked.Permission) {
		return Note
	}
	return Problem
}
