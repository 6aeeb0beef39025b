//go:build unix

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestAStandbySendsThePageThatAKilledLeaderOwedAndTakesItsAck(t *testing.T) {
	t.Parallel()
	p := newPair(t, "PAGER_ONCALL_PEOPLE=maintainer")
	const heading = "1 urgent item needs"
	p.telegram.Join(mainChat, p.person)
	fix := p.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: containing(heading), Effect: fakegram.BadGateway()})
	p.repo.StartRun(fakehub.RunSpec{By: "someone"}).Finish("failure")
	p.waitUntil("the leader has tried to page", func() bool {
		isPage := func(c fakegram.Call) bool { return containing(heading)(c.Params) }
		return slices.ContainsFunc(p.telegram.Calls("sendMessage"), isPage)
	})
	p.leader.kill()
	fix()
	p.network.Handle(pagerHost, http.HandlerFunc(p.second.forward))
	p.waitUntil("the standby has paged", func() bool { return len(p.cards(heading)) > 0 })
	p.waitUntil("the card says so", func() bool { return len(p.cards("Paged maintainer")) > 0 })

	page := p.cards(heading)[0]
	_, err := p.telegram.Press(p.person, page, label(page, "Ack"))
	p.must(err)
	p.waitUntil("the card shows the Ack", func() bool { return len(p.cards("Maintainer is on it")) > 0 })
	if runs := runJSON[[]flow.Summary](p.second, "runs list --flow escalate"); len(runs) != 1 || runs[0].Status != flow.Stopped {
		t.Errorf("the escalation's runs are %+v, want one that is stopped", runs)
	}
	p.second.wantRun(args("oncall"), exitOK, "maintainer  now")
	out, _ := p.second.run("doctor")
	if !strings.Contains(out, "maintainer is in the rotation and cannot be reached in private") {
		t.Errorf("doctor does not name the one who has not started the bot:\n%s", out)
	}
}
