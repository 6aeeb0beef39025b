package playground

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// An event is something that can happen on GitHub.
type event struct {
	Name, Label string
	// samples are used in turn as its title or text, unless the visitor gives one.
	samples []string
	// trigger makes it happen, and returns what to tell the visitor.
	trigger func(p *Playground, words string) string
}

func events() []event {
	return []event{
		{
			Name: "issue", Label: "📝 Issue", trigger: (*Playground).openIssue,
			samples: []string{"Checkout fails with an empty cart", "Prices are off by a cent", "Search ignores accents"},
		},
		{
			Name: "comment", Label: "💬 Comment", trigger: (*Playground).comment,
			samples: []string{"It still happens on **2.4.1**.", "Is there a way around it?"},
		},
		{
			Name: "pull", Label: "🔀 Pull request", trigger: (*Playground).openPull,
			samples: []string{"Add a dark theme", "Cache the product list"},
		},
		{
			Name: "colleague", Label: "👥 Colleague's comment", trigger: (*Playground).commentAsColleague,
			samples: []string{"This breaks Windows.", "Could this go out today?"},
		},
		{
			Name: "checks", Label: "❌ Failing checks", trigger: (*Playground).failChecks,
			samples: []string{"build", "lint"},
		},
		{
			Name: "dependency", Label: "📦 Dependency", trigger: (*Playground).openDependencyUpdate,
			samples: []string{"lodash", "express", "vite"},
		},
		{
			Name: "red", Label: "🔴 Red main", trigger: (*Playground).failMain,
			samples: []string{"Speed up the cart", "Rework the tax tables"},
		},
		{
			Name: "green", Label: "✅ Green main", trigger: (*Playground).passMain,
			samples: []string{"Fix the cart test"},
		},
		{
			Name: "deployment", Label: "🚀 Deployment", trigger: (*Playground).deploy,
			samples: []string{"Release the new checkout"},
		},
		{
			Name: "alert", Label: "🛡️ Alert", trigger: (*Playground).alert,
			samples: []string{"Prototype pollution in a parser", "Path traversal in uploads"},
		},
		{
			Name: "storm", Label: "🌪️ Storm", trigger: (*Playground).storm,
			samples: []string{"Imported ticket"},
		},
		{
			Name: "missed", Label: "📭 Missed webhook", trigger: (*Playground).loseWebhook,
			samples: []string{"Orders are charged twice"},
		},
	}
}

// Trigger makes the named event happen on GitHub, and says what it did. Words,
// if not empty, are its title or text.
func (p *Playground) Trigger(name, words string) (string, error) {
	all := events()
	i := slices.IndexFunc(all, func(e event) bool { return e.Name == name })
	if i < 0 {
		return "", fmt.Errorf("there is no event %.40q", name)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	e := all[i]
	sample := e.samples[p.turns[name]%len(e.samples)]
	p.turns[name]++
	return e.trigger(p, cmp.Or(strings.TrimSpace(words), sample)), nil
}

func (p *Playground) openIssue(title string) string {
	p.issue = p.cfg.Repo.OpenIssue("visitor", title, "It began with **2.4.0**, and happens every time.")
	return fmt.Sprintf("A visitor opened issue #%d.", p.issue.Number())
}

func (p *Playground) comment(text string) string {
	if p.issue == nil || p.issue.State().Closed {
		p.openIssue("A question about shipping")
	}
	p.issue.Comment("visitor", text)
	return fmt.Sprintf("A visitor commented on issue #%d.", p.issue.Number())
}

func (p *Playground) openPull(title string) string {
	pull := p.cfg.Repo.OpenPull(fakehub.PullSpec{
		By: "contributor", Title: title, Body: "With tests, in `shop_test.go`.", Fork: true,
		Files: []string{"shop.go", "shop_test.go"},
		Patches: map[string]string{
			"shop.go": "@@ -8,3 +8,4 @@ type Settings struct {\n \tCurrency string\n" +
				"-\tTheme    int\n+\tTheme    Theme\n+\tCacheFor time.Duration\n }",
			"shop_test.go": "@@ -20,0 +21,3 @@\n+func TestDefaults(t *testing.T) {\n+\twantValid(t, Defaults())\n+}",
		},
	})
	pull.SetCheck("test", "success")
	return fmt.Sprintf("A contributor opened pull request #%d, and its checks passed.", pull.Number())
}

// ownPull returns the visitor's open pull request, and opens one if need be.
func (p *Playground) ownPull() *fakehub.Pull {
	if p.pull == nil || p.pull.State().Closed {
		p.pull = p.cfg.Repo.OpenPull(fakehub.PullSpec{By: p.cfg.Login, Title: "Read the config from any folder"})
	}
	return p.pull
}

func (p *Playground) commentAsColleague(text string) string {
	pull := p.ownPull()
	pull.Comment(p.cfg.Colleague, text)
	return fmt.Sprintf("A colleague commented on your pull request #%d. See your private chat too.", pull.Number())
}

func (p *Playground) failChecks(name string) string {
	pull := p.ownPull()
	fail(p.cfg.Repo.StartRun(fakehub.RunSpec{Pull: pull}), failedJob(name, "npm run build", failedBuild))
	return fmt.Sprintf("A check failed on your pull request #%d. See your private chat too.", pull.Number())
}

func (p *Playground) openDependencyUpdate(name string) string {
	pull := p.cfg.Repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "Bump " + name + " from 4.1.0 to 4.2.0"})
	pull.SetCheck("test", "success")
	return fmt.Sprintf("Dependabot opened pull request #%d.", pull.Number())
}

func (p *Playground) failMain(commit string) string {
	fail(p.cfg.Repo.StartRun(fakehub.RunSpec{By: p.cfg.Login, Message: commit}), FailedTestJob())
	return "A run failed on main."
}

func (p *Playground) passMain(commit string) string {
	p.cfg.Repo.StartRun(fakehub.RunSpec{By: p.cfg.Login, Message: commit}).Finish("success")
	return "A run passed on main. That settles a red card, and never pages."
}

func (p *Playground) deploy(commit string) string {
	run := p.cfg.Repo.StartRun(fakehub.RunSpec{Workflow: "Deploy", By: p.cfg.Login, Message: commit})
	run.AwaitReview(fakehub.Environment{Name: "production", Reviewers: []string{p.cfg.Login}})
	return "A deployment to production waits for your review."
}

func (p *Playground) alert(summary string) string {
	p.cfg.Repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "shop-kit", Summary: summary})
	return "Dependabot raised a security alert."
}

// storm holds back Telegram's answers while it opens its issues. Otherwise the
// stand-in would accept each card before the next issue came, and nothing would fold.
func (p *Playground) storm(title string) string {
	const issues = 200
	opened := make(chan struct{})
	defer close(opened)
	clearFault := p.cfg.Telegram.Inject(fakegram.Fault{Effect: fakegram.After(func(context.Context) { <-opened })})
	defer clearFault()
	for i := range issues {
		p.cfg.Repo.OpenIssue("importer", fmt.Sprint(title, " ", i+1), "")
	}
	return fmt.Sprintf("%d issues were opened at once.", issues)
}

func (p *Playground) loseWebhook(title string) string {
	p.cfg.Hook.SetMode(fakehub.Drop)
	defer p.cfg.Hook.SetMode(fakehub.Deliver)
	return p.openIssue(title) + " Its webhook was lost, so wait for the bot to find out."
}
