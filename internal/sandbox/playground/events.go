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
	// samples take turns as its words, unless the visitor gives some.
	samples []string
	// trigger returns what to tell the visitor.
	trigger func(p *Playground, words string) string
}

func events() []event {
	return []event{
		{"issue", "📝 Issue", []string{"Checkout fails with an empty cart", "Prices are off by a cent", "Search ignores accents"}, (*Playground).openIssue},
		{"comment", "💬 Comment", []string{"It still happens on **2.4.1**.", "Is there a way around it?"}, (*Playground).comment},
		{"pull", "🔀 Pull request", []string{"Add a dark theme", "Cache the product list"}, (*Playground).openPull},
		{"dependency", "📦 Dependency", []string{"lodash", "express", "vite"}, (*Playground).openDependencyUpdate},
		{"red", "🔴 Red main", []string{"Speed up the cart", "Rework the tax tables"}, (*Playground).failMain},
		{"green", "✅ Green main", []string{"Fix the cart test"}, (*Playground).passMain},
		{"deployment", "🚀 Deployment", []string{"Release the new checkout"}, (*Playground).deploy},
		{"alert", "🛡️ Alert", []string{"Prototype pollution in a parser", "Path traversal in uploads"}, (*Playground).alert},
		{"storm", "🌪️ Storm", []string{"Imported ticket"}, (*Playground).storm},
		{"missed", "📭 Missed webhook", []string{"Orders are charged twice"}, (*Playground).loseWebhook},
	}
}

// Happen makes the named event happen on GitHub, and says what it did. Words,
// if not empty, are its title or text.
func (p *Playground) Happen(name, words string) (string, error) {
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
	pull := p.cfg.Repo.OpenPull(fakehub.PullSpec{By: "contributor", Title: title, Body: "With tests, in `shop_test.go`.", Fork: true})
	pull.SetCheck("test", "success")
	return fmt.Sprintf("A contributor opened pull request #%d, and its checks passed.", pull.Number())
}

func (p *Playground) openDependencyUpdate(name string) string {
	pull := p.cfg.Repo.OpenPull(fakehub.PullSpec{By: "dependabot[bot]", Title: "Bump " + name + " from 4.1.0 to 4.2.0"})
	pull.SetCheck("test", "success")
	return fmt.Sprintf("Dependabot opened pull request #%d.", pull.Number())
}

func (p *Playground) failMain(commit string) string {
	p.cfg.Repo.StartRun(fakehub.RunSpec{By: p.cfg.Login, Message: commit}).Finish("failure",
		fakehub.Job{Name: "test", Conclusion: "failure", Steps: []fakehub.Step{{Name: "go test", Conclusion: "failure"}}})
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

// storm opens its issues while Telegram's answers wait, since the stand-in
// would otherwise take cards faster than any storm could come.
func (p *Playground) storm(title string) string {
	const issues = 200
	over, end := context.WithCancel(context.Background())
	defer end()
	defer p.cfg.Telegram.Inject(fakegram.Fault{Effect: fakegram.After(func(context.Context) { <-over.Done() })})()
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
