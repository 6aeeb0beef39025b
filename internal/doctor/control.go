package doctor

import (
	"context"

	"github.com/pager/pager/github"
	"github.com/pager/pager/item"
)

func (c *checker) checkControlRepo(ctx context.Context) {
	name := c.in.Settings.Control.Repo
	if name == "" {
		return
	}
	repo, err := c.in.GitHub.Repo(ctx, name)
	switch {
	case github.Refusal(err) != nil:
		c.findings.add(Problem, "the credential cannot see "+name, "correct the name in control.repo, or "+c.accessFix(name))
	case err != nil:
		c.githubFailed("check "+name, err)
	case !repo.Private:
		c.findings.add(Problem, "the control repository "+name+" is public, so it gets no jobs", "make it private")
	default:
		c.findings.ok("the control repository %s is private", name)
		c.checkControlPermission(ctx, repo)
	}
}

func (c *checker) checkControlPermission(ctx context.Context, repo item.Repo) {
	allowed, err := c.in.GitHub.CanDispatch(ctx, repo)
	if err != nil {
		c.githubFailed("check the permissions in "+repo.Name, err)
	} else if !allowed {
		c.findings.add(Problem,
			"the credential may not write to the control repository "+repo.Name+", so it gets no jobs and no answers are saved",
			c.grantFix("Contents: write"))
	}
}
