package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

const (
	// A credential's permissions are mostly the same everywhere, and each look
	// costs a dozen calls, so only the first repositories get one.
	maxProbed = 5
	day       = 24 * time.Hour
)

func (e *exam) github(ctx context.Context) {
	usable := false
	for _, name := range slices.Sorted(maps.Keys(e.Tokens)) {
		if e.credential(ctx, name, e.Tokens[name]) && e.Tokens[name] == e.GitHub {
			usable = true
		}
	}
	if !usable {
		return
	}
	e.scopes()
	e.findRepos(ctx)
	if len(e.repos) > 0 {
		e.permissions(ctx)
		e.hooks(ctx)
	}
	e.control(ctx)
}

func (e *exam) control(ctx context.Context) {
	name := e.Settings.Control.Repo
	if name == "" {
		return
	}
	switch repo, err := e.GitHub.Repo(ctx, name); {
	case github.Refusal(err) != nil:
		e.add(Problem, "the credential cannot see "+name, "correct the name in control.repo, or "+e.accessFix(name))
	case err != nil:
		e.githubFailed("check "+name, err)
	case !repo.Private:
		e.add(Problem, "the control repository "+name+" is public, so it gets no jobs", "make it private")
	default:
		e.ok("the control repository %s is private", name)
		e.controlRight(ctx, repo)
	}
}

func (e *exam) controlRight(ctx context.Context, repo item.Repo) {
	allowed, err := e.GitHub.CanDispatch(ctx, repo)
	if err != nil {
		e.githubFailed("check the permissions in "+repo.Name, err)
	} else if !allowed {
		e.add(Problem, "the credential may not write to the control repository "+repo.Name+", so it gets no jobs and no answers are saved",
			e.grantFix("Contents: write"))
	}
}

// grantFix says how to give a permission to the kind of credential that pager has.
func (e *exam) grantFix(permission string) string {
	switch {
	case e.GitHub.IsApp():
		return "give the App the " + permission + " permission, and accept that in each installation"
	case e.fineGrained():
		return "give it the " + permission + " permission, and its user a role that allows it"
	default:
		return "give the token the repo scope, and its user a role that allows it"
	}
}

// fineGrained reports whether the credential is a token without scopes.
func (e *exam) fineGrained() bool { return !e.GitHub.IsApp() && e.GitHub.Status().Scopes == "" }

func (e *exam) githubFailed(doing string, err error) {
	fix := "check the network and github.api_url, or try again in a minute"
	if until, limited := github.RetryAt(err); limited {
		fix = "try again after " + until.Format(time.TimeOnly+" MST")
	}
	e.add(Problem, fmt.Sprintf("cannot %s (%v)", doing, err), fix)
}

// credential reports whether GitHub takes it.
func (e *exam) credential(ctx context.Context, name string, client *github.Client) bool {
	if client.IsApp() {
		return e.app(ctx)
	}
	const renew = "make a new one, put it in the settings and restart pager"
	login, err := client.Login(ctx)
	if github.HasStatus(err, http.StatusUnauthorized) {
		e.add(Problem, fmt.Sprintf("%s is refused (%v)", name, err), renew)
		return false
	} else if err != nil {
		e.githubFailed("check "+name, err)
		return false
	}
	switch expires := client.Status().Expires; {
	case expires.IsZero():
		e.ok("%s is %s's", name, login)
	case time.Until(expires) > 21*day:
		e.ok("%s is %s's, until %s", name, login, expires.Format(time.DateOnly))
	case time.Until(expires) > 7*day:
		e.add(Note, name+" expires on "+expires.Format(time.DateOnly), renew)
	default:
		e.add(Problem, name+" expires on "+expires.Format(time.DateOnly), renew)
	}
	return true
}

// scopes checks a classic token, the only kind whose right to write shows without trying.
func (e *exam) scopes() {
	scopes := strings.Fields(strings.ReplaceAll(e.GitHub.Status().Scopes, ",", " "))
	if len(scopes) > 0 && !e.Settings.ReadOnly && !slices.Contains(scopes, "repo") && !slices.Contains(scopes, "public_repo") {
		e.add(Problem, "github.token lacks the repo scope, so buttons cannot change GitHub", "add the scope to the token, or set read_only = true")
	}
}

func (e *exam) findRepos(ctx context.Context) {
	entries := e.Settings.GitHub.Repos
	if len(entries) == 0 {
		entries = []string{""}
	}
	for _, entry := range entries {
		found, err := e.GitHub.Find(ctx, entry)
		switch {
		case err != nil && !github.HasStatus(err, http.StatusNotFound, http.StatusForbidden):
			e.githubFailed("list the repositories", err)
		case len(found) > 0:
			e.repos = append(e.repos, found...)
		case entry != "":
			e.add(Problem, "the credential cannot see "+entry, "correct the name in github.repos, or "+e.accessFix(entry))
		case e.Settings.GitHub.WebhookSecret != "" && !e.GitHub.IsApp():
			e.add(Note, "the credential has no repositories of its own, so only those that send webhooks are watched", nameSome)
		default:
			e.add(Problem, "nothing is watched: the credential has no repositories of its own", nameSome+e.privateAppHint())
		}
	}
	slices.SortFunc(e.repos, func(a, b item.Repo) int { return cmp.Compare(a.Name, b.Name) })
	e.repos = slices.CompactFunc(e.repos, func(a, b item.Repo) bool { return a.ID == b.ID })
	if len(e.repos) > 0 {
		e.ok("pager watches %s", some(names(e.repos)))
	}
}

const nameSome = "name repositories in github.repos, or install the App on some"

func names(repos []item.Repo) (all []string) {
	for _, repo := range repos {
		all = append(all, repo.Name)
	}
	return all
}

func (e *exam) permissions(ctx context.Context) {
	probed := e.repos[:min(len(e.repos), maxProbed)]
	var gaps []github.Gap
	where := map[github.Gap][]string{}
	for _, repo := range probed {
		found, err := e.GitHub.Probe(ctx, repo)
		if err != nil {
			e.githubFailed("check the permissions in "+repo.Name, err)
			return
		}
		for _, gap := range slices.DeleteFunc(found, e.harmless) {
			gap.Answer = "" // so that each is told once
			if where[gap] = append(where[gap], repo.Name); len(where[gap]) == 1 {
				gaps = append(gaps, gap)
			}
		}
	}
	for _, gap := range gaps {
		if gap.Permission == "checks" && e.fineGrained() {
			e.ok("a fine-grained token cannot read single check runs, so cards show workflow runs, statuses and the overall state")
			continue
		}
		e.add(gravity(gap), fmt.Sprintf("the credential may not read %s in %s", gap.What, some(where[gap])), e.grantFix(gap.Permission))
	}
	if len(gaps) == 0 {
		e.ok("the credential may read all that pager needs in %s", some(names(probed)))
	}
}

// harmless is true of the right to a repository's hooks, when there are none to look after.
func (e *exam) harmless(gap github.Gap) bool {
	return gap.Permission == "repository_hooks" && e.Settings.GitHub.WebhookSecret == ""
}

// gravity is only a note for what adds detail to a card, and for what polling covers.
func gravity(gap github.Gap) Level {
	if slices.Contains([]string{"checks", "statuses", "repository_hooks"}, gap.Permission) {
		return Note
	}
	return Problem
}
