package setup

import (
	"fmt"
	"net/url"

	"github.com/pager/pager/github"
)

// tokenHelp gives the links to GitHub's forms for a new token, with pager's permissions filled in.
func (w *wizard) tokenHelp() (string, error) {
	client, err := github.New(w.draft.GitHubAPI, "", w.cfg.Transport)
	if err != nil {
		return "", err
	}
	fineGrained := url.Values{"name": {"pager"}, "expires_in": {"365"}}
	for permission, access := range client.AppPermissions() {
		fineGrained.Set(permission, access)
	}
	fineGrained.Del("checks")               // only an App can have it
	fineGrained.Set("deployments", "write") // for Deploy and Reject, which an App cannot do
	if w.draft.Source == byWebhooks {
		fineGrained.Set("repository_hooks", "write")
	}
	return fmt.Sprintf(`Make a GitHub token. This link fills in a classic one, which is the simplest:

    %[1]s/settings/tokens/new?scopes=repo,read:org&description=pager

This one fills in a fine-grained one. Choose its repositories, and check that the form has
the permissions that docs/github.md lists, since changing its owner may clear them:

    %[1]s/settings/personal-access-tokens/new?%[2]s
`, w.githubSite(), fineGrained.Encode()), nil
}
