package playground

import (
	"fmt"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// A service is a stand-in that can be broken and mended.
type service struct {
	Name   string
	Broken bool
}

func (p *Playground) services() (all []service) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range []string{"Telegram", "GitHub"} {
		all = append(all, service{Name: name, Broken: p.broken[name] != nil})
	}
	return all
}

// toggle has a service answer every call with 502, or stop doing so.
func (p *Playground) toggle(name string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	clearFault := p.broken[name]
	switch {
	case clearFault != nil:
		clearFault()
		delete(p.broken, name)
		return name + " works again. What waited goes out at its next try.", nil
	case name == "Telegram":
		p.broken[name] = p.cfg.Telegram.Inject(fakegram.Fault{Effect: fakegram.BadGateway()})
		return "Telegram is down. Make something happen, and then mend it.", nil
	case name == "GitHub":
		p.broken[name] = p.cfg.GitHub.Inject(fakehub.Fault{Reply: fakehub.BadGateway})
		return "GitHub’s API is down. Close an issue, and watch its run in the dashboard.", nil
	default:
		return "", fmt.Errorf("there is no service %.40q", name)
	}
}
